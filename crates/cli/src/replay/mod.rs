//! `tapswarm replay`: tells whether a crash is still there.

mod command;
mod file;
mod verdict;

pub use command::{Args, execute};
pub use file::read_regression;
