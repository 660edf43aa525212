//! `tapswarm replay`: tells whether a crash is still there.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tapswarm_core::{DriverChoice, Exploration, REPLAY_FORMAT, Replay, Serial};
use tapswarm_host::{ReplayOutcome, replay};
use tapswarm_phone::{App, Preparation, Rack};
use tapswarm_simulator::SimulatedRack;

use crate::campaign::{CampaignOptions, choice};
use crate::exit::{Blame, Exit, Failure};
use crate::run::Phones;
use crate::runtime::Clock;
use crate::{terminal, text_file};

const MAX_FILE_MIB: usize = 16;
/// The chance of calling a flaky crash gone that is still there.
const RISK: f64 = 0.01;
const MAX_ATTEMPTS: u32 = 40;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tapswarm replay tapswarm-out/crashes/KIND-SIGNATURE/replay.json --apk fixed.apk

Exit status:
  0 the crash is gone   1 it is still there   2 bad usage or input
  3 it cannot be told: a widget is missing, another crash came first, or the phone failed")]
pub struct Args {
    /// A crash's replay.json
    file: PathBuf,
    /// Install this build first; repeat it for split APKs [default: the app on the phone]
    #[arg(long, value_name = "FILE")]
    apk: Vec<PathBuf>,
    /// Use this phone [default: the first that adb sees]
    #[arg(long, conflicts_with = "sim")]
    serial: Option<Serial>,
    /// Use a simulated phone that runs this app model
    #[arg(long, value_name = "APP.json", conflicts_with = "apk")]
    sim: Option<PathBuf>,
    /// Give up after this many runs without the crash [default: by how flaky it was]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    attempts: Option<u32>,
    /// The pause after each action [default: 800ms]
    #[arg(long, value_name = "D", value_parser = humantime::parse_duration)]
    throttle: Option<Duration>,
    /// Clear the app's data before each run
    #[arg(long)]
    clear_data: bool,
    /// How the phone is read and touched
    #[arg(long, default_value_t, value_parser = choice::<DriverChoice>(DriverChoice::NAMES))]
    driver: DriverChoice,
    /// Seeds a simulated phone's draws
    #[arg(long, value_name = "K", default_value_t)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What a replay file says besides its steps.
#[derive(Deserialize)]
struct Record {
    format: u32,
    #[serde(default)]
    attempts: u32,
    #[serde(default)]
    reproductions: u32,
}

impl Record {
    /// Enough that a crash as likely as this one was shows in one of them, but for [`RISK`].
    fn attempts_needed(&self) -> u32 {
        // One more failure than was seen, since a few runs flatter a flaky crash.
        let chance = f64::from(self.reproductions.max(1)) / (f64::from(self.attempts.max(2)) + 1.0);
        ((RISK.ln() / (1.0 - chance).ln()).ceil() as u32).clamp(3, MAX_ATTEMPTS)
    }
}

fn read(path: &Path) -> Result<(Replay, Record), Failure> {
    let text = text_file::read(path, MAX_FILE_MIB)?;
    let refuse =
        |error| Failure::bad_input(format!("{} is not a replay file: {error}", path.display()));
    let record: Record = serde_json::from_str(&text).map_err(refuse)?;
    if record.format > REPLAY_FORMAT {
        return Err(Failure::bad_input(format!(
            "{} has replay format {}, and this tapswarm reads format {REPLAY_FORMAT}; upgrade tapswarm",
            path.display(),
            record.format
        )));
    }
    Ok((serde_json::from_str(&text).map_err(refuse)?, record))
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let (steps, record) = read(&args.file)?;
    let options = CampaignOptions {
        package: Some(steps.package.clone()),
        apk: args.apk.clone(),
        serial: args.serial.iter().cloned().collect(),
        sim: args.sim.clone(),
        driver: Some(args.driver),
        ..CampaignOptions::default()
    };
    let model = options.read_app()?.model;
    let attempts = args.attempts.unwrap_or_else(|| record.attempts_needed());
    let clock = if model.is_some() { Clock::Virtual } else { Clock::Real };
    let outcome = clock.block_on(async {
        let opened = match model {
            Some(model) => {
                let rack = SimulatedRack::new(Arc::new(model), 1);
                rack.open(&rack.list().await.or_trouble()?[0].serial).await
            }
            None => Phones::find(&options).await?.open_first().await,
        };
        let (mut phone, usual) = (opened.or_trouble()?, Exploration::default());
        let app = App { package: steps.package.clone(), apks: options.apk };
        let Args { driver, seed, clear_data, .. } = args;
        let preparation = Preparation { driver, clear_data, grant_permissions: true, seed };
        phone.prepare(&app, &preparation).await.or_trouble()?;
        let throttle = args.throttle.unwrap_or(usual.throttle);
        let outcome = replay(phone.as_mut(), &steps, throttle, clear_data, attempts).await;
        if let Err(error) = phone.release(false).await {
            terminal::tell(format_args!("warning: cannot stop the app: {error}"));
        }
        outcome.or_trouble()
    })?;
    present(&steps, &outcome, attempts, args.json)
}

fn present(
    steps: &Replay,
    outcome: &ReplayOutcome,
    attempts: u32,
    as_json: bool,
) -> Result<Exit, Failure> {
    let (exit, result, words) = match outcome {
        ReplayOutcome::SameCrash(crash) => {
            (Exit::Crashes, "crashed", format!("still there: {}", crash.error.escape_debug()))
        }
        ReplayOutcome::RanToEnd => (
            Exit::Clean,
            "gone",
            format!("gone: every step was taken, and {attempts} runs brought no crash"),
        ),
        ReplayOutcome::OtherCrash(crash) => (
            Exit::Trouble,
            "other_crash",
            format!(
                "cannot tell: another crash came, {} ({})",
                crash.error.escape_debug(),
                crash.signature
            ),
        ),
        ReplayOutcome::NotFound { step } => {
            let words =
                steps.steps.get(*step).map_or("", |it| &it.words).replace(char::is_control, " ");
            (
                Exit::Trouble,
                "lost",
                format!("cannot tell: no widget for step {}: {words}", step + 1),
            )
        }
    };
    let json = json!({"result": result, "signature": steps.signature, "message": words});
    terminal::print(if as_json { json.to_string() } else { words })?;
    Ok(exit)
}
