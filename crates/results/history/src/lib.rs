//! What each build of an app has shown, across campaigns.
//!
//! `store` keeps each campaign's evidence in SQLite, `timeline` puts the campaigns in the order of
//! their builds, and `overview` tells from both what became of each finding.

mod entry;
mod error;
mod overview;
mod store;
#[cfg(test)]
mod tests;
mod timeline;

pub use entry::{Entry, Provenance, fingerprint};
pub use error::HistoryError;
pub use overview::{AppHistory, BuildRow, Listing};
pub use store::History;
