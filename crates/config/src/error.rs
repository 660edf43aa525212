//! Why a flag or a file is refused.

use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use tapswarm_core::Cause;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("name the app: --apk FILE, --package NAME or --sim APP.json")]
    NoApp,
    #[error("cannot read {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),
    #[error("{} is over the limit of {max_mib} MiB", path.display())]
    TooLarge { path: PathBuf, max_mib: usize },
    #[error("{}, line {line}: {flaw}", path.display())]
    AtLine { path: PathBuf, line: usize, flaw: String },
    #[error("cannot use {}", .0.display())]
    Unusable(PathBuf, #[source] Cause),
    #[error(transparent)]
    Invalid(Cause),
    /// The only one for which the input is not to blame.
    #[error("cannot write a temporary file")]
    NoTemporaryFile(#[from] io::Error),
}

impl ConfigError {
    pub(crate) fn invalid(flaw: impl Into<Cause>) -> Self {
        Self::Invalid(flaw.into())
    }

    pub(crate) fn of(error: impl Error + Send + Sync + 'static) -> Self {
        Self::Invalid(Cause::of(error))
    }

    pub(crate) fn in_file(path: &Path, error: impl Error + Send + Sync + 'static) -> Self {
        Self::Unusable(path.to_owned(), Cause::of(error))
    }

    /// At the line that holds the byte `offset` of the file's `text`.
    pub(crate) fn at(path: &Path, text: &str, offset: usize, flaw: impl Into<String>) -> Self {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Self::AtLine { path: path.to_owned(), line, flaw: flaw.into() }
    }
}
