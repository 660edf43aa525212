//! What a report takes besides traces: `--hotspots` and `--baseline`.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use tapswarm_report::{Baseline, HOTSPOTS_FILE, Visits};

use crate::exit::{Blame, Failure};
use crate::text_file;

const MAX_TABLE_MIB: usize = 16;
const MAX_REPORT_MIB: usize = 256;

#[derive(clap::Args)]
pub struct ContextFlags {
    /// Users' traces, or a CSV table of visits for each activity, to rank crashes by
    #[arg(long, value_name = "PATH")]
    pub hotspots: Option<PathBuf>,
    /// An earlier campaign's results folder or report.json, to compare with
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
}

pub struct Context {
    visits: Option<Visits>,
    baseline: Option<Baseline>,
}

impl ContextFlags {
    pub fn read(&self) -> Result<Context, Failure> {
        Ok(Context {
            visits: self.hotspots.as_deref().map(read_visits).transpose()?,
            baseline: self.baseline.as_deref().map(read_baseline).transpose()?,
        })
    }
}

impl Context {
    pub fn is_empty(&self) -> bool {
        self.visits.is_none() && self.baseline.is_none()
    }

    /// Replaces what the results folder kept of the same.
    pub fn keep(&self, dir: &Path) -> Result<(), Failure> {
        self.visits.iter().try_for_each(|visits| visits.keep(dir).or_trouble())?;
        self.baseline.iter().try_for_each(|baseline| baseline.keep(dir).or_trouble())
    }
}

fn read_visits(path: &Path) -> Result<Visits, Failure> {
    let visits = if path.ends_with(HOTSPOTS_FILE) {
        Visits::load(path)
    } else if path.is_dir() || Visits::is_trace(path) {
        Visits::from_traces(path)
    } else {
        Visits::from_table(&text_file::read(path, MAX_TABLE_MIB)?)
    };
    visits.with_context(|| format!("cannot take hotspots from {}", path.display())).or_bad_input()
}

fn read_baseline(path: &Path) -> Result<Baseline, Failure> {
    let file = if path.is_dir() { path.join("report.json") } else { path.to_owned() };
    let baseline = Baseline::parse(&text_file::read(&file, MAX_REPORT_MIB)?);
    baseline.with_context(|| format!("cannot use {}", file.display())).or_bad_input()
}
