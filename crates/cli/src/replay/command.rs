//! `tapswarm replay`.

use std::path::PathBuf;

use tapswarm_config::replay_file::{parse, read};

use super::trial::{Build, Outcome, Trial, TrialArgs};
use super::verdict::{present, present_script};
use crate::exit::{Exit, Failure, OrFailure};

#[derive(clap::Args)]
#[command(override_usage = "tapswarm replay [OPTIONS] <FILE>
       tapswarm replay [OPTIONS] --inline <JSON>")]
#[command(after_help = "\
Example:
  tapswarm replay tapswarm-out/crashes/KIND-SIGNATURE --apk fixed.apk

Exit status:
  0 the crash is gone   1 it is still there   2 bad usage or input
  3 inconclusive: a widget is missing, another crash came first, or the phone failed")]
pub struct Args {
    /// A crash's folder or its replay.json, or a file in scripts/
    #[arg(required_unless_present = "inline")]
    file: Option<PathBuf>,
    /// The contents of a replay.json, instead of a file. The command in a crash's issue.md uses
    /// this
    #[arg(long, value_name = "JSON", conflicts_with = "file")]
    inline: Option<String>,
    /// Install this build first; repeat it for split APKs [default: the app on the phone]
    #[arg(long, value_name = "FILE")]
    apk: Vec<PathBuf>,
    /// The build's R8 or ProGuard mapping.txt [default: the campaign file's]
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
    /// Use a simulated phone that runs this simulated app
    #[arg(long, value_name = "APP.json", conflicts_with_all = ["apk", "serial"])]
    sim: Option<PathBuf>,
    #[command(flatten)]
    trial: TrialArgs,
}

pub fn execute(
    Args { file, inline, apk, mapping, sim, trial: args }: Args,
) -> Result<Exit, Failure> {
    let (steps, record) = match inline {
        Some(text) => parse(&text, "the text after --inline", args.attempts)?,
        None => read(&file.unwrap_or_default(), args.attempts)?,
    };
    let trial = Trial::new(&args, &steps, &record)?;
    let build = Build { apk, sim, mapping: mapping.or(trial.campaign.mapping.clone()) };
    match trial.take(&build, args.seed)?.or_trouble()? {
        Outcome::Crash(steps, replayed, attempts) => {
            present(steps, &replayed, attempts, args.campaign.is_some(), args.json)
        }
        Outcome::Script(script, outcome) => present_script(script, &outcome, args.json),
    }
}
