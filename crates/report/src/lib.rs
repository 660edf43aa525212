//! Turns a campaign's traces into its results.
//!
//! `digest` streams the traces into one campaign, and `output` writes each file from that.

mod digest;
mod error;
mod output;
mod words;

pub use error::ReportError;
pub use output::write;
pub use tapswarm_fleet::{CrashSummary, SimulatorSummary, Summary, Verdict};

#[cfg(test)]
mod tests;
