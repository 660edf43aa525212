//! `tapswarm replay` tells whether a crash is still there, and `tapswarm bisect` which build brought it.

mod bisect;
mod command;
mod trial;
mod verdict;

pub use bisect::{BisectArgs, bisect};
pub use command::{Args, execute};
