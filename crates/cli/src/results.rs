//! The results folder, and `tapswarm report`.

use std::path::Path;
use std::{fs, io};

use anyhow::Context as _;
use tapswarm_config::ReportInputs;
use tapswarm_core::trace::TRACES_FOLDER;
use tapswarm_report::{
    BASELINE_FILE, COVERAGE_FOLDER, HOTSPOTS_FILE, ReportError, SCRIPTS_FOLDER, Summary,
};

use crate::exit::{Exit, Failure, OrFailure};
use crate::{outcome, terminal};

const RESULTS: [&str; 10] = [
    "report.json",
    "report.html",
    "junit.xml",
    "summary.md",
    COVERAGE_FOLDER,
    "crashes",
    TRACES_FOLDER,
    SCRIPTS_FOLDER,
    HOTSPOTS_FILE,
    BASELINE_FILE,
];

/// Also proves that the folder takes files, before any phone's time is spent.
pub fn create(dir: &Path) -> Result<(), Failure> {
    usable(dir, fs::create_dir_all(dir).and_then(|()| tempfile::tempfile_in(dir).map(drop)))
}

/// Moves an earlier campaign's results into `earlier-N/`, so none is lost or mixed with the new.
pub fn set_aside(dir: &Path) -> Result<(), Failure> {
    let present: Vec<_> = RESULTS.iter().filter(|name| dir.join(name).exists()).collect();
    let mut names = (1..).map(|number| dir.join(format!("earlier-{number}")));
    if let Some(aside) = names.find(|aside| !aside.exists()).filter(|_| !present.is_empty()) {
        usable(dir, fs::create_dir(&aside))?;
        usable(
            dir,
            present.iter().try_for_each(|name| fs::rename(dir.join(name), aside.join(name))),
        )?;
        terminal::tell(format_args!("moved earlier results to {}", aside.display()));
    }
    Ok(())
}

fn usable(dir: &Path, change: io::Result<()>) -> Result<(), Failure> {
    change
        .with_context(|| format!("cannot keep results in {}; choose another --out", dir.display()))
        .or_bad_input()
}

pub fn build(dir: &Path, inputs: &ReportInputs) -> Result<Summary, Failure> {
    // A folder that was named by mistake is left as it is.
    if dir.join(TRACES_FOLDER).is_dir() {
        inputs.keep(dir).or_trouble()?;
    }
    match tapswarm_report::write(dir) {
        Err(error @ ReportError::Write { .. }) => Err(error).or_trouble(),
        built => built.or_bad_input(),
    }
}

pub fn rebuild(dir: &Path, inputs: &ReportInputs) -> Result<Exit, Failure> {
    let summary = build(dir, inputs)?;
    outcome::present(&summary, Some(dir))?;
    outcome::verdict(&summary)
}
