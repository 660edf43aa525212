//! Crashes, their signatures and activity changes from Android logs.
//!
//! Nothing here does I/O or reads a clock. `docs/reference/crashes.md` specifies the signatures.

mod anr;
mod detectors;
mod frames;
mod java;
mod line;
mod line_event;
mod mapping;
mod native;
mod occurrences;
mod reader;
mod record;
mod report;
mod runtimes;
mod saved;
mod text;

pub use anr::with_anr_trace;
pub use line::time_of;
pub use mapping::{Mapping, MappingError};
pub use reader::{LogEvent, LogReader, MAX_OPEN_REPORTS};
pub use report::{MAX_LINE_BYTES, MAX_REPORT_BYTES, MAX_REPORT_LINES};
pub use saved::{NotALog, read_log, read_saved_log};

#[cfg(test)]
mod tests;
