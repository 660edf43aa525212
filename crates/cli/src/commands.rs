//! The command line's top level.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::exit::{Exit, Failure};
use crate::{agent, inspect, results, run, sim, terminal};

const EXAMPLES: &str = "\
Examples:
  tapswarm run --apk app.apk --duration 20m       explore on every phone that adb sees
  tapswarm run --sim app.json.xz --phones 10      explore an app model, with no phone
  tapswarm inspect log logcat.txt                 list the crashes in a saved log

Exit status:
  0 nothing found   1 crashes found   2 bad usage or input   3 the work could not be done";

/// Explores an Android app on many phones at once, and reports each distinct crash.
#[derive(Parser)]
#[command(name = "tapswarm", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a campaign on this machine's phones, or on simulated ones
    Run(Box<run::Args>),
    /// Build a campaign's results again from its traces
    #[command(after_help = "Example:\n  tapswarm report tapswarm-out")]
    Report {
        /// The results folder, with traces/ in it
        dir: PathBuf,
    },
    /// Explain one file from a phone
    #[command(subcommand)]
    Inspect(inspect::Command),
    /// Serve simulated phones for `adb connect`
    Sim(sim::Args),
    /// Manage the uiautomator2 agent, which makes phones faster to drive
    #[command(subcommand)]
    Agent(agent::Command),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(tapswarm completions bash)")]
    Completions { shell: Shell },
}

impl Cli {
    pub fn execute(self) -> Result<Exit, Failure> {
        terminal::log_for_people();
        match self.command {
            Command::Run(args) => run::execute(*args),
            Command::Report { dir } => results::rebuild(&dir),
            Command::Inspect(command) => inspect::execute(command),
            Command::Sim(args) => sim::execute(args),
            Command::Agent(command) => agent::execute(command),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "tapswarm", &mut script);
                terminal::print(String::from_utf8_lossy(&script).trim_end())?;
                Ok(Exit::Clean)
            }
        }
    }
}
