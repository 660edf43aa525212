//! The commands that need a fleet's servers. The Cargo feature `fleet` brings them.

mod client;
mod common;
mod coordinator;
pub mod doctor;
mod host;
#[cfg(feature = "kafka")]
mod inference;
#[cfg_attr(not(feature = "kafka"), path = "no_kafka.rs")]
mod kafka;
pub mod portal;
mod telemetry;

pub use client::HistoryArgs;

use crate::exit::{Exit, Failure};

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Client(client::Command),
    /// Run a fleet's coordinator, which queues campaigns, assigns phones and stores results
    Coordinator(Box<coordinator::Args>),
    /// Offer this machine's phones to a fleet
    Host(Box<host::Args>),
    /// Run an inference worker, which serves the model to a fleet through Kafka
    #[cfg(feature = "kafka")]
    Inference(Box<inference::Args>),
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Client(command) => client::execute(command),
        Command::Coordinator(args) => coordinator::execute(*args),
        Command::Host(args) => host::execute(*args),
        #[cfg(feature = "kafka")]
        Command::Inference(args) => inference::execute(*args),
    }
}
