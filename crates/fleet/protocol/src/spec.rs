//! A campaign as it is submitted.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_core::{
    Exploration, LAUNCH_COST, MAX_MOTIFS, Package, PhoneInfo, Serial, StrategyName,
};

use crate::origin::MAX_REPLAY_FLAG_BYTES;
use crate::{Digest, Keyring, Name, Origin};

pub const MAX_PHONES: u32 = 10_000;
const MAX_PRIORITY: u32 = 100;
const DEFAULT_PRIORITY: u32 = 50;
const DEFAULT_QUEUE_TIMEOUT: Duration = Duration::from_secs(30 * 60);
pub const MAX_APKS: usize = 128;
const MAX_STRATEGIES: usize = 16;
const MAX_SCREENSHOTS: usize = 100;
const MAX_SELECTOR_VALUES: usize = MAX_PHONES as usize;
pub const MAX_SECRET_KIB: usize = 1024;
const MAX_THROTTLE: Duration = Duration::from_secs(60);
const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CampaignSpec {
    pub package: Package,
    /// The base APK and its splits; empty when the app is already on the phones.
    pub apks: Vec<Digest>,
    pub exploration: Exploration,
    pub strategies: Vec<StrategyShare>,
    /// The campaign waits until it can start with this many, and is never preempted below it.
    pub min_phones: u32,
    pub max_phones: u32,
    pub selector: PhoneFilter,
    pub team: Name,
    /// Higher goes first.
    pub priority: u32,
    /// How long the campaign waits for phones, at its start or after losing them all.
    #[serde(with = "humantime_serde")]
    pub queue_timeout: Duration,
    /// The steering file, which also has a baseline's replays and the wish for coverage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kit: Option<Digest>,
    /// A steering file with the replays that the app's history wants checked. A coordinator sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rechecks: Option<Digest>,
    #[serde(default, skip_serializing_if = "Origin::is_empty")]
    pub origin: Origin,
    /// An R8 or ProGuard mapping file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mapping: Option<Digest>,
    /// A coordinator keeps these only until the campaign is finished, and tells them to no client.
    #[serde(default, skip_serializing_if = "Keyring::is_empty")]
    pub keyring: Keyring,
}

/// Phones are split among strategies in proportion to their weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StrategyShare {
    pub strategy: StrategyName,
    pub weight: u32,
}

/// A phone needs every label, and any one value of each other list that is not empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhoneFilter {
    pub serials: BTreeSet<Serial>,
    pub models: BTreeSet<String>,
    pub abis: BTreeSet<String>,
    pub labels: BTreeSet<Name>,
    pub min_api: Option<u32>,
    pub max_api: Option<u32>,
    pub simulated_only: bool,
    /// JVM phones take the campaigns that ask for them, and no others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub jvm: bool,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct SpecError(String);

impl CampaignSpec {
    /// The default strategy on any one phone that already has the app.
    pub fn new(package: Package, exploration: Exploration) -> Self {
        Self {
            package,
            apks: Vec::new(),
            exploration,
            strategies: vec![StrategyShare { strategy: StrategyName::default(), weight: 1 }],
            min_phones: 1,
            max_phones: 1,
            selector: PhoneFilter::default(),
            team: Name::default(),
            priority: DEFAULT_PRIORITY,
            queue_timeout: DEFAULT_QUEUE_TIMEOUT,
            kit: None,
            rechecks: None,
            origin: Origin::default(),
            mapping: None,
            keyring: Keyring::default(),
        }
    }

    /// All that must be uploaded.
    pub fn files(&self) -> Vec<Digest> {
        self.apks
            .iter()
            .chain(&self.kit)
            .chain(&self.rechecks)
            .chain(&self.mapping)
            .cloned()
            .collect()
    }

    pub fn without_secrets(&self) -> Self {
        Self {
            package: self.package.clone(),
            apks: self.apks.clone(),
            exploration: self.exploration.clone(),
            strategies: self.strategies.clone(),
            selector: self.selector.clone(),
            team: self.team.clone(),
            kit: self.kit.clone(),
            rechecks: self.rechecks.clone(),
            origin: self.origin.clone(),
            mapping: self.mapping.clone(),
            keyring: Keyring::default(),
            ..*self
        }
    }

