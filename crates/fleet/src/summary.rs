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
    /// Only a client has a baseline, so a coordinator's summary lacks this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineSummary>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BaselineSummary {
    /// The folders of the crashes that the baseline lacks.
    pub new: Vec<String>,
    /// A line for each of its crashes that did not come again.
    pub not_seen: Vec<String>,
    pub only_new_fails: bool,
}

impl Summary {
    /// `new` or `known`; absent without a baseline.
    pub fn novelty(&self, folder: &str) -> Option<&'static str> {
        let is_new = self.baseline.as_ref()?.new.iter().any(|it| it == folder);
        Some(if is_new { "new" } else { "known" })
    }

    /// Whether the crash in this folder fails the campaign.
    pub fn fails_on(&self, folder: &str) -> bool {
        self.baseline.as_ref().is_none_or(|it| !it.only_new_fails)
            || self.novelty(folder) == Some("new")
    }

    pub fn passes(&self) -> bool {
        self.verdict.reason().is_none() && !self.crashes.iter().any(|it| self.fails_on(&it.folder))
    }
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
