//! The results folder, and `tapswarm report`.

use std::path::Path;
use std::{fs, io};

use anyhow::Context;
use tapswarm_core::trace::TRACES_FOLDER;
use tapswarm_report::ReportError;

use crate::exit::{Blame, Exit, Failure};
use crate::{outcome, terminal};

const RESULTS: [&str; 5] = ["report.json", "report.html", "junit.xml", "crashes", TRACES_FOLDER];

/// Makes room for a campaign. An earlier one's results move into `earlier-N/`, so none is lost
/// and none is mixed with the new.
pub fn prepare(dir: &Path) -> Result<(), Failure> {
    let make_room = || {
        fs::create_dir_all(dir)?;
        let present: Vec<_> = RESULTS.iter().filter(|name| dir.join(name).exists()).collect();
        if !present.is_empty() {
            let mut names = (1..).map(|number| dir.join(format!("earlier-{number}")));
            let aside = names.find(|aside| !aside.exists()).ok_or(io::ErrorKind::StorageFull)?;
            fs::create_dir(&aside)?;
            present.iter().try_for_each(|name| fs::rename(dir.join(name), aside.join(name)))?;
            terminal::tell(format_args!("moved earlier results to {}", aside.display()));
        }
        fs::create_dir(dir.join(TRACES_FOLDER))
    };
    make_room()
        .with_context(|| format!("cannot keep results in {}; choose another --out", dir.display()))
        .or_bad_input()
}

pub fn rebuild(dir: &Path) -> Result<Exit, Failure> {
    let summary = match tapswarm_report::write(dir) {
        Err(error @ ReportError::Write { .. }) => Err(error).or_trouble()?,
        built => built.or_bad_input()?,
    };
    outcome::present_summary(&summary, Some(dir))
}
