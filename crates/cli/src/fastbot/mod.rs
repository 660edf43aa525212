//! `tapswarm import fastbot`: turns Fastbot's and Maxim's files into a campaign file.

mod actions;
mod blocks;
mod command;
mod draft;
mod entries;
mod lists;

pub use command::{Args, execute};
