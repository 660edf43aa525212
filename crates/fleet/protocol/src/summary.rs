//! The few facts about a finished campaign that a terminal shows and a coordinator keeps.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub verdict: Verdict,
    /// Over all phones; a launch counts as five.
    pub steps: u64,
    pub states: usize,
    /// Release 0.1 did not count them.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    pub screens: u64,
    pub activities_visited: usize,
    pub activities_total: usize,
    /// Most frequent first.
    pub crashes: Vec<CrashSummary>,
    /// Those beyond crashes, gravest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<CrashSummary>,
    pub simulator: Option<SimulatorSummary>,
    /// Present if the results came from JVM phones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jvm: Option<JvmSummary>,
    /// What could not be read, and so is missing from the results.
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<BaselineSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<HistorySummary>,
}

/// The campaign's build beside the app's earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistorySummary {
    pub build: String,
    /// The folders of the findings that no earlier build had.
    pub new: Vec<String>,
    /// The folders of the findings that an earlier build had fixed.
    pub regressions: Vec<String>,
    /// The title of each finding that this build has fixed.
    pub fixed: Vec<String>,
    /// A finding that is open in the history fails nothing.
    pub is_baseline: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BaselineSummary {
    /// The folders of the findings that the baseline lacks.
    pub new: Vec<String>,
    /// A line for each of its crashes that did not come again.
    pub not_seen: Vec<String>,
    pub only_new_fails: bool,
}

impl Summary {
    /// `new` or `known`; absent without a baseline or a history. A regression is new.
    pub fn novelty(&self, folder: &str) -> Option<&'static str> {
        let lists = |folders: &[String]| folders.iter().any(|listed| listed == folder);
        let by_baseline = self.baseline.as_ref().map(|baseline| lists(&baseline.new));
        let history = self.history.as_ref().filter(|it| it.is_baseline || by_baseline.is_none());
        let by_history = history.map(|history| lists(&history.new));
        // A baseline from before the fix must not excuse it.
        let is_regression = history.is_some_and(|history| lists(&history.regressions));
        let is_new = by_baseline.into_iter().chain(by_history).min()? || is_regression;
        Some(if is_new { "new" } else { "known" })
    }

    /// Like [`Self::novelty`], but `regression` for a finding that has come back.
    pub fn mark(&self, folder: &str) -> Option<&'static str> {
        let mut regressions = self.history.iter().flat_map(|history| &history.regressions);
        regressions.any(|listed| listed == folder).then_some("regression").or(self.novelty(folder))
    }

    /// `muted`, `regression`, `new` or `known`.
    pub fn standing(&self, finding: &CrashSummary) -> Option<&'static str> {
        finding.muted.as_ref().map(|_| "muted").or(self.mark(&finding.folder))
    }

    pub fn has_history_as_baseline(&self) -> bool {
        self.history.as_ref().is_some_and(|history| history.is_baseline)
    }

    pub fn in_folder(&self, folder: &str) -> Option<&CrashSummary> {
        self.crashes.iter().chain(&self.findings).find(|finding| finding.folder == folder)
    }

    pub fn fails_on(&self, finding: &CrashSummary) -> bool {
        let only_new_fails = self.baseline.as_ref().is_some_and(|baseline| baseline.only_new_fails)
            || self.has_history_as_baseline();
        let is_known = only_new_fails && self.novelty(&finding.folder) == Some("known");
        finding.muted.is_none() && !finding.is_advisory && !is_known
    }

    pub fn failing(&self) -> impl Iterator<Item = &CrashSummary> {
        self.crashes.iter().chain(&self.findings).filter(|finding| self.fails_on(finding))
    }

    pub fn passes(&self) -> bool {
        self.verdict.reason().is_none() && self.failing().next().is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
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
    /// The reason that the campaign gives for muting it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub muted: Option<String>,
    /// The campaign does not fail on this kind of finding.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_advisory: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JvmSummary {
    /// Absent if no phone got as far as installing the app.
    pub code: Option<CodeSummary>,
    /// How many distinct things the app needed that JVM phones lack.
    pub unsupported: u64,
}

/// Of the app's own code, over exploring alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeSummary {
    pub methods_covered: u64,
    pub methods_total: u64,
    pub lines_covered: u64,
    /// 0 where the APK has no line numbers.
    pub lines_total: u64,
}

/// As in `30 of 120 methods (25.0%) and 90 of 400 lines (22.5%)`.
impl fmt::Display for CodeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = |covered: u64, total: u64, what: &str| {
            let percent = 100.0 * covered as f64 / total.max(1) as f64;
            format!("{covered} of {total} {what} ({percent:.1}%)")
        };
        f.write_str(&share(self.methods_covered, self.methods_total, "methods"))?;
        if self.lines_total > 0 {
            write!(f, " and {}", share(self.lines_covered, self.lines_total, "lines"))?;
        }
        Ok(())
    }
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::CouldNotExplore { reason } => Some(reason),
            Self::Clean | Self::Crashes => None,
        }
    }
}
