//! Why the Java programs cannot be set up or used. Each text says what to do next.

use std::io;
use std::path::{Path, PathBuf};

use crate::java::JavaError;

#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error("JVM phones are not set up in {}; run `tapswarm jvm fetch` once", .0.display())]
    Missing(PathBuf),
    #[error("{} is from another version of tapswarm; run `tapswarm jvm fetch`", .0.display())]
    Stale(PathBuf),
    #[error("{} is missing or damaged; run `tapswarm jvm fetch`", .0.display())]
    Damaged(PathBuf),
    #[error("Java cannot load classes from {}; set TAPSWARM_JVM_HOME to a path without `:` and `=`", .0.display())]
    UnfitPath(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Java(#[from] JavaError),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error("Maven is missing; install it, so that `mvn` is on the PATH")]
    NoMaven,
    #[error(
        "Maven could not download the jars: it {0}\ncheck the network, and the mirrors in Maven's \
         settings.xml"
    )]
    Download(String),
    #[error(
        "{jar} has the SHA-256 {found} instead of {pinned} and was discarded; remove it from \
         Maven's local repository, and check which mirrors Maven uses"
    )]
    Checksum { jar: String, found: String, pinned: String },
    #[error("this tapswarm was built with a broken list of jars: {0}")]
    BadPin(String),
    #[error("{tool} {why}")]
    Tool { tool: &'static str, why: String },
    #[error(
        "{} was not made by tapswarm and would be replaced; set TAPSWARM_JVM_HOME to a folder of \
         its own", .0.display()
    )]
    Foreign(PathBuf),
    #[error("cannot write in {}: {cause}; set TAPSWARM_JVM_HOME to a writable folder", folder.display())]
    Write { folder: PathBuf, cause: io::Error },
}

impl FetchError {
    pub(super) fn writing(folder: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { folder: folder.to_owned(), cause }
    }
}
