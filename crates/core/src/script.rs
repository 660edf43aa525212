//! A whole session or test suite, as steps that can be taken again.

use serde::{Deserialize, Serialize};

use crate::{Fitness, Package, ReplayStep};

pub const SCRIPT_FORMAT: u32 = 1;
/// Over two hours of a person's steps.
pub const MAX_SCRIPT_STEPS: usize = 10_000;

/// The file that `tapswarm replay` takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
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
