//! `tapswarm inspect`.

mod canvas;
mod command;
mod forecast;
mod picture;

pub use command::{Command, execute};
