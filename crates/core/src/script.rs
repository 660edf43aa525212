//! A whole session or test suite, as steps that can be taken again.

use serde::{Deserialize, Serialize};

use crate::{Action, ActionKind, Fitness, Package, ReplayStep};

pub const SCRIPT_FORMAT: u32 = 1;
/// Over two hours of a person's steps.
pub const MAX_SCRIPT_STEPS: usize = 10_000;

/// The file that `tapswarm replay` takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordedScript {
    pub format: u32,
    pub package: Package,
    /// Starts with a launch.
    pub script: Vec<TimedStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimedStep {
    /// Since the step before. Absent where the usual pause will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_ms: Option<u64>,
    #[serde(flatten)]
    pub step: ReplayStep,
}

/// Whose steps a script holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    Tester {
        /// The id of a portal's link; empty for a phone in the hand.
        id: String,
        /// Whether the quality checks passed; absent if none was made.
        accepted: Option<bool>,
    },
    Sapienz(Fitness),
}

/// Gathers the steps of a session or a suite.
#[derive(Default)]
pub struct ScriptBuilder {
    steps: Vec<TimedStep>,
    last_ms: u64,
}

impl ScriptBuilder {
    /// `step` is absent outside the app, and `at_ms` where the usual pause will do.
    pub fn push(&mut self, action: &Action, step: Option<&ReplayStep>, at_ms: Option<u64>) {
        let step =
            if *action == Action::Launch { Some(ReplayStep::launch()) } else { step.cloned() };
        let Some(step) = step.filter(|_| self.steps.len() < MAX_SCRIPT_STEPS) else { return };
        let after_ms = at_ms.map(|at_ms| at_ms.saturating_sub(self.last_ms));
        self.steps.push(TimedStep { after_ms: after_ms.filter(|_| !self.steps.is_empty()), step });
        self.last_ms = at_ms.unwrap_or_default();
    }

    pub fn finish(self) -> Vec<TimedStep> {
        self.steps
    }

    /// That launch starts the next script.
    pub fn take_before_last_launch(&mut self) -> Vec<TimedStep> {
        let last = self.steps.iter().rposition(|timed| timed.step.kind == ActionKind::Launch);
        self.steps.drain(..last.unwrap_or(0)).collect()
    }
}
