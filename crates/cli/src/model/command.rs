//! The subcommands of `tapswarm model`.

use clap::Subcommand;

use super::{eval, export};
use crate::exit::{Exit, Failure};

#[derive(Subcommand)]
pub enum Command {
    /// Score how well a model predicts the touches in people's traces
    #[command(after_help = "Example:\n  tapswarm model eval --traces held-out/ --bundle ours.zip")]
    Eval(eval::Args),
    /// Turn traces into the arrays that training reads
    #[command(after_help = "Example:\n  tapswarm model export --traces traces/ --out dataset/")]
    Export(export::Args),
}

pub fn execute(command: Command) -> Result<Exit, Failure> {
    match command {
        Command::Eval(args) => eval::execute(&args),
        Command::Export(args) => export::execute(&args),
    }?;
    Ok(Exit::Clean)
}
