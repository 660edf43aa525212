//! Where a trace is bad, and how.

use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {problem}", path.display(), step.map(|step| format!(", step {step}")).unwrap_or_default())]
pub struct ReadError {
    path: PathBuf,
    /// Counted from 0.
    step: Option<u64>,
    problem: String,
}

impl ReadError {
    pub(crate) fn of_file(path: &Path, problem: impl ToString) -> Self {
        Self { path: path.to_owned(), step: None, problem: problem.to_string() }
    }

    pub(crate) fn of_step(path: &Path, step: usize, problem: impl ToString) -> Self {
        Self { step: Some(step as u64), ..Self::of_file(path, problem) }
    }
}
