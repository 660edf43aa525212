//! An earlier campaign's results, as far as later ones are compared with them.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tapswarm_core::{Package, StrategyName};

use crate::output::REPORT_FORMAT;

/// In a results folder.
pub const BASELINE_FILE: &str = "baseline.json";

/// A part of `report.json`, under the same keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    pub package: Package,
    strategies: BTreeSet<String>,
    pub activities: Activities,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Activities {
    pub visited_names: BTreeSet<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error("it is not a campaign's report.json: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error(
        "it has report format {0}, and this tapswarm reads format {REPORT_FORMAT}; upgrade tapswarm"
    )]
    NewerFormat(u32),
}

impl Baseline {
    pub fn parse(report: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        match serde_json::from_str(report)? {
            Versioned { format } if format > REPORT_FORMAT => {
                Err(BaselineError::NewerFormat(format))
            }
            Versioned { .. } => Ok(serde_json::from_str(report)?),
        }
    }

    /// Leaves it in a results folder, for every later build of the report.
    pub fn keep(&self, dir: &Path) -> io::Result<()> {
        fs::write(dir.join(BASELINE_FILE), serde_json::to_string_pretty(self)? + "\n")
    }

    pub(crate) fn is_automated(&self) -> bool {
        !self.strategies.contains(StrategyName::People.as_str())
    }
}
