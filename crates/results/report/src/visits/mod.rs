//! How often users visit each activity: read from their traces or a table, and kept with results.

mod error;
mod table;
mod tally;
mod traces;

pub use error::VisitsError;
pub use tally::{HOTSPOTS_FILE, Visits};
