//! Turns a campaign's traces into its results.
//!
//! `digest` streams the traces into one campaign, and `output` writes each file from that.
//! `visits` reads what users did, which tells the hotspots.

mod digest;
mod error;
mod output;
mod visits;
mod words;

pub use error::ReportError;
pub use output::write;
pub use tapswarm_fleet::{CrashSummary, ReplaySummary, SimulatorSummary, Summary, Verdict};
pub use visits::{HOTSPOTS_FILE, Visits, VisitsError};

/// In a crash's folder.
pub const REPLAY_FILE: &str = "replay.json";

#[cfg(test)]
mod tests;
