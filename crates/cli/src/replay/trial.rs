//! Finds a phone, installs one build, and takes the steps on it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use strum::VariantNames;
use tapswarm_config::replay_file::{Record, Steps};
use tapswarm_config::{CampaignOptions, choice, pause};
use tapswarm_core::{DriverChoice, Exploration, Package, RecordedScript, Replay, Serial, Severity};
use tapswarm_engine::{
    AppUnderTest, CampaignRules, ReplayOutcome, Replayed, ScriptOutcome, Untested, replay,
    replay_script,
};
use tapswarm_phone::{App, Phone, PhoneError, Preparation, Rack};
use tapswarm_protocol::Keyring;
use tapswarm_simulator::SimulatedRack;
use tapswarm_steering::{Steering, SteeringFile};

use crate::exit::{Failure, OrFailure};
use crate::jvm::{self, JvmArgs};
use crate::run::Phones;
use crate::runtime::Clock;
use crate::terminal;

#[derive(clap::Args)]
pub struct TrialArgs {
    /// Use this campaign file's login scripts and other steering rules, with its first account
    #[arg(long, value_name = "CAMPAIGN.toml")]
    pub(super) campaign: Option<PathBuf>,
    /// Use this phone [default: the first that adb sees]
    #[arg(long)]
    serial: Option<Serial>,
    /// Use a JVM phone, which needs an APK
    #[arg(long)]
    jvm: bool,
    /// Give up after this many runs without the crash [default: depends on how flaky the crash was]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub(super) attempts: Option<u32>,
    /// A fixed pause after each action [default: wait until the screen stops changing]
    #[arg(long, value_name = "D", value_parser = pause)]
    throttle: Option<Duration>,
    /// Clear the app's data before each run
    #[arg(long)]
    clear_data: bool,
    /// How the phone is read and touched
    #[arg(long, default_value_t, value_parser = choice::<DriverChoice>(DriverChoice::VARIANTS))]
    driver: DriverChoice,
    /// The random seed for a simulated phone
    #[arg(long, value_name = "K", default_value_t)]
    pub(super) seed: u64,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    confinement: JvmArgs,
}

/// With neither APKs nor an app model, it is the app that the phone has.
pub(super) struct Build {
    pub(super) apk: Vec<PathBuf>,
    pub(super) sim: Option<PathBuf>,
    pub(super) mapping: Option<PathBuf>,
}

pub(super) enum Outcome<'s> {
    /// With the runs that were needed to call it gone.
    Crash(&'s Replay, Replayed, u32),
    Script(&'s RecordedScript, ScriptOutcome),
}

/// All that is the same for every build.
pub(super) struct Trial<'s> {
    args: &'s TrialArgs,
    steps: &'s Steps,
    has_never_reproduced: bool,
    /// More than the replay asks for, once the crash has proved to be rarer.
    pub(super) least_attempts: u32,
    pub(super) campaign: CampaignOptions,
    keyring: Keyring,
    steering: Steering,
}

impl<'s> Trial<'s> {
    pub(super) fn new(
        args: &'s TrialArgs,
        steps: &'s Steps,
        record: &Record,
    ) -> Result<Self, Failure> {
        let campaign =
            args.campaign.as_deref().map(CampaignOptions::read).transpose()?.unwrap_or_default();
        let keyring = campaign.read_keyring()?;
        let steering = campaign.read_steering(package_of(steps), &keyring)?;
        Ok(Self {
            args,
            steps,
            least_attempts: 1,
            has_never_reproduced: record.has_never_reproduced(),
            campaign,
            keyring,
            steering,
        })
    }

    pub(super) fn options(&self, build: &Build) -> CampaignOptions {
        CampaignOptions {
            package: Some(package_of(self.steps).clone()),
            apk: build.apk.clone(),
            serial: self.args.serial.iter().cloned().collect(),
            jvm: Some(self.args.jvm),
            sim: build.sim.clone(),
            mapping: build.mapping.clone(),
            driver: Some(self.args.driver),
            ..CampaignOptions::default()
        }
    }

    /// The inner error is the phone's, once it had been found: it could not install or run the build.
    pub(super) fn take(
        &self,
        build: &Build,
        seed: u64,
    ) -> Result<Result<Outcome<'s>, PhoneError>, Failure> {
        let (throttle, usual) =
            (self.args.throttle.or(self.campaign.throttle), Exploration::default());
        let pace = Exploration {
            throttle: throttle.unwrap_or(usual.throttle),
            waits_for_stillness: throttle.is_none(),
            ..usual
        };
        let file = SteeringFile { steering: self.steering.clone(), ..SteeringFile::default() };
        let options = self.options(build);
        let mapping = options.read_mapping()?;
        let rules = CampaignRules::new(package_of(self.steps).clone(), &pace, file, mapping);
        let model = options.read_app()?.model;
        let clock = if model.is_some() { Clock::Virtual } else { Clock::Real };
        clock.block_on(async {
            let opened = match model {
                Some(model) => open_only(&SimulatedRack::new(Arc::new(model), 1)).await,
                None if self.args.jvm => {
                    let rack = self.args.confinement.rack(1).await?;
                    jvm::translate(&rack, &options.apk).await?;
                    open_only(&rack).await
                }
                None => Phones::find(&options).await.map_err(jvm::suggest)?.open_first().await,
            };
            Ok(self.play(opened.or_trouble()?.as_mut(), options.apk, &rules, seed).await)
        })
    }

    async fn play(
        &self,
        phone: &mut dyn Phone,
        apks: Vec<PathBuf>,
        rules: &CampaignRules,
        seed: u64,
    ) -> Result<Outcome<'s>, PhoneError> {
        let app = App { package: package_of(self.steps).clone(), apks };
        let clear_data = self.args.clear_data || self.campaign.clear_data == Some(true);
        let preparation =
            Preparation { driver: self.args.driver, clear_data, grant_permissions: true, seed };
        let prepared = phone.prepare(&app, &preparation).await?;
        let app = &mut AppUnderTest::new(phone, &prepared, rules, &self.keyring.for_seat(0));
        let outcome = match self.steps {
            &Steps::Crash(ref steps, attempts) => {
                let attempts = attempts.max(self.least_attempts);
                replay(app, steps, clear_data, attempts).await.map(|mut replayed| {
                    // A minor finding is never triaged, and comes whenever its steps are taken.
                    let is_unproven =
                        self.has_never_reproduced && steps.kind.severity() != Severity::Minor;
                    if replayed.outcome == ReplayOutcome::RanToEnd && is_unproven {
                        replayed.outcome = ReplayOutcome::Untested(Untested::NeverReproduced);
                    }
                    Outcome::Crash(steps, replayed, attempts)
                })
            }
            Steps::Script(script) => replay_script(app, script, clear_data)
                .await
                .map(|outcome| Outcome::Script(script, outcome)),
        };
        if let Err(error) = phone.release(false).await {
            terminal::tell(format_args!("warning: cannot stop the app: {error}"));
        }
        outcome
    }
}

fn package_of(steps: &Steps) -> &Package {
    let (Steps::Crash(Replay { package, .. }, _) | Steps::Script(RecordedScript { package, .. })) =
        steps;
    package
}

async fn open_only(rack: &dyn Rack) -> Result<Box<dyn Phone>, PhoneError> {
    rack.open(&rack.list().await?[0].serial).await
}
