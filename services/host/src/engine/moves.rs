//! What one half of a step hands to the other.

use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Action, ActivityId, ReplayStep, ScreenId, StateId};
use tapswarm_graph::Destination;
use tapswarm_strategies::Choice;

/// A choice, with what the trace says of the screen that it was made on.
pub(super) struct Move {
    pub(super) choice: Choice,
    pub(super) from: Option<ScreenId>,
    pub(super) target: Option<String>,
    /// Absent outside the app: a replay finds its own way back.
    pub(super) footprint: Option<(StateId, ReplayStep)>,
    pub(super) motif: Option<MotifStep>,
    /// Set if a finger has made it already, and when.
    pub(super) made_at_ms: Option<u64>,
}

/// A screen of the app, as the trace and the graph know it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) screen: ScreenId,
    pub(super) state: StateId,
    pub(super) activity: ActivityId,
}

impl Place {
    pub(super) fn destination(self) -> Destination {
        Destination::State(self.state, self.activity)
    }
}

impl Move {
    pub(super) fn launch(reason: &'static str) -> Self {
        Self::outside(Choice::blind(Action::Launch, reason), None)
    }

    pub(super) fn outside(choice: Choice, target: Option<String>) -> Self {
        Self { choice, from: None, target, footprint: None, motif: None, made_at_ms: None }
    }
}
