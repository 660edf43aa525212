//! Every campaign setting is a flag and a key of the campaign file. The flag wins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::Deserialize;
use strum::VariantNames;
use tapswarm_core::{DriverChoice, Mode, ModelName, Package, Serial, StrategyName, SwarmPart};
use tapswarm_protocol::BuildLabel;
use tapswarm_report::{Gate, GateFile};
use tapswarm_steering::{ActivityName, Steering};

use crate::history::THE_HISTORY;
use crate::mute::MuteEntry;
use crate::report_inputs::{FailOn, ReportFlags, ReportInputs};
use crate::secrets::{self, Source};
use crate::values::{OneOrMany, choice, one_or_many, pause};
use crate::{ConfigError, FleetOptions, text_file};

pub const DEFAULT_RESULTS_FOLDER: &str = "tapswarm-out";

#[derive(clap::Args)]
pub struct CampaignArgs {
    /// A campaign file, with any of the settings below; flags override it
    #[arg(value_name = "CAMPAIGN.toml")]
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: CampaignOptions,
}

#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CampaignOptions {
    /// The APK to install, or an .aab, .apks or .xapk; repeat it for split APKs
    #[arg(long, value_name = "FILE", help_heading = "App")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub apk: Vec<PathBuf>,
    /// The package name of an app that is already installed on the phones
    #[arg(long, short, value_name = "NAME", help_heading = "App")]
    #[schemars(with = "String")]
    pub package: Option<Package>,
    /// Let tapswarm clear the app's data: at the start, before replays, and occasionally while
    /// exploring [default: false]
    #[arg(long, value_name = "BOOL", help_heading = "App")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub clear_data: Option<bool>,
    /// Grant the app's runtime permissions at the start [default: true]
    #[arg(long, value_name = "BOOL", help_heading = "App")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub grant_permissions: Option<bool>,
    /// The build's R8 or ProGuard mapping.txt, to deobfuscate crashes
    #[arg(long, value_name = "FILE", help_heading = "App")]
    pub mapping: Option<PathBuf>,

    /// Use this phone; repeat it for more [default: any phone]
    #[arg(long, value_name = "SERIAL", help_heading = "Phones", conflicts_with = "sim")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub serial: Vec<Serial>,
    /// Use JVM phones, which run the APK with no phone and no emulator [default: false]
    #[arg(long, value_name = "BOOL", help_heading = "Phones")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub jvm: Option<bool>,
    /// Use simulated phones that run this simulated app (.json or .json.xz)
    #[arg(long, value_name = "APP.json", help_heading = "Phones", conflicts_with = "apk")]
    pub sim: Option<PathBuf>,
    /// The most phones to use [default: all that `run` sees; 1 with --jvm, --sim or on a fleet]
    #[arg(long, value_name = "N", help_heading = "Phones")]
    pub phones: Option<u32>,
    /// How tapswarm reads the screen and sends input on phones connected through adb [default:
    /// auto]
    #[arg(long, help_heading = "Phones", value_parser = choice::<DriverChoice>(DriverChoice::VARIANTS))]
    #[schemars(with = "String", extend("enum" = DriverChoice::VARIANTS))]
    pub driver: Option<DriverChoice>,

    /// How actions are chosen [default: swarm]
    #[arg(long, help_heading = "Exploring")]
    #[arg(value_parser = choice::<StrategyName>(StrategyName::AUTOMATED))]
    #[schemars(with = "String", extend("enum" = StrategyName::AUTOMATED))]
    pub strategy: Option<StrategyName>,
    /// Weights by which the phones are split among strategies.
    #[arg(skip)]
    #[schemars(with = "BTreeMap<String, u32>")]
    pub strategies: BTreeMap<StrategyName, u32>,
    /// Turn off a part of the `swarm` strategy, to measure its effect; repeat it for more
    #[arg(long, value_name = "PART", help_heading = "Exploring", value_parser = choice::<SwarmPart>(SwarmPart::VARIANTS))]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub without: Vec<SwarmPart>,
    /// Whether the phones share one state graph [default: collaborative]
    #[arg(long, help_heading = "Exploring", value_parser = choice::<Mode>(Mode::VARIANTS))]
    #[schemars(with = "String", extend("enum" = Mode::VARIANTS))]
    pub mode: Option<Mode>,
    /// Stop after this long, such as 90s, 20m or 1h [default: 10m, unless --steps is given]
    #[arg(long, value_name = "D", help_heading = "Exploring")]
    #[arg(value_parser = humantime::parse_duration)]
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub duration: Option<Duration>,
    /// Stop each phone after this many steps; launching the app counts as five steps
    #[arg(long, value_name = "N", help_heading = "Exploring")]
    pub steps: Option<u64>,
    /// A fixed pause after each action [default: wait until the screen stops changing]
    #[arg(long, value_name = "D", help_heading = "Exploring", value_parser = pause)]
    #[serde(with = "humantime_serde")]
    #[schemars(with = "String")]
    pub throttle: Option<Duration>,
    /// The seed for all random choices [default: a new one, which is printed]
    #[arg(long, value_name = "K", help_heading = "Exploring")]
    pub seed: Option<u64>,
    /// Start from what earlier campaigns learned about the app, kept in this file, and update the
    /// file (`run` only)
    #[arg(long, value_name = "FILE", help_heading = "Exploring")]
    pub knowledge: Option<PathBuf>,
    /// Go straight to this screen, named by its activity or title, and explore from there; repeat
    /// it for more
    #[arg(long, value_name = "SCREEN", help_heading = "Exploring")]
    #[serde(skip)]
    pub focus: Vec<ActivityName>,
    /// Focus on the code and layouts that have changed since this older build; repeat it for split
    /// APKs
    #[arg(long, value_name = "OLD.apk", help_heading = "Exploring")]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub changed_since: Vec<PathBuf>,
    /// Play this file's motifs (short, common sequences of gestures) between the strategy's own
    /// actions [default: the built-in ones]
    #[arg(long, value_name = "FILE", help_heading = "Exploring")]
    pub motifs: Option<PathBuf>,
    /// The percentage of the strategy's choices that start a motif instead [default: 10 with
    /// --motifs, else 0]
    #[arg(long, value_name = "PERCENT", help_heading = "Exploring")]
    pub motif_rate: Option<u32>,

    /// Which model to use: default, mubot (only the network from the MUBot paper), a model file's
    /// VERSION, or VERSION:mubot [default: default]
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    #[schemars(with = "String")]
    pub model: Option<ModelName>,
    /// A model file to use instead of the built-in model (`run` only)
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    pub bundle: Option<PathBuf>,
    /// Make the `mubot` strategy always take the model's most likely action. This is for
    /// experiments, since it gets stuck in loops [default: false]
    #[arg(long, value_name = "BOOL", help_heading = "Model")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub likeliest: Option<bool>,

    /// The folder for the results [default: tapswarm-out]
    #[arg(long, value_name = "DIR", help_heading = "Results")]
    pub out: Option<PathBuf>,
    /// Keep screenshots of this many steps before each crash; 0 takes none [default: 8]
    #[arg(long, value_name = "N", help_heading = "Results")]
    pub screenshots: Option<usize>,
    /// The budget for replaying and shortening crashes: a percentage of --duration, or extra steps
    /// as a percentage of --steps; 0 turns it off [default: 25 of the duration, 100 of the steps]
    #[arg(long, value_name = "PERCENT", help_heading = "Results")]
    pub triage: Option<u32>,
    /// Rank crashes by real usage, from users' traces or a CSV table of visits for each activity
    #[arg(long, value_name = "PATH", help_heading = "Results")]
    pub hotspots: Option<PathBuf>,
    /// The build's name in the app's history, such as a commit [default: the app's version]
    #[arg(long, value_name = "LABEL", help_heading = "Results")]
    #[schemars(with = "String")]
    pub build: Option<BuildLabel>,
    /// Keep the app's history in this SQLite file (`run` only; a fleet keeps its own)
    #[arg(long, value_name = "PATH", help_heading = "Results")]
    pub history: Option<PathBuf>,
    /// Treat this as a branch build: compare with the app's history, but do not add to it [default:
    /// false]
    #[arg(long, value_name = "BOOL", help_heading = "Results")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub branch: Option<bool>,
    /// What to compare with: an earlier results folder or report.json, a history file, or the word
    /// `history` for the history that a fleet keeps
    #[arg(long, value_name = "PATH", help_heading = "Results")]
    pub baseline: Option<PathBuf>,
    /// Which crashes fail the campaign; without a baseline or a history, all are new [default: any]
    #[arg(long, value_name = "WHICH", help_heading = "Results")]
    pub fail_on: Option<FailOn>,
    /// Collect JaCoCo's execution data from an instrumented build [default: false]
    #[arg(long, value_name = "BOOL", help_heading = "Results")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub coverage: Option<bool>,

    /// The same as --duration, but in minutes
    #[arg(long, value_name = "N", help_heading = "As in Fastbot", conflicts_with = "duration")]
    #[serde(skip)]
    pub running_minutes: Option<u32>,
    /// Explore only the activities listed in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "As in Fastbot")]
    pub act_whitelist_file: Option<PathBuf>,
    /// Stay out of the activities listed in this file, one on each line
    #[arg(long, value_name = "FILE", help_heading = "As in Fastbot")]
    pub act_blacklist_file: Option<PathBuf>,

    /// Rules that guide the exploration: scripts such as a login, what to avoid, invariants and
    /// more.
    #[arg(skip)]
    pub steering: Steering,
    /// What the campaign must have done to pass.
    #[arg(skip)]
    pub gate: Gate,
    /// Findings that are still reported, but do not fail the campaign.
    #[arg(skip)]
    pub mute: Vec<MuteEntry>,
    /// Where each secret is kept. In a script or a link, `${name}` stands for the secret's value on
    /// every phone.
    #[arg(skip)]
    #[serde(deserialize_with = "secrets::table")]
    pub secrets: BTreeMap<String, Source>,
    /// A CSV table of test accounts, with a row for each phone. `${column}` stands for that
    /// column's value in the phone's row.
    #[arg(skip)]
    pub accounts: Option<Source>,

    /// Settings for running on a fleet. `tapswarm submit` also has flags for them, and `tapswarm
    /// run` ignores them.
    #[arg(skip)]
    pub fleet: FleetOptions,
    /// The campaign file that these came from.
    #[arg(skip)]
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

