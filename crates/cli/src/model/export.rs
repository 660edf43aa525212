//! `tapswarm model export`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use tapswarm_dataset::{
    ExportCounts, Exporter, PassedTesters, ReadError, Trace, read_screens, read_trace,
    screen_files, trace_files,
};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of traces: from a campaign, as JSON files of UI dumps, or from the Rico data set;
    /// repeat it for more
    #[arg(long, value_name = "DIR", required = true)]
    traces: Vec<PathBuf>,
    /// UI dumps or simulated apps, whose screens are used for pretraining; repeat it for more
    #[arg(long, value_name = "PATH")]
    screens: Vec<PathBuf>,
    /// Leave out every app that has a trace in this folder, such as a test set
    #[arg(long, value_name = "DIR")]
    without_apps_of: Vec<PathBuf>,
    /// How many augmented copies of each trace to add
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=100))]
    variants: u16,
    /// The random seed for the augmentation
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Report bad traces and skip them, instead of failing
    #[arg(long)]
    skip_bad: bool,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn execute(args: &Args) -> Result<(), Failure> {
    let (traces, screens) = (all(&args.traces, trace_files)?, all(&args.screens, screen_files)?);
    let (mut left_out, mut passed) = (HashSet::new(), PassedTesters::default());
    for file in all(&args.without_apps_of, trace_files)? {
        left_out.insert(read_trace(&file, &mut passed).or_bad_input()?.package);
    }
    let writing = || format!("cannot write to {}", args.out.display());
    let mut exporter =
        Exporter::create(&args.out, args.variants, args.seed).with_context(writing).or_trouble()?;
    let traces = traces.iter().map(|file| read_trace(file, &mut passed).map(|trace| vec![trace]));
    for read in traces.chain(screens.iter().map(|file| read_screens(file))) {
        let found: Vec<Trace> = match read {
            Err(error) if args.skip_bad => {
                terminal::tell(format_args!("skipped {error}"));
                continue;
            }
            read => read.or_bad_input()?,
        };
        for trace in found.iter().filter(|trace| !left_out.contains(&trace.package)) {
            exporter.add(trace).with_context(writing).or_trouble()?;
        }
    }
    let ExportCounts { apps, screens, gestures } =
        exporter.finish().with_context(writing).or_trouble()?;
    terminal::print(format_args!(
        "exported {screens} screens and {gestures} gestures of {apps} apps"
    ))
}

fn all(
    paths: &[PathBuf],
    find: fn(&Path) -> Result<Vec<PathBuf>, ReadError>,
) -> Result<Vec<PathBuf>, Failure> {
    let found: Result<Vec<_>, _> = paths.iter().map(|path| find(path)).collect();
    Ok(found.or_bad_input()?.concat())
}
