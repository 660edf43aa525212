//! Where APKs, traces and results lie.

mod folder;
#[cfg(feature = "server")]
pub(crate) mod objects;
mod seam;

pub use folder::ResultsFolder;
pub use seam::{ArtifactError, Artifacts};

/// Each takes a core.
pub(crate) const REPORTS_AT_ONCE: usize = 2;
