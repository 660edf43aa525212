//! `tapswarm model eval`.

use std::path::PathBuf;

use tapswarm_dataset::{PassedTesters, Ranks, Scoreboard, read_trace, trace_files};
use tapswarm_mubot::{Models, RtenRuntime};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of traces: from a campaign, as JSON files of UI dumps, or from the Rico data set
    #[arg(long, value_name = "DIR")]
    traces: PathBuf,
    /// The model file to score [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn execute(args: &Args) -> Result<(), Failure> {
    let files = trace_files(&args.traces).or_bad_input()?;
    let mut models = Models::load(args.bundle.as_slice(), RtenRuntime::start).or_bad_input()?;
    let (predictor, mut board) = (models.select(None).or_bad_input()?, Scoreboard::default());
    let mut passed = PassedTesters::default();
    for file in files {
        board.add(&read_trace(&file, &mut passed).or_bad_input()?, predictor).or_bad_input()?;
    }
    if board.steps == 0 {
        return Err(Failure::bad_input(format_args!(
            "{} has nothing to score: no step touches one of several clickable widgets",
            args.traces.display()
        )));
    }
    if args.json {
        let mut json = serde_json::to_value(board).or_trouble()?;
        json["version"] = predictor.version().into();
        return terminal::print_json(&json);
    }
    terminal::print(format_args!("{} on {} steps", predictor.version(), board.steps))?;
    terminal::print("         top-1  top-3  top-10")?;
    let rows = [("uniform", board.uniform), ("mubot", board.mubot), ("default", board.default)];
    for (name, Ranks { top1, top3, top10 }) in rows {
        terminal::print(format_args!("{name:8} {top1:.3}  {top3:.3}  {top10:.3}"))?;
    }
    Ok(())
}
