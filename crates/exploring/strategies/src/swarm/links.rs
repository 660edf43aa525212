//! When a phone opens the links that the app's manifest offers.

use rand::seq::SliceRandom;
use tapswarm_core::Random;

/// The steps before each link. A link costs the way back, so the app's own screens come first.
const GAP: u32 = 100;
/// With the app's data as a phone has left it, a link may do what it did not at first.
const ROUNDS: usize = 2;

pub(super) struct Links {
    /// The next one is last.
    waiting: Vec<String>,
    steps: u32,
}

impl Links {
    pub(super) fn new(links: &[String], random: &mut Random) -> Self {
        let mut links = links.to_vec();
        links.shuffle(random);
        Self { waiting: vec![links; ROUNDS].concat(), steps: 0 }
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
    }

    pub(super) fn take_due(&mut self) -> Option<String> {
        let link = self.waiting.pop_if(|_| self.steps >= GAP)?;
        self.steps = 0;
        Some(link)
    }
}
