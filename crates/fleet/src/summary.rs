//! The few facts about a finished campaign that a terminal shows and a coordinator keeps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub verdict: Verdict,
    /// Over all phones; a launch counts as five.
    pub steps: u64,
    pub states: usize,
    pub activities_visited: usize,
    pub activities_total: usize,
    /// Most frequent first.
    pub crashes: Vec<CrashSummary>,
    pub simulator: Option<SimulatorSummary>,
    /// What could not be read, and so is missing from the results.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Clean,
    Crashes,
    CouldNotExplore { reason: String },
}

/// One distinct crash. Its texts are short single lines, free of control characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrashSummary {
    /// Text, so that an older client can show a kind that it does not know.
    pub kind: String,
    pub error: String,
    pub location: Option<String>,
    pub occurrences: u64,
    /// Relative to the results folder.
    pub folder: String,
    /// Absent if the crash was not replayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<ReplaySummary>,
}

/// A crash's best replay, and how often it brought the crash back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplaySummary {
    /// After the launch.
    pub steps: u64,
    pub attempts: u64,
    pub reproductions: u64,
}

/// The simulator's own count, over all phones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SimulatorSummary {
    pub screens_seen: usize,
    pub screens_total: usize,
    pub crashes_triggered: usize,
    pub crashes_total: usize,
}

impl Verdict {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Crashes => "crashes",
            Self::CouldNotExplore { .. } => "could_not_explore",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::CouldNotExplore { reason } => Some(reason),
            Self::Clean | Self::Crashes => None,
        }
    }
}
