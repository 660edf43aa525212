//! `tapswarm compare`: what one campaign reached and found that another did not.

use std::path::PathBuf;

use serde_json::json;
use tapswarm_report::{Baseline, KnownCrash};

use crate::context::read_baseline;
use crate::exit::{Exit, Failure};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tapswarm compare main-results tapswarm-out")]
pub struct Args {
    /// A results folder or its report.json
    before: PathBuf,
    after: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The activities and the crashes that `other` lacks.
fn only_in<'b>(one: &'b Baseline, other: &'b Baseline) -> (Vec<&'b String>, Vec<&'b KnownCrash>) {
    let is_absent =
        |crash: &&KnownCrash| other.crashes().iter().all(|it| it.signature != crash.signature);
    let activities = one.activities.visited_names.difference(&other.activities.visited_names);
    (activities.collect(), one.crashes().iter().filter(is_absent).collect())
}

pub fn execute(args: &Args) -> Result<Exit, Failure> {
    let (before, after) = (read_baseline(&args.before)?, read_baseline(&args.after)?);
    if before.package != after.package {
        return Err(Failure::bad_input(format!(
            "one is of {}, and the other of {}",
            before.package, after.package
        )));
    }
    let ((gained, new), (lost, not_seen)) = (only_in(&after, &before), only_in(&before, &after));
    if args.json {
        let states = json!({"before": before.states, "after": after.states});
        let (activities, crashes) =
            (json!({"gained": gained, "lost": lost}), json!({"new": new, "not_seen": not_seen}));
        terminal::print_json(
            &json!({"states": states, "activities": activities, "crashes": crashes}),
        )?;
        return Ok(Exit::Clean);
    }
    let counts = |count: fn(&Baseline) -> usize| format!("{} → {}", count(&before), count(&after));
    let mut lines = vec![format!("states: {} → {}", before.states, after.states)];
    lines.push(format!("activities: {}", counts(|it| it.activities.visited_names.len())));
    lines.extend(
        gained
            .iter()
            .map(|name| format!("  + {name}"))
            .chain(lost.iter().map(|name| format!("  - {name}"))),
    );
    lines.push(format!("crashes: {}", counts(|it| it.crashes().len())));
    lines.extend(new.iter().map(|it| format!("  + {}", it.title())));
    lines.extend(not_seen.iter().map(|it| format!("  - {}", it.title())));
    terminal::print(lines.join("\n")).map(|()| Exit::Clean)
}
