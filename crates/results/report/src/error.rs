//! Why no results could be written.

use std::io;
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(
        "{} holds no traces; name the results folder of a campaign, the one with traces/ in it",
        .0.display()
    )]
    NoTraces(PathBuf),
    #[error("no trace in {} can be used: {first_problem}", folder.display())]
    NoUsableTrace { folder: PathBuf, first_problem: String },
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
}
