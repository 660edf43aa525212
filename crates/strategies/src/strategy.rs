//! What every strategy takes and gives.

use tapswarm_core::{Abstraction, Action, ActionId, Exploration, Screen, StrategyName, seeded};
use tapswarm_graph::{Change, Graph, Slot};
use tapswarm_mubot::{Prediction, Request};

use crate::fastbot::Fastbot;
use crate::monkey::Monkey;
use crate::mubot::Mubot;

/// A screen of the app under test, and what the phones know.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub screen: &'a Screen<'a>,
    pub abstraction: &'a Abstraction,
    pub graph: &'a Graph,
}

impl View<'_> {
    pub(crate) fn slot(&self, action: ActionId) -> Slot {
        Slot { state: self.abstraction.state, action }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub action: Action,
    /// Where the graph records the outcome; absent for a blind event.
    pub slot: Option<Slot>,
    /// The widget aimed at, as an index into the screen's nodes.
    pub node: Option<usize>,
    pub reason: &'static str,
}

impl Choice {
    pub fn blind(action: Action, reason: &'static str) -> Self {
        Self { action, slot: None, node: None, reason }
    }
}

/// Ranking several choices lets one round trip settle a race with other phones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proposal {
    /// Untried actions, best first. The phone takes the first that it can claim.
    pub contested: Vec<Choice>,
    /// Needs no claim.
    pub otherwise: Choice,
}

pub trait Strategy: Send {
    /// What to ask the model before [`Self::propose`], which gets the answer if one comes in time.
    fn question(&mut self, _view: View<'_>) -> Option<Request> {
        None
    }

    fn propose(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Proposal;

    /// Learns which choice is being taken, and returns what the graph should learn from that.
    fn commit(&mut self, _view: View<'_>, _choice: &Choice) -> Option<Change> {
        None
    }
}

pub fn new_strategy(name: StrategyName, settings: &Exploration, seed: u64) -> Box<dyn Strategy> {
    match name {
        StrategyName::Fastbot => Box::new(Fastbot::new(seeded(seed))),
        StrategyName::Monkey => Box::new(Monkey::new(seeded(seed))),
        StrategyName::Mubot => {
            Box::new(Mubot::new(seeded(seed), !settings.model.is_paper_only(), settings.likeliest))
        }
    }
}