impl CampaignArgs {
    /// Takes `usual` if no file is named, and it exists.
    pub fn or_file(self, usual: &Path) -> Self {
        Self { file: self.file.or_else(|| usual.exists().then(|| usual.to_owned())), ..self }
    }

    pub fn load(mut self) -> Result<CampaignOptions, ConfigError> {
        let minutes = self.flags.running_minutes.map(|minutes| Duration::from_mins(minutes.into()));
        self.flags.duration = self.flags.duration.or(minutes);
        let Some(path) = self.file else { return Ok(self.flags) };
        Ok(self.flags.over(CampaignOptions::read(&path)?))
    }
}

impl CampaignOptions {
    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let mut file: Self = text_file::read_toml(path)?;
        let clashes = [
            (file.strategy.is_some() && !file.strategies.is_empty(), "`strategy` or `strategies`"),
            (file.sim.is_some() && !file.serial.is_empty(), "`sim` or `serial`"),
            (file.sim.is_some() && !file.apk.is_empty(), "`sim` or `apk`"),
            (file.sim.is_some() && file.uses_jvm(), "`sim` or `jvm`"),
        ];
        if let Some((_, keys)) = clashes.iter().find(|(does_clash, _)| *does_clash) {
            return Err(ConfigError::invalid(format!("{}: set {keys}, not both", path.display())));
        }
        if file
            .strategy
            .iter()
            .chain(file.strategies.keys())
            .any(|strategy| *strategy == StrategyName::People)
        {
            return Err(ConfigError::invalid(format!(
                "{}: `people` cannot be chosen as a strategy; to record testers, use `tapswarm \
                 portal open`",
                path.display()
            )));
        }
        file.anchor_paths(path.parent().unwrap_or(Path::new("")));
        Ok(Self { file: Some(path.to_owned()), ..file })
    }

    pub fn uses_jvm(&self) -> bool {
        self.jvm == Some(true)
    }

    pub fn out(&self) -> &Path {
        self.out.as_deref().unwrap_or(Path::new(DEFAULT_RESULTS_FOLDER))
    }

    pub fn read_report_inputs(&self) -> Result<ReportInputs, ConfigError> {
        let Gate { min_baseline_percent, min_phones_percent, min_budget_percent, .. } = self.gate;
        if min_baseline_percent.max(min_phones_percent).max(min_budget_percent) > 100 {
            return Err(ConfigError::invalid("a percentage in [gate] must be at most 100"));
        }
        let mute = |(number, entry): (usize, &MuteEntry)| {
            entry
                .at(SystemTime::now())
                .map_err(|flaw| ConfigError::invalid(format!("mute {number}: {flaw}")))
                .transpose()
        };
        let gate = GateFile {
            gate: self.gate.clone(),
            has_history_as_baseline: self.fail_on == Some(FailOn::New)
                && (self.history.is_some() || self.is_baseline_a_history()),
            mutes: (1..).zip(&self.mute).filter_map(mute).collect::<Result<_, _>>()?,
        };
        let inputs = ReportFlags {
            hotspots: self.hotspots.clone(),
            baseline: self.baseline.clone().filter(|_| !self.is_baseline_a_history()),
            fail_on: self.fail_on,
        }
        .read()?;
        Ok(inputs.with_gate(gate))
    }

    /// Testers take the strategy's place.
    pub fn for_people(self, usual_duration: Duration) -> Self {
        let (strategy, duration) =
            (Some(StrategyName::People), self.duration.or(Some(usual_duration)));
        Self { strategy, strategies: BTreeMap::new(), steps: None, duration, ..self }
    }

    /// A file's paths start at its own folder, so it works from anywhere.
    fn anchor_paths(&mut self, folder: &Path) {
        self.secrets
            .values_mut()
            .chain(&mut self.accounts)
            .for_each(|source| source.anchor(folder));
        let Self { apk, sim, knowledge, bundle, out, hotspots, baseline, motifs, mapping, .. } =
            self;
        let (allowed, avoided) = (&mut self.act_whitelist_file, &mut self.act_blacklist_file);
        for path in [sim, knowledge, bundle, out, hotspots, motifs, mapping, allowed, avoided]
            .into_iter()
            .flatten()
            .chain(
                baseline
                    .as_mut()
                    .filter(|path| *path != Path::new(THE_HISTORY) || folder.join(path).exists()),
            )
            .chain(&mut self.history)
            .chain(&mut self.changed_since)
            .chain(apk)
        {
            *path = folder.join(&path);
        }
    }

    /// A flag also replaces the file's other ways of saying the same thing.
    fn over(self, file: Self) -> Self {
        let names_app = !self.apk.is_empty() || self.package.is_some();
        let names_real_things = !self.apk.is_empty() || !self.serial.is_empty() || self.uses_jvm();
        let names_serials = self.sim.is_some() || !self.serial.is_empty() || self.uses_jvm();
        Self {
            apk: if names_app || self.sim.is_some() { self.apk } else { file.apk },
            package: if names_app { self.package } else { file.package },
            clear_data: self.clear_data.or(file.clear_data),
            grant_permissions: self.grant_permissions.or(file.grant_permissions),
            serial: if names_serials { self.serial } else { file.serial },
            jvm: self.jvm.or(file.jvm.filter(|_| !names_serials)),
            sim: self.sim.or(file.sim.filter(|_| !names_real_things)),
            phones: self.phones.or(file.phones),
            driver: self.driver.or(file.driver),
            strategies: if self.strategy.is_some() { self.strategies } else { file.strategies },
            strategy: self.strategy.or(file.strategy),
            without: if self.without.is_empty() { file.without } else { self.without },
            mode: self.mode.or(file.mode),
            duration: self.duration.or(file.duration),
            steps: self.steps.or(file.steps),
            throttle: self.throttle.or(file.throttle),
            seed: self.seed.or(file.seed),
            knowledge: self.knowledge.or(file.knowledge),
            focus: self.focus,
            changed_since: if self.changed_since.is_empty() {
                file.changed_since
            } else {
                self.changed_since
            },
            build: self.build.or(file.build),
            history: self.history.or(file.history),
            branch: self.branch.or(file.branch),
            model: self.model.or(file.model),
            bundle: self.bundle.or(file.bundle),
            likeliest: self.likeliest.or(file.likeliest),
            out: self.out.or(file.out),
            screenshots: self.screenshots.or(file.screenshots),
            triage: self.triage.or(file.triage),
            hotspots: self.hotspots.or(file.hotspots),
            baseline: self.baseline.or(file.baseline),
            motifs: self.motifs.or(file.motifs),
            motif_rate: self.motif_rate.or(file.motif_rate),
            mapping: self.mapping.or(file.mapping),
            fail_on: self.fail_on.or(file.fail_on),
            coverage: self.coverage.or(file.coverage),
            act_whitelist_file: self.act_whitelist_file.or(file.act_whitelist_file),
            act_blacklist_file: self.act_blacklist_file.or(file.act_blacklist_file),
            ..file
        }
    }
}
