//! A fleet's object store.

mod assembly;
mod histories;
mod report_threads;
mod scratch;
mod store;
#[cfg(test)]
mod tests;
mod transfer;

pub(crate) use scratch::{Scratch, sweep};
pub use store::ObjectArtifacts;

use super::{ArtifactError, Artifacts, REPORTS_AT_ONCE, ReportOrder, folder};
