//! Where APKs, traces and results lie.

mod assembly;
mod folder;
mod objects;
mod scratch;
mod seam;
#[cfg(test)]
mod tests;
mod transfer;
mod workshop;

pub use folder::ResultsFolder;
pub use objects::ObjectArtifacts;
pub(crate) use scratch::{Scratch, sweep};
pub use seam::{ArtifactError, Artifacts};
pub(crate) use workshop::REPORTS_AT_ONCE;
