//! What every strategy takes and gives.

use tapswarm_core::{
    Abstraction, Action, ActionId, Candidate, Exploration, Screen, StrategyName, seeded,
};
use tapswarm_graph::{Change, Graph, Slot};
use tapswarm_mubot::{Prediction, Request};

use crate::fastbot::Fastbot;
use crate::monkey::Monkey;
use crate::mubot::Mubot;
use crate::swarm::Swarm;

/// A screen of the app under test, and what the phones know.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub screen: &'a Screen<'a>,
    pub abstraction: &'a Abstraction,
    pub graph: &'a Graph,
}

impl<'a> View<'a> {
    pub(crate) fn candidate(&self, action: ActionId) -> Option<&'a Candidate> {
        self.abstraction.candidates.iter().find(|candidate| candidate.id == action)
    }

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

impl From<Choice> for Proposal {
    fn from(otherwise: Choice) -> Self {
        Self { contested: Vec::new(), otherwise }
    }
}

/// On each screen of the app, its methods are called in the order in which they stand.
pub trait Strategy: Send {
    /// Tells which state the screen is, and what the graph should learn from its looks.
    fn perceive(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        _graph: &Graph,
    ) -> (Abstraction, Vec<Change>) {
        (Abstraction::of(screen, activity), Vec::new())
    }

    /// What to ask the model before [`Self::propose`], which gets the answer if one comes in time.
    fn question(&mut self, _view: View<'_>) -> Option<Request> {
        None
    }

    /// What the graph should learn before a choice is made.
    fn study(&mut self, _view: View<'_>, _prediction: Option<&Prediction>) -> Vec<Change> {
        Vec::new()
    }

    fn propose(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Proposal;

    /// Learns which choice is being taken, and returns what the graph should learn from that.
    fn commit(&mut self, _view: View<'_>, _choice: &Choice) -> Option<Change> {
        None
    }

    /// Told of each action just before it is taken, whoever chose it.
    fn notice(&mut self, _action: &Action) {}
}

pub fn new_strategy(name: StrategyName, settings: &Exploration, seed: u64) -> Box<dyn Strategy> {
    match name {
        StrategyName::Swarm => Box::new(Swarm::new(seeded(seed), settings)),
        StrategyName::Fastbot => Box::new(Fastbot::new(seeded(seed))),
        StrategyName::Monkey => Box::new(Monkey::new(seeded(seed))),
        StrategyName::Mubot => {
            Box::new(Mubot::new(seeded(seed), !settings.model.is_paper_only(), settings.likeliest))
        }
    }
}
