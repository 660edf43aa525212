//! The `tapswarm` command.

mod agent;
mod campaign;
mod client;
mod commands;
mod compare;
mod context;
mod doctor;
mod exit;
mod fastbot;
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
mod service;
mod settings;
mod setup;
mod sim;
mod terminal;
mod text_file;

fn main() {
    jvm::confine_if_asked();
    commands::execute().unwrap_or_else(exit::Failure::report).end_process()
}
