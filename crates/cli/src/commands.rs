//! The command line's top level.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use tapswarm_config::{ReportFlags, settings};

use crate::exit::{Exit, Failure};
use crate::{
    agent, compare, doctor, fastbot, history, inspect, jvm, model, motifs, portal, record, replay,
    results, run, setup, sim, terminal,
};

/// Each phone holds a trace and a few sockets, and the usual limit is 1,024.
const OPEN_FILES: u64 = 65_536;

const EXAMPLES: &str = "\
Examples:
  tapswarm run --apk app.apk --duration 20m       explore on every phone that adb sees
  tapswarm run --apk app.apk --jvm                explore with no phone, after `tapswarm jvm fetch`
  tapswarm run --sim app.json.xz --phones 10      explore a simulated app
  tapswarm submit campaign.toml --wait            explore on a fleet's phones
  tapswarm inspect log logcat.txt                 list the crashes in a saved log

Exit status:
  0 nothing found   1 crashes found   2 bad usage or input   3 the work could not be done";

/// Explores an Android app on many phones at once, and reports each distinct crash.
#[derive(Parser)]
#[command(name = "tapswarm", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a starting campaign file, which holds the settings for testing one app
    Init(setup::InitArgs),
    /// Check a campaign file, and try its rules on a UI dump
    Check(Box<setup::CheckArgs>),
    /// Check each phone and service, and say how to fix what fails
    Doctor(Box<doctor::Args>),
    /// Run a campaign: explore an app on this machine's phones, JVM phones or simulated phones
    Run(Box<run::Args>),
    /// Replay a crash's steps to see whether it still happens, or play a recorded script
    Replay(replay::Args),
    /// Find the first of several builds that has a crash
    Bisect(replay::BisectArgs),
    /// Show the builds in which each finding appeared, was fixed and came back
    History(history::Args),
    #[cfg(feature = "fleet")]
    #[command(flatten)]
    Fleet(crate::fleet::Command),
    /// Rebuild a campaign's results from its traces
    #[command(after_help = "Example:\n  tapswarm report tapswarm-out")]
    Report {
        /// The results folder, with traces/ in it
        dir: PathBuf,
        #[command(flatten)]
        inputs: ReportFlags,
        /// Print report.json instead of the summary
        #[arg(long)]
        json: bool,
    },
    /// Show the coverage and crashes gained and lost between two campaigns
    Compare(compare::Args),
    /// Record testers who use a phone in their browsers
    #[command(subcommand)]
    Portal(portal::Command),
    /// Record a person's touches on a phone that is connected through adb
    Record(record::Args),
    /// Import Fastbot's configuration, or touches recorded with `getevent`
    #[command(subcommand)]
    Import(Import),
    /// Find motifs (short, common sequences of gestures) in traces of people using apps
    #[command(subcommand)]
    Motifs(motifs::Command),
    /// Show what tapswarm reads from a UI dump, a log or a recording of touches
    #[command(subcommand)]
    Inspect(inspect::Command),
    /// Score the model, or export traces to train one
    #[command(subcommand)]
    Model(model::Command),
    /// Serve simulated phones for `adb connect`
    Sim(sim::Args),
    /// Manage the uiautomator2 agent, which makes phones faster to drive
    #[command(subcommand)]
    Agent(agent::Command),
    /// Set up JVM phones, which run an APK with no phone and no emulator
    #[command(subcommand)]
    Jvm(jvm::Command),
    /// Print the campaign file's JSON Schema
    Schema,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(tapswarm completions bash)")]
    Completions { shell: Shell },
}

#[derive(Subcommand)]
enum Import {
    /// Turn Fastbot's configuration files into a campaign file
    Fastbot(fastbot::Args),
    /// Turn the output of `getevent` into a trace, a report and a script
    Touches(record::ImportArgs),
}

pub fn execute() -> Result<Exit, Failure> {
    let cli = Cli::command();
    refuse_missing_feature(&cli)?;
    let matches = settings::apply(cli)?.get_matches();
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    if matches.subcommand_name().and_then(settings::table_of).is_none_or(|table| table == "client")
    {
        // A service starts its own, as its flags say.
        terminal::start_log();
    }
    // Either fails only where it makes no difference: a provider is set, or no more can be had.
    #[cfg(feature = "fleet")]
    #[expect(deprecated, reason = "the alternative, aws-lc, takes minutes to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let _ = rlimit::increase_nofile_limit(OPEN_FILES);
    match command {
        Command::Init(args) => setup::init(args),
        Command::Check(args) => setup::check(*args),
        Command::Schema => terminal::print(setup::schema()).map(|()| Exit::Clean),
        Command::Doctor(args) => doctor::execute(*args),
        Command::Compare(args) => compare::execute(&args),
        Command::Import(Import::Fastbot(args)) => fastbot::execute(args),
        #[cfg(feature = "fleet")]
        Command::Fleet(command) => crate::fleet::execute(command),
        Command::Run(args) => run::execute(*args),
        Command::Replay(args) => replay::execute(args),
        Command::Bisect(args) => replay::bisect(args),
        Command::History(args) => history::execute(args),
        Command::Report { dir, inputs, json } => results::rebuild(&dir, &inputs.read()?, json),
        Command::Portal(command) => portal::execute(command),
        Command::Record(args) => record::execute(args),
        Command::Import(Import::Touches(args)) => record::import(&args),
        Command::Motifs(command) => motifs::execute(command),
        Command::Inspect(command) => inspect::execute(command),
        Command::Model(command) => model::execute(command),
        Command::Sim(args) => sim::execute(args),
        Command::Agent(command) => agent::execute(command),
        Command::Jvm(command) => jvm::execute(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tapswarm", &mut script);
            terminal::print(String::from_utf8_lossy(&script).trim_end())?;
            Ok(Exit::Clean)
        }
    }
}

fn refuse_missing_feature(cli: &clap::Command) -> Result<(), Failure> {
    let name = std::env::args_os().nth(1).unwrap_or_default().display().to_string();
    match settings::table_of(&name).filter(|_| cli.find_subcommand(&name).is_none()) {
        Some("inference") => Err(Failure::lacks_feature("kafka")),
        Some(_) => Err(Failure::lacks_feature("fleet")),
        None => Ok(()),
    }
}
