//! The results folder, and `tapswarm report`.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::Context as _;
use tapswarm_config::ReportInputs;
use tapswarm_core::trace::TRACES_FOLDER;
use tapswarm_protocol::{CampaignStatus, Ending};
use tapswarm_report::{CampaignEnding, ReportError, Summary, contents_of};

use crate::exit::{Exit, Failure, OrFailure};
use crate::runtime::Interruption;
use crate::{outcome, terminal};

/// The lock on this process's results folder. Its end releases it.
static LOCK: OnceLock<File> = OnceLock::new();

/// Takes the folder for this process, and proves that it takes files, before any phone's time is spent.
pub fn create(dir: &Path) -> Result<(), Failure> {
    usable(dir, fs::create_dir_all(dir).and_then(|()| tempfile::tempfile_in(dir).map(drop)))?;
    let refuse = |why: String| {
        Err(Failure::bad_input(format!("{} {why}; choose another --out", dir.display())))
    };
    if let (None, Ok(folder)) = (LOCK.get(), File::open(dir)) {
        // A file system that cannot lock is no reason to stop.
        if let Err(TryLockError::WouldBlock) = folder.try_lock() {
            return refuse("is in use by another tapswarm".to_owned());
        }
        LOCK.get_or_init(|| folder);
    }
    match contents_of(dir).in_the_way.first() {
        Some(name) => refuse(format!(
            "holds a {} that tapswarm did not write, and would have to replace",
            name.display()
        )),
        None => Ok(()),
    }
}

/// Moves an earlier campaign's results into `earlier-N/`, so none is lost or mixed with the new.
pub fn set_aside(dir: &Path) -> Result<(), Failure> {
    let own = contents_of(dir).own;
    let mut names = (1..).map(|number| dir.join(format!("earlier-{number}")));
    if let Some(aside) = names.find(|aside| !aside.exists()).filter(|_| !own.is_empty()) {
        usable(dir, own.iter().try_for_each(|path| move_into(dir, &aside, path)))?;
        terminal::tell(format_args!("moved earlier results to {}", aside.display()));
    }
    Ok(())
}

/// Gives `path` the same place in another folder.
pub fn move_into(from: &Path, to: &Path, path: &Path) -> io::Result<()> {
    let target = to.join(path);
    fs::create_dir_all(target.parent().unwrap_or(to))?;
    fs::rename(from.join(path), target)
}

/// A coordinator takes any cancelled campaign for unfinished, since it cannot know of Ctrl-C.
pub fn accept_interruption(
    status: &mut CampaignStatus,
    interruption: Option<Interruption>,
    dir: &Path,
) -> Result<(), Failure> {
    let is_unjudged =
        status.summary.as_ref().is_some_and(|summary| summary.verdict.reason().is_some());
    if is_unjudged
        && status.ending == Some(Ending::Cancelled)
        && interruption == Some(Interruption::CtrlC)
    {
        CampaignEnding::by_ctrl_c()
            .with_origin(status.spec.origin.clone())
            .keep(dir)
            .or_trouble()?;
        status.summary = Some(build(dir, &ReportInputs::default())?);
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

pub fn present(summary: &Summary, dir: &Path, as_json: bool) -> Result<(), Failure> {
    if !as_json {
        return outcome::present(summary, Some(dir));
    }
    outcome::warn(summary);
    terminal::print(fs::read_to_string(dir.join("report.json")).or_trouble()?.trim_end())
}

pub fn rebuild(dir: &Path, inputs: &ReportInputs, as_json: bool) -> Result<Exit, Failure> {
    let summary = build(dir, inputs)?;
    present(&summary, dir, as_json)?;
    outcome::verdict(&summary)
}
