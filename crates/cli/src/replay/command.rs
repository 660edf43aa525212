//! Finds a phone, and takes the steps on it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use strum::VariantNames;
use tapswarm_config::replay_file::{Steps, read};
use tapswarm_config::{CampaignOptions, choice, pause};
use tapswarm_core::{DriverChoice, Exploration, RecordedScript, Replay, Serial, Severity};
use tapswarm_engine::{
    AppUnderTest, CampaignRules, ReplayOutcome, ScriptOutcome, Untested, replay, replay_script,
};
use tapswarm_phone::{App, Phone, PhoneError, Preparation, Rack};
use tapswarm_simulator::SimulatedRack;
use tapswarm_steering::SteeringFile;

use super::verdict::{present, present_script};
use crate::exit::{Exit, Failure, OrFailure};
use crate::jvm::{self, JvmArgs};
use crate::run::Phones;
use crate::runtime::Clock;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  tapswarm replay tapswarm-out/crashes/KIND-SIGNATURE --apk fixed.apk

Exit status:
  0 the crash is gone   1 it is still there   2 bad usage or input
  3 it cannot be told: a widget is missing, another crash came first, or the phone failed")]
pub struct Args {
    /// A crash's folder or its replay.json, or a file in scripts/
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
    /// Use a JVM phone, which needs --apk
    #[arg(long)]
    jvm: bool,
    /// Use a simulated phone that runs this app model
    #[arg(long, value_name = "APP.json", conflicts_with = "apk")]
    sim: Option<PathBuf>,
    /// Give up after this many runs without the crash [default: by how flaky it was]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    attempts: Option<u32>,
    /// A fixed pause after each action [default: until the screen is still]
    #[arg(long, value_name = "D", value_parser = pause)]
    throttle: Option<Duration>,
    /// Clear the app's data before each run
    #[arg(long)]
    clear_data: bool,
    /// How the phone is read and touched
    #[arg(long, default_value_t, value_parser = choice::<DriverChoice>(DriverChoice::VARIANTS))]
    driver: DriverChoice,
    /// Seeds a simulated phone's draws
    #[arg(long, value_name = "K", default_value_t)]
    seed: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    confinement: JvmArgs,
}

enum Outcome<'s> {
    Crash(&'s Replay, ReplayOutcome, u32),
    Script(&'s RecordedScript, ScriptOutcome),
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let (steps, record) = read(&args.file, args.attempts)?;
    let (Steps::Crash(Replay { package, .. }, _) | Steps::Script(RecordedScript { package, .. })) =
        &steps;
    let mut campaign =
        args.campaign.as_deref().map(CampaignOptions::read).transpose()?.unwrap_or_default();
    campaign.mapping = args.mapping.clone().or(campaign.mapping);
    let keyring = campaign.read_keyring()?;
    let file = SteeringFile {
        steering: campaign.read_steering(package, &keyring)?,
        ..SteeringFile::default()
    };
    let (throttle, usual) = (args.throttle.or(campaign.throttle), Exploration::default());
    let pace = Exploration {
        throttle: throttle.unwrap_or(usual.throttle),
        waits_for_stillness: throttle.is_none(),
        ..usual
    };
    let clear_data = args.clear_data || campaign.clear_data == Some(true);
    let rules = CampaignRules::new(package.clone(), &pace, file, campaign.read_mapping()?);
    let options = CampaignOptions {
        package: Some(package.clone()),
        apk: args.apk.clone(),
        serial: args.serial.iter().cloned().collect(),
        jvm: Some(args.jvm),
        sim: args.sim.clone(),
        driver: Some(args.driver),
        ..CampaignOptions::default()
    };
    let model = options.read_app()?.model;
    let clock = if model.is_some() { Clock::Virtual } else { Clock::Real };
    let outcome = clock.block_on(async {
        let opened = match model {
            Some(model) => open_only(&SimulatedRack::new(Arc::new(model), 1)).await,
            None if args.jvm => {
                let rack = args.confinement.rack(1).await?;
                jvm::translate(&rack, &options.apk).await?;
                open_only(&rack).await
            }
            None => Phones::find(&options).await.map_err(jvm::suggest)?.open_first().await,
        };
        let mut phone = opened.or_trouble()?;
        let app = App { package: package.clone(), apks: options.apk };
        let Args { driver, seed, .. } = args;
        let preparation = Preparation { driver, clear_data, grant_permissions: true, seed };
        let prepared = phone.prepare(&app, &preparation).await.or_trouble()?;
        let app = &mut AppUnderTest::new(phone.as_mut(), &prepared, &rules, &keyring.for_seat(0));
        let outcome = match &steps {
            Steps::Crash(steps, attempts) => replay(app, steps, clear_data, *attempts)
                .await
                .map(|outcome| Outcome::Crash(steps, outcome, *attempts)),
            Steps::Script(script) => replay_script(app, script, clear_data)
                .await
                .map(|outcome| Outcome::Script(script, outcome)),
        };
        if let Err(error) = phone.release(false).await {
            terminal::tell(format_args!("warning: cannot stop the app: {error}"));
        }
        outcome.or_trouble()
    })?;
    match outcome {
        Outcome::Crash(steps, mut outcome, attempts) => {
            // A minor finding is never triaged, and comes whenever its steps are taken.
            let is_unproven =
                record.has_never_reproduced() && steps.kind.severity() != Severity::Minor;
            if matches!(outcome, ReplayOutcome::RanToEnd) && is_unproven {
                outcome = ReplayOutcome::Untested(Untested::NeverReproduced);
            }
            present(steps, &outcome, attempts, args.campaign.is_some(), args.json)
        }
        Outcome::Script(script, outcome) => present_script(script, &outcome, args.json),
    }
}

async fn open_only(rack: &dyn Rack) -> Result<Box<dyn Phone>, PhoneError> {
    rack.open(&rack.list().await?[0].serial).await
}
