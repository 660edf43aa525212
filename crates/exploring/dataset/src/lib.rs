//! People's traces: read in three formats, exported for training, and used to score a model.

mod augment;
mod error;
mod export;
mod read;
mod score;
mod trace;

pub use error::ReadError;
pub use export::{ExportCounts, Exporter};
pub use read::{PassedTesters, read_screens, read_trace, screen_files, trace_files};
pub use score::{Ranks, Scoreboard};
pub use trace::{Step, Trace};

#[cfg(test)]
mod tests;
