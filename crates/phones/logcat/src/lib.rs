//! Crashes, their signatures and activity changes from Android logs.
//!
//! Nothing here does I/O or reads a clock. `docs/crashes.md` specifies the signatures.

mod anr;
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
mod text;

pub use anr::with_anr_trace;
pub use line::time_of;
pub use mapping::{Mapping, MappingError};
pub use reader::{LogEvent, LogReader, MAX_OPEN_REPORTS, read_log};
pub use report::{MAX_LINE_BYTES, MAX_REPORT_BYTES, MAX_REPORT_LINES};

#[cfg(test)]
mod tests;
