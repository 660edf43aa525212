//! `tapswarm replay`: tells whether a crash is still there.

mod command;
mod verdict;

pub use command::{Args, execute};
