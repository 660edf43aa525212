//! What every strategy takes and gives.

use tapswarm_core::trace::MotifStep;
use tapswarm_core::{
    Abstraction, Action, ActionId, Author, Candidate, Exploration, Random, ReplayStep, Screen,
    Signature, StateId, TimedStep, seeded,
};
use tapswarm_graph::{Change, Graph, Slot};
use tapswarm_mubot::{Prediction, Request};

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

/// Which state a screen is.
pub struct Perception {
    pub abstraction: Abstraction,
    /// What the graph should learn from the screen's looks.
    pub changes: Vec<Change>,
    /// Where its title has proved to be content, the states that are this one screen.
    pub same_screen: Vec<StateId>,
}

impl From<Abstraction> for Perception {
    fn from(abstraction: Abstraction) -> Self {
        Self { abstraction, changes: Vec::new(), same_screen: Vec::new() }
    }
}

/// On each screen of the app, its methods are called in the order in which they stand.
pub trait Strategy: Send {
    fn perceive(&mut self, screen: &Screen<'_>, activity: &str, _graph: &Graph) -> Perception {
        Abstraction::of(screen, activity).into()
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

    /// The place in a motif of the choice that was last committed.
    fn motif_step(&mut self) -> Option<MotifStep> {
        None
    }

    /// Steps that are worth keeping as a script, which ended before the last launch.
    fn finished_script(&mut self) -> Option<(Author, Vec<TimedStep>)> {
        None
    }

    /// Whether the app's data is to be cleared before the next launch, where that is allowed.
    fn wants_clean_start(&self) -> bool {
        false
    }

    /// Told of each action just before it is taken, whoever chose it. `step` is absent outside the app.
    fn notice(&mut self, _action: &Action, _step: Option<&ReplayStep>) {}

    /// Steering has chosen the next action, and the strategy was not asked.
    fn overruled(&mut self, _action: &Action) {}

    /// The launch that it was just told of starts from cleared data.
    fn notice_cleared_data(&mut self) {}

    fn notice_crash(&mut self, _signature: Signature) {}

    /// The lines of the app that the last step ran. Empty unless the phone measures them.
    fn notice_code(&mut self, _lines: &[u32]) {}
}

/// What a phone's strategy is told at its start.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub settings: &'a Exploration,
    pub seed: u64,
    /// Texts from the APK's resources.
    pub strings: &'a [String],
    /// The phone's number in its campaign.
    pub shard: u32,
    pub may_clear_data: bool,
    /// The ways into the app that its manifest offers.
    pub links: &'a [String],
    /// Steering keeps phones off some of the app.
    pub has_fences: bool,
    pub must_stay_upright: bool,
}

impl<'a> Setup<'a> {
    /// For a campaign's first phone, which keeps the app's data and has no APK to read.
    pub fn new(settings: &'a Exploration, seed: u64) -> Self {
        Self {
            settings,
            seed,
            strings: &[],
            shard: 0,
            may_clear_data: false,
            links: &[],
            has_fences: false,
            must_stay_upright: false,
        }
    }

    pub(crate) fn random(&self) -> Random {
        seeded(self.seed)
    }
}