    /// A job that is run again can have other paths and secrets, and finds a longer history.
    pub fn is_same_work_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|spec| Self {
            rechecks: None,
            origin: Origin { replay_flags: Vec::new(), ..spec.origin.clone() },
            ..spec.without_secrets()
        });
        own == other
    }

    pub fn validate(&self) -> Result<(), SpecError> {
        let require = |holds: bool, rule: String| if holds { Ok(()) } else { Err(SpecError(rule)) };
        let Exploration { budget, throttle, screenshots, .. } = self.exploration;
        let PhoneFilter { serials, models, abis, labels, min_api, max_api, .. } = &self.selector;
        require(
            budget.duration.is_some() || budget.steps.is_some(),
            "give a duration or a number of steps".into(),
        )?;
        require(
            budget.steps.is_none_or(|steps| steps > LAUNCH_COST),
            format!(
                "steps must be more than {LAUNCH_COST}, since the app's first launch counts as \
                 that many"
            ),
        )?;
        require(
            budget.duration.is_none_or(|duration| !duration.is_zero() && duration <= MAX_TIME),
            "duration must be more than 0 and at most 365 days".into(),
        )?;
        require(self.queue_timeout <= MAX_TIME, "queue_timeout must be at most 365 days".into())?;
        require(
            throttle <= MAX_THROTTLE,
            format!("throttle must be at most {}s", MAX_THROTTLE.as_secs()),
        )?;
        require(
            screenshots <= MAX_SCREENSHOTS,
            format!("screenshots must be at most {MAX_SCREENSHOTS}"),
        )?;
        let most_triage = if self.exploration.budget.duration.is_some() { 100 } else { 1000 };
        require(
            self.exploration.triage.is_none_or(|percent| percent <= most_triage),
            "triage must be a percentage of at most 100, or at most 1000 if the campaign has \
             steps and no duration"
                .into(),
        )?;
        require(
            self.exploration.motif_rate.is_none_or(|percent| percent <= 100),
            "motif_rate must be a percentage of at most 100".into(),
        )?;
        require(
            self.exploration.motifs.len() <= MAX_MOTIFS,
            format!("give at most {MAX_MOTIFS} motifs"),
        )?;
        require(
            (1..=MAX_PHONES).contains(&self.max_phones),
            format!("phones must be between 1 and {MAX_PHONES}"),
        )?;
        require(
            (1..=self.max_phones).contains(&self.min_phones),
            format!("min_phones must be between 1 and phones, which is {}", self.max_phones),
        )?;
        let accounts = self.keyring.accounts.len();
        require(
            accounts == 0 || accounts >= self.max_phones as usize,
            format!(
                "{} phones need an account each, but the table of accounts has {accounts}",
                self.max_phones
            ),
        )?;
        require(
            self.keyring.size() <= MAX_SECRET_KIB << 10,
            format!("secrets and accounts can take at most {MAX_SECRET_KIB} KiB"),
        )?;
        require(
            self.origin.replay_flags.iter().map(|flag| flag.len() + 1).sum::<usize>()
                <= MAX_REPLAY_FLAG_BYTES,
            format!("the app's paths can take at most {} KiB", MAX_REPLAY_FLAG_BYTES >> 10),
        )?;
        require(
            self.priority <= MAX_PRIORITY,
            format!("priority must be between 0 and {MAX_PRIORITY}"),
        )?;
        require(self.apks.len() <= MAX_APKS, format!("an app can have at most {MAX_APKS} APKs"))?;
        require(
            (1..=MAX_STRATEGIES).contains(&self.strategies.len())
                && self.strategies.iter().all(|share| share.weight > 0),
            format!("give 1 to {MAX_STRATEGIES} strategies, each with a weight of 1 or more"),
        )?;
        require(
            serials.len() + models.len() + abis.len() + labels.len() <= MAX_SELECTOR_VALUES,
            format!("give at most {MAX_SELECTOR_VALUES} serials, device names, ABIs and labels"),
        )?;
        require(
            !(self.selector.jvm && self.selector.simulated_only),
            "a campaign runs on JVM phones or on simulated ones, not on both".into(),
        )?;
        require(
            min_api.unwrap_or(0) <= max_api.unwrap_or(u32::MAX),
            "min_api must not be above max_api".into(),
        )
    }

    /// The first requirement that the phone does not meet, in words that follow "phones".
    pub fn mismatch(
        &self,
        phone: &PhoneInfo,
        host_labels: &BTreeSet<Name>,
    ) -> Option<&'static str> {
        let PhoneFilter { serials, models, abis, labels, min_api, max_api, simulated_only, jvm } =
            &self.selector;
        let checks = [
            (!jvm || phone.is_jvm, "not JVM phones"),
            (*jvm || !phone.is_jvm, "JVM phones, which take only campaigns submitted with --jvm"),
            (serials.is_empty() || serials.contains(&phone.serial), "with another serial"),
            (
                models.is_empty()
                    || models.iter().any(|model| model.eq_ignore_ascii_case(&phone.model)),
                "with another device name",
            ),
            (min_api.is_none_or(|least| phone.api_level >= least), "with too low an API level"),
            (max_api.is_none_or(|most| phone.api_level <= most), "with too high an API level"),
            (abis.is_empty() || phone.abis.iter().any(|abi| abis.contains(abi)), "with other ABIs"),
            (labels.is_subset(host_labels), "without the labels"),
            (!simulated_only || phone.simulated_app.is_some(), "not simulated"),
            (
                phone.simulated_app.as_ref().is_none_or(|app| *app == self.package),
                "simulating another app",
            ),
        ];
        checks.into_iter().find_map(|(holds, otherwise)| (!holds).then_some(otherwise))
    }
}
