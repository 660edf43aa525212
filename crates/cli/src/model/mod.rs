//! `tapswarm model`: scores a bundle, and exports traces for training.

mod command;
mod eval;
mod export;

pub use command::{Command, execute};
