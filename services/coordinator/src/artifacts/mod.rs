//! Where APKs, traces and results lie.

mod folder;
#[cfg(feature = "server")]
pub(crate) mod objects;
mod seam;

pub use folder::{LocalHistory, ResultsFolder};
pub use seam::{ArtifactError, Artifacts, ReportOrder};

/// Each takes a core.
pub(crate) const REPORTS_AT_ONCE: usize = 2;
