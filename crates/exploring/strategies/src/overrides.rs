//! Steering's part in choosing, whatever the strategy: links, disturbances and texts.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::{Action, Random, Screen};

use crate::Choice;

/// Steps between two links, until each has been opened once and from then on.
const LINK_GAPS: (u64, u64) = (10, 100);
/// How many steps a rotation or a dead network lasts.
const DISTURBED_STEPS: std::ops::RangeInclusive<u64> = 2..=8;

pub struct SteeringOverrides {
    random: Random,
    links: Vec<String>,
    disturbances: Vec<Action>,
    disturbance_rate: f64,
    step: u64,
    links_opened: usize,
    next_link_step: u64,
    /// What ends the disturbance that is on, and at which step.
    undo: Option<(Action, u64)>,
}

impl SteeringOverrides {
    pub fn new(
        mut random: Random,
        mut links: Vec<String>,
        disturbances: Vec<Action>,
        percent: u8,
    ) -> Self {
        // So that a short campaign's phones open different ones.
        let first = random.random_range(0..links.len().max(1));
        links.rotate_left(first);
        Self {
            random,
            links,
            disturbances,
            disturbance_rate: f64::from(percent.min(100)) / 100.0,
            step: 0,
            links_opened: 0,
            next_link_step: LINK_GAPS.0,
            undo: None,
        }
    }

    /// Nothing, if the strategy is to choose.
    pub fn choose(&mut self) -> Option<Choice> {
        self.step += 1;
        if let Some((undo, _)) = self.undo.take_if(|(_, due)| self.step >= *due) {
            return Some(Choice::blind(undo, "the end of a disturbance"));
        }
        self.link().or_else(|| self.disturbance())
    }

    /// Puts one of steering's texts in place of the strategy's.
    pub fn replace_text(&mut self, screen: &Screen<'_>, action: &mut Action) {
        if let Action::Text { at, text } = action
            && let Some((_, texts)) =
                screen.restrictions().texts.iter().find(|(field, _)| field.contains(*at))
            && let Some(given) = texts.choose(&mut self.random)
        {
            text.clone_from(given);
        }
    }

    /// A launch ends every disturbance.
    pub fn notice(&mut self, action: &Action) {
        if *action == Action::Launch {
            self.undo = None;
        }
    }

    fn link(&mut self) -> Option<Choice> {
        if self.links.is_empty() || self.step < self.next_link_step {
            return None;
        }
        let link = self.links[self.links_opened % self.links.len()].clone();
        self.links_opened += 1;
        let is_first_round = self.links_opened < self.links.len();
        self.next_link_step = self.step + if is_first_round { LINK_GAPS.0 } else { LINK_GAPS.1 };
        Some(Choice::blind(Action::Open { link }, "another way in"))
    }

    fn disturbance(&mut self) -> Option<Choice> {
        let action = self.disturbances.choose(&mut self.random)?.clone();
        if self.undo.is_some() || !self.random.random_bool(self.disturbance_rate) {
            return None;
        }
        let undo = action.undoing();
        self.undo = undo.map(|undo| (undo, self.step + self.random.random_range(DISTURBED_STEPS)));
        Some(Choice::blind(action, "a disturbance"))
    }
}
