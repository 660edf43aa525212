//! One phone's Fastbot: selection, learning, typing and random bursts put together.

use std::ops::RangeInclusive;

use rand::RngExt;
use tapswarm_core::{Action, ActionKind, Candidate, Flags, Random};
use tapswarm_graph::Change;
use tapswarm_mubot::Prediction;

use super::sarsa::Sarsa;
use super::selection::{by_value, rank_untried};
use crate::monkey::random_event;
use crate::texts::{SeenTexts, fuzz_text};
use crate::{Choice, Proposal, Strategy, View};

/// How many untried actions are offered for a claim. More phones seldom share one state.
const CONTESTED: usize = 16;
/// On a screen whose tree offers nothing but Back, such as a game's.
const BURST_CHANCE: f64 = 0.5;
const BURST_LENGTH: RangeInclusive<u32> = 5..=10;

pub(crate) struct Fastbot {
    random: Random,
    sarsa: Sarsa,
    texts: SeenTexts,
    burst_left: u32,
    /// Where this phone starts among identical widgets, so that independent phones differ.
    first_twin: u32,
}

impl Fastbot {
    pub(crate) fn new(mut random: Random) -> Self {
        let first_twin = random.random();
        Self {
            random,
            first_twin,
            sarsa: Sarsa::default(),
            texts: SeenTexts::default(),
            burst_left: 0,
        }
    }

    /// A candidate's identical widgets are taken in turn, where Fastbot always takes the first.
    fn choice(&mut self, view: View<'_>, candidate: &Candidate, reason: &'static str) -> Choice {
        let slot = Some(view.slot(candidate.id));
        let turn = self.first_twin.wrapping_add(view.graph.tries(view.slot(candidate.id)));
        let Some(target) = candidate.targets.get(turn as usize % candidate.targets.len().max(1))
        else {
            return Choice { action: Action::Back, slot, node: None, reason };
        };
        let is_field = view.screen.nodes()[target.node].flags.contains(Flags::EDITABLE);
        let text = if is_field && candidate.kind == ActionKind::Tap { self.text() } else { None };
        let action = match text {
            Some(text) => Action::Text { at: target.bounds.center(), text },
            None => target.action(candidate.kind),
        };
        Choice { action, slot, node: Some(target.node), reason }
    }

    fn text(&mut self) -> Option<String> {
        match self.random.random_range(0..100) {
            0..50 => Some(fuzz_text(&mut self.random)),
            50..85 => self.texts.pick(&mut self.random),
            _ => None,
        }
    }
}

impl Strategy for Fastbot {
    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        if view.abstraction.candidates.len() > 1 {
            self.burst_left = 0;
        } else if self.burst_left == 0 && self.random.random_bool(BURST_CHANCE) {
            self.burst_left = self.random.random_range(BURST_LENGTH);
        }
        if self.burst_left > 0 {
            let otherwise = Choice::blind(
                random_event(view.screen, &mut self.random),
                "burst of random events",
            );
            return Proposal { contested: Vec::new(), otherwise };
        }
        self.texts.sample_from(view.screen, &mut self.random);
        let untried = rank_untried(view, &mut self.random).into_iter().take(CONTESTED);
        let contested =
            untried.map(|(tier, candidate)| self.choice(view, candidate, tier.reason())).collect();
        let otherwise = match by_value(view, &mut self.random) {
            Some(candidate) => self.choice(view, candidate, "drawn by Q-value"),
            None => Choice::blind(Action::Back, "nothing to act on"),
        };
        Proposal { contested, otherwise }
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        let Some(slot) = choice.slot else {
            self.burst_left = self.burst_left.saturating_sub(1);
            self.sarsa.interrupt();
            return None;
        };
        self.sarsa.step(view, slot)
    }
}
