//! `tapswarm bisect`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tapswarm_config::replay_file::{Steps, read};
use tapswarm_core::attempts_needed;
use tapswarm_triage::{Bisection, BuildVerdict, Onset};

use super::trial::{Build, Outcome, Trial, TrialArgs};
use super::verdict::judge;
use crate::exit::{Exit, Failure};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tapswarm bisect tapswarm-out/crashes/KIND-SIGNATURE 1.0.apk 1.1.apk 1.2.apk --jvm

Exit status:
  0 no build has the crash   1 the first build with it was found   2 bad usage or input
  3 no build showed the crash, but some were skipped")]
pub struct BisectArgs {
    /// A crash's folder or its replay.json
    replay: PathBuf,
    /// The builds, oldest first. Each is an APK, an app bundle (.aab), or a simulated app's file
    /// (.json or .json.xz)
    #[arg(value_name = "APK", required = true)]
    builds: Vec<PathBuf>,
    /// An R8 or ProGuard mapping.txt; give one for each build, in the same order
    #[arg(long, value_name = "FILE")]
    mapping: Vec<PathBuf>,
    /// Try every build, in case the crash was fixed and came back [default: on for up to 10 builds]
    #[arg(long)]
    every: bool,
    #[command(flatten)]
    trial: TrialArgs,
}

pub fn bisect(args: BisectArgs) -> Result<Exit, Failure> {
    let (steps, record) = read(&args.replay, args.trial.attempts)?;
    let Steps::Crash(replay, _) = &steps else {
        return Err(Failure::bad_input(
            "this file is a script, so it has no crash to look for; give a crash's replay.json",
        ));
    };
    let mut trial = Trial::new(&args.trial, &steps, &record)?;
    let builds = builds(&args, &trial)?;
    let names = Vec::from_iter(args.builds.iter().map(|path| path.display().to_string()));
    let (mut bisection, mut reasons) =
        (Bisection::new(builds.len(), args.every), vec![None; builds.len()]);
    let mut seed = args.trial.seed;
    while let Some(build) = bisection.next_build() {
        let (verdict, reason) = match trial.take(&builds[build], seed)? {
            Ok(Outcome::Crash(steps, replayed, attempts)) => {
                match judge(steps, &replayed.outcome, attempts, args.trial.campaign.is_some()) {
                    (Exit::Crashes, _, _) => {
                        let was_missed = bisection.verdicts()[build].is_some();
                        let runs = replayed.runs + if was_missed { attempts } else { 0 };
                        let needed = attempts_needed(runs, 1);
                        if runs > 1 && needed > attempts && args.trial.attempts.is_none() {
                            trial.least_attempts = needed;
                            bisection.doubt();
                        }
                        (BuildVerdict::Has, "has the crash".to_owned())
                    }
                    (Exit::Clean, _, _) => {
                        (BuildVerdict::Lacks, format!("did not show the crash in {attempts} runs"))
                    }
                    (_, _, why) => (BuildVerdict::Skipped, format!("skipped, {why}")),
                }
            }
            Ok(Outcome::Script(..)) => unreachable!("the steps are a crash's"),
            Err(error) => (BuildVerdict::Skipped, format!("skipped, {error}")),
        };
        terminal::tell(format_args!("{}: {reason}", names[build]));
        bisection.record(build, verdict);
        (reasons[build], seed) = (Some(reason), seed.wrapping_add(1));
    }

    let (onsets, verdicts) = (bisection.onsets(), bisection.verdicts());
    let (exit, result, words) = match onsets.first() {
        Some(_) => (Exit::Crashes, "found", story(&onsets, &names)),
        None if verdicts.contains(&Some(BuildVerdict::Skipped)) => (
            Exit::Trouble,
            "lost",
            "cannot tell: no build showed the crash, and some were skipped".to_owned(),
        ),
        None => (Exit::Clean, "none", "no build has the crash".to_owned()),
    };
    let row = |((name, verdict), reason): ((&String, &Option<BuildVerdict>), &Option<String>)| {
        let result = verdict.map_or("untried", |verdict| match verdict {
            BuildVerdict::Has => "crashed",
            BuildVerdict::Lacks => "clean",
            BuildVerdict::Skipped => "skipped",
        });
        json!({"build": name, "result": result, "message": reason})
    };
    let json = json!({
        "format": 1,
        "result": result,
        "signature": replay.signature,
        "first_build": onsets.first().map(|onset| &names[onset.first]),
        "last_build_without": onsets.first().and_then(|onset| Some(&names[onset.last_without?])),
        "skipped_before": onsets.first().map_or(&[][..], |onset| skipped(onset, &names)),
        "came_back_in": Vec::from_iter(onsets.iter().skip(1).map(|onset| &names[onset.first])),
        "message": words,
        "builds": names.iter().zip(verdicts).zip(&reasons).map(row).collect::<Value>(),
    });
    terminal::print(if args.trial.json { format!("{json:#}") } else { words })?;
    Ok(exit)
}

/// Each is read first, so that a wrong path costs no phone's time.
fn builds(args: &BisectArgs, trial: &Trial<'_>) -> Result<Vec<Build>, Failure> {
    if ![0, args.builds.len()].contains(&args.mapping.len()) {
        return Err(Failure::bad_input(
            "each build has its own mapping, so give --mapping once for each",
        ));
    }
    let build = |(at, path): (usize, &PathBuf)| {
        let is_model =
            [".json", ".json.xz"].iter().any(|end| path.to_string_lossy().ends_with(end));
        let (apk, sim) =
            if is_model { (Vec::new(), Some(path.clone())) } else { (vec![path.clone()], None) };
        let build = Build { apk, sim, mapping: args.mapping.get(at).cloned() };
        trial.options(&build).read_app()?;
        Ok(build)
    };
    args.builds.iter().enumerate().map(build).collect()
}

/// The builds just before an onset that could not tell.
fn skipped<'n>(onset: &Onset, names: &'n [String]) -> &'n [String] {
    &names[onset.last_without.map_or(0, |last| last + 1)..onset.first]
}

fn story(onsets: &[Onset], names: &[String]) -> String {
    let mut lines = Vec::new();
    for (number, onset) in onsets.iter().enumerate() {
        let name = &names[onset.first];
        lines.push(match number {
            0 => format!("the first build with the crash is {name}"),
            _ => format!("the crash went away, and came back in {name}"),
        });
        let skipped = skipped(onset, names);
        lines.extend((!skipped.is_empty()).then(|| {
            format!("the crash may already be in these skipped builds: {}", skipped.join(", "))
        }));
        lines.extend(
            onset
                .last_without
                .is_none()
                .then(|| "no older build is known to be free of the crash".to_owned()),
        );
    }
    lines.join("\n")
}
