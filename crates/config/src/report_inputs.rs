//! What a report takes besides traces: `--hotspots`, `--baseline` and the gate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use schemars::JsonSchema;
use serde::Deserialize;
use tapswarm_core::{Cause, Package};
use tapswarm_history::History;
use tapswarm_report::{
    BASELINE_FILE, Baseline, GATE_FILE, GateFile, HOTSPOTS_FILE, MAX_BASELINE_MIB, REPLAY_FILE,
    Visits,
};
use tapswarm_steering::Regression;

use crate::{ConfigError, replay_file, text_file};

const MAX_TABLE_MIB: usize = 16;

#[derive(clap::Args)]
pub struct ReportFlags {
    /// Rank crashes by real usage, from users' traces or a CSV table of visits for each activity
    #[arg(long, value_name = "PATH")]
    pub hotspots: Option<PathBuf>,
    /// An earlier campaign's results folder or report.json, to compare with
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// Which crashes give exit status 1 [default: any]
    #[arg(long, value_name = "WHICH", requires = "baseline")]
    pub fail_on: Option<FailOn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    Any,
    /// Only crashes that are not in the baseline
    New,
}

#[derive(Default)]
pub struct ReportInputs {
    visits: Option<Visits>,
    baseline: Option<Baseline>,
    baseline_folder: PathBuf,
    gate: GateFile,
}

impl ReportFlags {
    pub fn read(&self) -> Result<ReportInputs, ConfigError> {
        let mut baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        baseline
            .iter_mut()
            .for_each(|baseline| baseline.only_new_fails = self.fail_on == Some(FailOn::New));
        let mut baseline_folder = self.baseline.clone().unwrap_or_default();
        if !baseline_folder.is_dir() {
            baseline_folder.pop();
        }
        Ok(ReportInputs {
            visits: self.hotspots.as_deref().map(read_visits).transpose()?,
            baseline,
            baseline_folder,
            gate: GateFile::default(),
        })
    }
}

impl ReportInputs {
    pub(crate) fn with_gate(self, gate: GateFile) -> Self {
        Self { gate, ..self }
    }

    /// What the verdict depends on, by file name. A coordinator needs them as much as `run` does.
    pub(crate) fn for_verdict(&self) -> io::Result<BTreeMap<String, String>> {
        let baseline = self.baseline.as_ref().map(Baseline::text).transpose()?;
        let files = [(GATE_FILE, self.gate.text()?), (BASELINE_FILE, baseline)];
        Ok(files.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.visits.is_none() && self.baseline.is_none() && self.gate == GateFile::default()
    }

    /// The baseline's replays, where they lie beside its `report.json`.
    pub fn regressions(&self, package: &Package) -> Result<Vec<Regression>, ConfigError> {
        let Some(baseline) = &self.baseline else { return Ok(Vec::new()) };
        if baseline.package != *package {
            return Err(ConfigError::invalid(format!(
                "the baseline is for the app {}, not {package}",
                baseline.package
            )));
        }
        let paths = baseline
            .seen()
            .crashes
            .into_iter()
            .map(|crash| self.baseline_folder.join(crash.folder()).join(REPLAY_FILE));
        paths
            .filter(|path| path.exists())
            .filter_map(|path| replay_file::read_regression(&path).transpose())
            .collect()
    }

    /// Replaces what the results folder kept of the same.
    pub fn keep(&self, dir: &Path) -> io::Result<()> {
        self.visits.iter().try_for_each(|visits| visits.keep(dir)).map_err(io::Error::other)?;
        self.for_verdict()?.into_iter().try_for_each(|(name, text)| fs::write(dir.join(name), text))
    }
}

fn read_visits(path: &Path) -> Result<Visits, ConfigError> {
    let visits = if path.ends_with(HOTSPOTS_FILE) {
        Visits::load(path)
    } else if path.is_dir() || Visits::is_trace(path) {
        Visits::from_traces(path)
    } else {
        Visits::from_table(&text_file::read(path, MAX_TABLE_MIB)?)
    };
    visits.map_err(|error| {
        let message = format!("cannot read hotspots from {}", path.display());
        ConfigError::Invalid(Cause::new(message, error))
    })
}

pub fn read_baseline(path: &Path) -> Result<Baseline, ConfigError> {
    if History::is_at(path) {
        let path = path.display();
        return Err(ConfigError::invalid(format!(
            "{path} is a history file, which can be the baseline only when a campaign is \
             started; give a results folder or a report.json"
        )));
    }
    let file = if path.is_dir() { path.join("report.json") } else { path.to_owned() };
    let baseline = Baseline::parse(&text_file::read(&file, MAX_BASELINE_MIB)?);
    baseline.map_err(|error| ConfigError::in_file(&file, error))
}
