//! `tapswarm replay`: tells whether a crash is still there.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tapswarm_core::{
    DriverChoice, Exploration, REPLAY_FORMAT, Replay, SCRIPT_FORMAT, Script, Serial,
};
use tapswarm_host::{Helm, Pilot, ReplayOutcome, ScriptOutcome, Steered, replay, replay_script};
use tapswarm_phone::{App, Phone, Preparation, Rack};
use tapswarm_simulator::SimulatedRack;
use tapswarm_steering::{Kit, Regression};

use crate::campaign::{CampaignOptions, choice, pause};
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
    /// A crash's replay.json, or a file in scripts/
    file: PathBuf,
    /// Install this build first; repeat it for split APKs [default: the app on the phone]
    #[arg(long, value_name = "FILE")]
    apk: Vec<PathBuf>,
    /// Log in and steer as this campaign file does, with its first account
    #[arg(long, value_name = "CAMPAIGN.toml")]
    campaign: Option<PathBuf>,
    /// The build's R8 or ProGuard mapping.txt [default: the campaign file's]
    #[arg(long, value_name = "FILE")]
    mapping: Option<PathBuf>,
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
    #[arg(long, value_name = "D", value_parser = pause)]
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
    script: Option<serde::de::IgnoredAny>,
}

impl Record {
    /// Enough that a crash as likely as this one was shows in one of them, but for [`RISK`].
    fn attempts_needed(&self) -> u32 {
        // One more failure than was seen, since a few runs flatter a flaky crash.
        let chance = f64::from(self.reproductions.max(1)) / (f64::from(self.attempts.max(2)) + 1.0);
        ((RISK.ln() / (1.0 - chance).ln()).ceil() as u32).clamp(3, MAX_ATTEMPTS)
    }
}

enum Steps {
    Crash(Replay, u32),
    Script(Script),
}

enum Outcome<'s> {
    Crash(&'s Replay, ReplayOutcome, u32),
    Script(&'s Script, ScriptOutcome),
}

/// Nothing for steps that never brought their crash back, since their success would prove nothing.
pub fn read_regression(file: &Path) -> Result<Option<Regression>, Failure> {
    Ok(match read(file, None)? {
        (Steps::Crash(replay, attempts), Record { reproductions: 1.., .. }) => {
            Some(Regression { replay, attempts })
        }
        _ => None,
    })
}

fn read(file: &Path, attempts: Option<u32>) -> Result<(Steps, Record), Failure> {
    let (text, path) = (text_file::read(file, MAX_FILE_MIB)?, file.display());
    let refuse = |error| Failure::bad_input(format!("{path} is not a replay file: {error}"));
    let record: Record = serde_json::from_str(&text).map_err(refuse)?;
    let known = if record.script.is_some() { SCRIPT_FORMAT } else { REPLAY_FORMAT };
    if record.format > known {
        return Err(Failure::bad_input(format!(
            "{path} has format {}, and this tapswarm reads format {known}; upgrade tapswarm",
            record.format
        )));
    }
    let attempts = attempts.unwrap_or_else(|| record.attempts_needed());
    match record.script {
        Some(_) => serde_json::from_str(&text).map(Steps::Script),
        None => serde_json::from_str(&text).map(|replay| Steps::Crash(replay, attempts)),
    }
    .map(|steps| (steps, record))
    .map_err(refuse)
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let (steps, _) = read(&args.file, args.attempts)?;
    let (Steps::Crash(Replay { package, .. }, _) | Steps::Script(Script { package, .. })) = &steps;
    let mut campaign =
        args.campaign.as_deref().map(CampaignOptions::read).transpose()?.unwrap_or_default();
    campaign.mapping = args.mapping.clone().or(campaign.mapping);
    let keyring = campaign.read_keyring()?;
    let kit = Kit { steering: campaign.read_steering(Some(package), &keyring)?, ..Kit::default() };
    let throttle = args.throttle.or(campaign.throttle).unwrap_or(Exploration::default().throttle);
    let clear_data = args.clear_data || campaign.clear_data == Some(true);
    let pilot = Pilot::new(package.clone(), throttle, kit, campaign.read_mapping()?);
    let helm = Helm::new(&keyring.for_seat(0));
    let options = CampaignOptions {
        package: Some(package.clone()),
        apk: args.apk.clone(),
        serial: args.serial.iter().cloned().collect(),
        sim: args.sim.clone(),
        driver: Some(args.driver),
        ..CampaignOptions::default()
    };
    let model = options.read_app()?.model;
    let clock = if model.is_some() { Clock::Virtual } else { Clock::Real };
    let outcome = clock.block_on(async {
        let opened = match model {
            Some(model) => {
                let rack = SimulatedRack::new(Arc::new(model), 1);
                rack.open(&rack.list().await.or_trouble()?[0].serial).await
            }
            None => Phones::find(&options).await?.open_first().await,
        };
        let mut opened = opened.or_trouble()?;
        let phone = &mut Steered::new(opened.as_mut(), &pilot, &helm);
        let app = App { package: package.clone(), apks: options.apk };
        let Args { driver, seed, .. } = args;
        let preparation = Preparation { driver, clear_data, grant_permissions: true, seed };
        phone.prepare(&app, &preparation).await.or_trouble()?;
        let outcome = match &steps {
            Steps::Crash(steps, attempts) => replay(phone, steps, throttle, clear_data, *attempts)
                .await
                .map(|outcome| Outcome::Crash(steps, outcome, *attempts)),
            Steps::Script(script) => replay_script(phone, script, throttle, clear_data)
                .await
                .map(|outcome| Outcome::Script(script, outcome)),
        };
        if let Err(error) = phone.release(false).await {
            terminal::tell(format_args!("warning: cannot stop the app: {error}"));
        }
        outcome.or_trouble()
    })?;
    match outcome {
        Outcome::Crash(steps, outcome, attempts) => present(steps, &outcome, attempts, args.json),
        Outcome::Script(script, outcome) => present_script(script, &outcome, args.json),
    }
}

fn present_script(
    script: &Script,
    outcome: &ScriptOutcome,
    as_json: bool,
) -> Result<Exit, Failure> {
    let ScriptOutcome { crashes, skipped } = outcome;
    let (exit, result) = match (crashes.len(), skipped.len()) {
        (1.., _) => (Exit::Crashes, "crashed"),
        (0, 1..) => (Exit::Trouble, "lost"),
        (0, 0) => (Exit::Clean, "gone"),
    };
    let (all, numbers) =
        (script.script.len(), Vec::from_iter(skipped.iter().map(|index| index + 1)));
    let mut lines = vec![format!("took {} of {all} steps", all - skipped.len())];
    lines.extend(skipped.first().map(|&index| {
        format!(
            "the first without its widget was step {}: {}",
            index + 1,
            script.script[index].step.words
        )
    }));
    lines.extend(
        crashes.iter().map(|it| format!("crashed: {} ({})", it.error.escape_debug(), it.signature)),
    );
    let json = json!({"result": result, "crashes": crashes, "skipped_steps": numbers});
    terminal::print(if as_json { json.to_string() } else { lines.join("\n") })?;
    Ok(exit)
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
