//! Readers of traces, and of screens that nobody acted on.

mod campaign;
mod dumps;
mod files;
mod rico;
mod screens;
mod testers;

pub use files::{read_trace, screen_files, trace_files};
pub use screens::read_screens;
pub use testers::PassedTesters;
