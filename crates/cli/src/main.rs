//! The `tapswarm` command.

mod agent;
mod campaign;
mod commands;
mod exit;
mod inspect;
mod outcome;
mod progress;
mod results;
mod run;
mod runtime;
mod sim;
mod terminal;
mod text_file;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::Cli::parse().execute().unwrap_or_else(exit::Failure::report).into()
}
