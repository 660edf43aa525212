//! Steering's part in choosing, whatever the strategy: links, disturbances, focus and texts.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::{Abstraction, Action, ActionKind, Random, Screen};

use crate::texts::fuzz_text;
use crate::{Choice, permits};

/// Steps between two links, until each has been opened once and from then on.
const LINK_GAPS: (u64, u64) = (10, 100);
/// How many steps a rotation or a dead network lasts.
const DISTURBED_STEPS: std::ops::RangeInclusive<u64> = 2..=8;
/// The share of steps in a focused activity that are spent on staying there.
const LINGER: f64 = 0.75;

pub struct Nudger {
    random: Random,
    links: Vec<String>,
    disturbances: Vec<Action>,
    disturbance_rate: f64,
    step: u64,
    links_opened: usize,
    next_link_step: u64,
    /// What ends the disturbance that is on, and at which step.
    remedy: Option<(Action, u64)>,
    has_lingered: bool,
}

impl Nudger {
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
            remedy: None,
            has_lingered: false,
        }
    }

    /// Nothing, if the strategy is to choose.
    pub fn nudge(&mut self, screen: &Screen<'_>, abstraction: &Abstraction) -> Option<Choice> {
        self.step += 1;
        let (step, is_focus) = (self.step, screen.ruling().is_focus);
        if std::mem::take(&mut self.has_lingered) && !is_focus {
            return Some(Choice::blind(Action::Back, "back to the focus"));
        }
        if let Some((remedy, _)) = self.remedy.take_if(|(_, due)| step >= *due) {
            return Some(Choice::blind(remedy, "the end of a disturbance"));
        }
        self.link()
            .or_else(|| self.disturbance())
            .or_else(|| is_focus.then(|| self.linger(screen, abstraction))?)
    }

    /// Puts one of steering's texts in place of the strategy's.
    pub fn reword(&mut self, screen: &Screen<'_>, action: &mut Action) {
        if let Action::Text { at, text } = action
            && let Some((_, texts)) =
                screen.ruling().texts.iter().find(|(field, _)| field.contains(*at))
            && let Some(given) = texts.choose(&mut self.random)
        {
            text.clone_from(given);
        }
    }

    /// A launch ends every disturbance.
    pub fn notice(&mut self, action: &Action) {
        if *action == Action::Launch {
            (self.remedy, self.has_lingered) = (None, false);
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
        if self.remedy.is_some() || !self.random.random_bool(self.disturbance_rate) {
            return None;
        }
        let remedy = match action {
            Action::Rotate { .. } => Some(Action::Rotate { turns: 0 }),
            Action::Network { .. } => Some(Action::Network { is_on: true }),
            _ => None,
        };
        self.remedy = remedy.map(|it| (it, self.step + self.random.random_range(DISTURBED_STEPS)));
        Some(Choice::blind(action, "a disturbance"))
    }

    fn linger(&mut self, screen: &Screen<'_>, abstraction: &Abstraction) -> Option<Choice> {
        let touches: Vec<_> =
            abstraction.candidates.iter().filter(|it| it.kind != ActionKind::Back).collect();
        let candidate =
            touches.choose(&mut self.random).filter(|_| self.random.random_bool(LINGER))?;
        let target = candidate.targets.choose(&mut self.random)?;
        let action = target.action(candidate.kind).typing(|| fuzz_text(&mut self.random));
        self.has_lingered = permits(screen, &action);
        self.has_lingered.then(|| Choice {
            node: Some(target.node),
            ..Choice::blind(action, "stay in the focus")
        })
    }
}
