//! When a phone opens the links that the app's manifest offers.

use rand::seq::SliceRandom;
use tapswarm_core::Random;

/// The steps before each link. A link costs the way back, so the app's own screens come first.
const GAP: u64 = 100;
/// With the app's data as a phone has left it, a link may do what it did not at first.
const ROUNDS: usize = 2;

pub(super) struct Links {
    /// The next one is last.
    waiting: Vec<String>,
    /// The phone's step at which it opened the last one.
    opened_at: u64,
}

impl Links {
    pub(super) fn new(links: &[String], random: &mut Random) -> Self {
        let mut links = links.to_vec();
        links.shuffle(random);
        Self { waiting: vec![links; ROUNDS].concat(), opened_at: 0 }
    }

    pub(super) fn take_due(&mut self, step: u64) -> Option<String> {
        let link = self.waiting.pop_if(|_| step - self.opened_at >= GAP)?;
        self.opened_at = step;
        Some(link)
    }
}
