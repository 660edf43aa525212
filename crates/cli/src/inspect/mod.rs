//! `tapswarm inspect`.

mod command;
mod forecast;

pub use command::{Command, execute};
