//! The `tapswarm` command.

mod agent;
mod commands;
mod compare;
mod doctor;
mod exit;
mod fastbot;
#[cfg(feature = "fleet")]
mod fleet;
mod history;
mod inspect;
mod jvm;
mod model;
mod motifs;
mod outcome;
mod portal;
mod progress;
mod record;
mod replay;
mod results;
mod run;
mod runtime;
mod setup;
mod sim;
mod table;
mod terminal;

fn main() {
    jvm::confine_if_asked();
    commands::execute().unwrap_or_else(exit::Failure::report).end_process()
}
