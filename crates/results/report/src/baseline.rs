//! An earlier campaign's results, as far as later ones are compared with them.

use std::collections::BTreeSet;
use std::io;

use serde::{Deserialize, Serialize};
use tapswarm_core::{Package, StrategyName, Versioned, VisitedScreen};

use crate::output::REPORT_FORMAT;
use crate::{Findings, KnownCrash};

/// In a results folder.
pub const BASELINE_FILE: &str = "baseline.json";
pub const MAX_BASELINE_MIB: usize = 256;

/// A part of `report.json`, under the same keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    pub package: Package,
    strategies: BTreeSet<String>,
    pub activities: Activities,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    screens: Option<Vec<VisitedScreen>>,
    #[serde(default)]
    pub states: u64,
    #[serde(default)]
    crashes: Vec<KnownCrash>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    findings: Vec<KnownCrash>,
    #[serde(default)]
    phones: Vec<Phone>,
    #[serde(default)]
    coverage: Vec<Reach>,
    /// Its own comparison with the campaign before.
    #[serde(default)]
    baseline: Earlier,
    /// A wish of the later campaign's, and no key of `report.json`.
    #[serde(default)]
    pub only_new_fails: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Earlier {
    not_seen: Vec<Unseen>,
    #[serde(default)]
    findings_not_seen: Vec<Unseen>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Phone {}

/// How far it had come after so many steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Reach {
    steps: u64,
    states: u64,
    screens: Option<u64>,
}

/// A baseline's crash that did not come again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Unseen {
    #[serde(flatten)]
    pub(crate) crash: KnownCrash,
    pub(crate) replay: Recheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recheck {
    Fixed,
    Lost,
    Untried,
}

impl Recheck {
    pub(crate) fn words(self) -> &'static str {
        match self {
            Self::Fixed => "fixed: its replay ran to the end",
            Self::Lost => "not seen again: its replay lost its way or hit another crash",
            Self::Untried => "not seen again, and not replayed",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activities {
    pub visited_names: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is not a campaign's report.json: {0}")]
    Malformed(serde_json::Error),
    #[error(
        "it has report format {0}, and this tapswarm reads format {REPORT_FORMAT}; upgrade tapswarm"
    )]
    NewerFormat(u32),
}

impl Baseline {
    pub fn parse(report: &str) -> Result<Self, BaselineError> {
        match serde_json::from_str(report).map_err(BaselineError::Malformed)? {
            Versioned { format } if format > REPORT_FORMAT => {
                Err(BaselineError::NewerFormat(format))
            }
            Versioned { .. } => serde_json::from_str(report).map_err(BaselineError::Malformed),
        }
    }

    /// As a results folder keeps it, for every later build of the report.
    pub fn text(&self) -> io::Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Its screens and states after as many steps, in all and on each phone. Nothing if it ran other
    /// strategies, which reach more or less by their nature.
    pub(crate) fn reach_in(
        &self,
        steps: u64,
        phones: usize,
        strategies: &BTreeSet<&str>,
    ) -> Option<(Option<u64>, u64)> {
        let as_deep =
            (steps / phones.max(1) as u64).saturating_mul(self.phones.len().max(1) as u64);
        let point = self.coverage.iter().rfind(|point| point.steps <= steps.min(as_deep))?;
        self.strategies.iter().eq(strategies).then_some((point.screens, point.states))
    }

    /// What its own campaign saw.
    pub fn seen(&self) -> Findings {
        let activities = self.activities.visited_names.clone();
        Findings {
            activities,
            screens: self.screens.clone(),
            crashes: [&self.crashes[..], &self.findings].concat(),
        }
    }

    /// A crash that one campaign missed stays known, until a replay shows it to be fixed.
    pub(crate) fn known(&self) -> Findings {
        let inherited = self
            .baseline
            .not_seen
            .iter()
            .chain(&self.baseline.findings_not_seen)
            .filter(|unseen| unseen.replay != Recheck::Fixed);
        let mut known = self.seen();
        known.crashes.extend(inherited.map(|unseen| unseen.crash.clone()));
        known
    }

    pub(crate) fn is_automated(&self) -> bool {
        !self.strategies.contains(StrategyName::People.into_str())
    }
}
