//! `tapswarm motifs`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use indicatif::ProgressBar;
use tapswarm_core::{Event, MAX_MOTIF_EVENTS, MAX_MOTIFS, seeded};
use tapswarm_dataset::{PassedTesters, Trace, read_trace, trace_files};
use tapswarm_motif::{Alphabet, MotifFile, Settings, mine, shortest_transitions};

use crate::exit::{Exit, Failure, OrFailure};
use crate::terminal::{self, BARS};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the short sequences of events that people use to get from one activity to another
    #[command(after_help = "Example:\n  tapswarm motifs mine crowd/traces --out motifs.toml")]
    Mine(MineArgs),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AlphabetName {
    /// Classify each tap by what its widget is for
    Roles,
    /// Classify each tap by its region of the screen, as the Polariz paper does
    Regions,
}

fn up_to(most: usize) -> clap::builder::RangedU64ValueParser<usize> {
    (1..=most as u64).into()
}

#[derive(clap::Args)]
pub struct MineArgs {
    /// Traces, or folders of them
    #[arg(required = true)]
    traces: Vec<PathBuf>,
    /// The motif file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How taps are classified
    #[arg(long, default_value = "roles")]
    alphabet: AlphabetName,
    /// How many motifs to find
    #[arg(long, value_name = "N", default_value_t = Settings::default().motifs, value_parser = up_to(MAX_MOTIFS))]
    count: usize,
    /// The fewest events in a motif
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_length, value_parser = up_to(MAX_MOTIF_EVENTS))]
    min_length: usize,
    /// The most events in a motif
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_length, value_parser = up_to(MAX_MOTIF_EVENTS))]
    max_length: usize,
    /// The fewest transitions between activities that a motif must appear in
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_support, value_parser = up_to(1_000_000))]
    min_support: usize,
    /// The population size of the genetic search
    #[arg(long, value_name = "N", default_value_t = Settings::default().population, value_parser = up_to(1000))]
    population: usize,
    /// How many generations the genetic search runs for each motif
    #[arg(long, value_name = "N", default_value_t = Settings::default().generations, value_parser = up_to(100_000))]
    generations: usize,
    /// The random seed for the search
    #[arg(long, value_name = "K", default_value_t)]
    seed: u64,
}

pub fn execute(Command::Mine(args): Command) -> Result<Exit, Failure> {
    let MineArgs {
        count: motifs,
        min_length,
        max_length,
        min_support,
        population,
        generations,
        seed,
        ..
    } = args;
    if min_length > max_length {
        return Err(Failure::bad_input("--min-length must not be above --max-length"));
    }
    let (alphabet, name) = match args.alphabet {
        AlphabetName::Roles => (Alphabet::Roles, "roles"),
        AlphabetName::Regions => (Alphabet::Regions, "regions"),
    };
    let files = args.traces.iter().map(|path| trace_files(path)).collect::<Result<Vec<_>, _>>();
    let (files, mut sequences) = (files.or_bad_input()?.concat(), Vec::new());
    let bar = BARS.add(ProgressBar::new(files.len() as u64));
    let mut passed = PassedTesters::default();
    for file in bar.wrap_iter(files.iter()) {
        sequences.extend(transitions(&read_trace(file, &mut passed).or_bad_input()?, alphabet));
    }
    let source = format!(
        "{} transitions in {} traces, by {name}, with seed {seed}",
        sequences.len(),
        files.len()
    );
    terminal::tell(format_args!("mining {source}"));
    bar.reset();
    bar.set_length((motifs * generations) as u64);
    let settings =
        Settings { motifs, min_length, max_length, min_support, population, generations };
    let found = mine(&sequences, &settings, &mut seeded(seed), &mut || bar.inc(1));
    bar.finish_and_clear();
    if found.is_empty() {
        return Err(Failure::bad_input(format!(
            "fewer than {min_support} transitions between activities have {min_length} or more \
             events; give more traces, or lower --min-support"
        )));
    }
    for motif in &found {
        terminal::print(format_args!(
            "{:>8.1} bits  in {:<6} {}",
            motif.score, motif.support, motif.events
        ))?;
    }
    fs::write(&args.out, MotifFile::new(source, found).to_string())
        .with_context(|| format!("cannot write {}", args.out.display()))
        .or_bad_input()?;
    Ok(Exit::Clean)
}

fn transitions(
    Trace { steps, .. }: &Trace,
    alphabet: Alphabet,
) -> impl Iterator<Item = Vec<Event>> {
    let ranges =
        shortest_transitions(steps.iter().map(|step| (&*step.activity, step.led_to.as_deref())));
    let events = move |range: std::ops::Range<usize>| {
        steps[range]
            .iter()
            .filter_map(|step| alphabet.event(&step.layout, step.action.as_ref()?))
            .collect()
    };
    ranges.into_iter().map(events).filter(|events: &Vec<_>| !events.is_empty())
}
