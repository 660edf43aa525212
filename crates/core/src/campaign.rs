//! How a campaign explores: the settings that every phone in it shares.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr, VariantNames};

use crate::{ModelName, Motif};

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("{given:?} is unknown; choose one of: {}", known.join(", "))]
pub struct UnknownNameError {
    given: String,
    known: &'static [&'static str],
}

impl UnknownNameError {
    fn among<T: VariantNames>(given: &str) -> Self {
        Self { given: given.to_owned(), known: T::VARIANTS }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames, EnumIter, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = UnknownNameError, parse_err_fn = UnknownNameError::among::<Self>)]
pub enum StrategyName {
    #[default]
    Swarm,
    Fastbot,
    Monkey,
    Mubot,
    Sapienz,
    /// Testers act, through the portal or on a phone in the hand.
    People,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[strum(parse_err_ty = UnknownNameError, parse_err_fn = UnknownNameError::among::<Self>)]
pub enum Mode {
    /// All phones explore one graph.
    #[default]
    Collaborative,
    /// Each phone has a graph of its own.
    Independent,
}

/// How a phone behind adb is read and touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[strum(parse_err_ty = UnknownNameError, parse_err_fn = UnknownNameError::among::<Self>)]
pub enum DriverChoice {
    /// The agent, and shell commands wherever it cannot start.
    #[default]
    Auto,
    /// The uiautomator2 agent or nothing.
    Agent,
    Shell,
}

/// What `swarm` can be made to do without, to measure what it is worth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[strum(parse_err_ty = UnknownNameError, parse_err_fn = UnknownNameError::among::<Self>)]
pub enum SwarmPart {
    #[default]
    Model,
    Travel,
    Claims,
    Learning,
    Texts,
    Forms,
    Retries,
    Coverage,
    Lifecycle,
    BadInput,
    CleanStarts,
    MenuKey,
    Haste,
    Links,
    Wandering,
}

/// When exploring stops: at whichever limit comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    #[serde(default, with = "humantime_serde")]
    pub duration: Option<Duration>,
    /// For each phone.
    pub steps: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exploration {
    pub mode: Mode,
    pub budget: Budget,
    /// The pause after each action, in which the app settles.
    #[serde(with = "humantime_serde")]
    pub throttle: Duration,
    /// Nobody gave a throttle, so a phone that can tell goes on as soon as its screen is still.
    #[serde(default, skip_serializing_if = "is_default")]
    pub waits_for_stillness: bool,
    pub seed: u64,
    pub driver: DriverChoice,
    /// Whether the app's data is cleared before exploring starts.
    pub clear_data: bool,
    /// Whether the app's runtime permissions are granted before exploring starts.
    pub grant_permissions: bool,
    /// How many of the last steps keep a screenshot for a crash's evidence; 0 takes none.
    pub screenshots: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: ModelName,
    /// `mubot` takes the model's likeliest action, and not one drawn from its mixture.
    #[serde(default, skip_serializing_if = "is_default")]
    pub likeliest: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub without: BTreeSet<SwarmPart>,
    /// The most that triage may take, in percent: of the duration, and of the steps on top of them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub triage: Option<u32>,
    /// Empty for the built-in ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motifs: Vec<Motif>,
    /// The percentage of decisions, or of `sapienz`'s genes, that start a motif.
    #[serde(default, skip_serializing_if = "is_default")]
    pub motif_rate: Option<u32>,
}

/// A setting that is left out while it has its default can be read by earlier releases.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Exploration {
    /// The built-in motifs are off unless asked for, since no strategy is measured to gain by them.
    pub fn motif_share(&self) -> f64 {
        f64::from(self.motif_rate.unwrap_or(if self.motifs.is_empty() { 0 } else { 10 })) / 100.0
    }

    /// What each phone may spend on triage. Time for it is taken from exploring, and steps are not,
    /// so their defaults differ.
    pub fn triage_budget(&self) -> Budget {
        let Budget { duration, steps } = self.budget;
        Budget {
            duration: duration.map(|all| all * self.triage.unwrap_or(25) / 100),
            steps: steps.map(|all| all.saturating_mul(self.triage.unwrap_or(100).into()) / 100),
        }
    }
}

impl StrategyName {
    /// Those that a campaign can ask for by itself: all but `people`.
    pub const AUTOMATED: &[&str] = Self::VARIANTS.split_at(Self::VARIANTS.len() - 1).0;
}

impl Default for Exploration {
    /// Without a budget, which has no default.
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            budget: Budget::default(),
            // MUBot's pace, at the slow end of what Fastbot's handbook advises.
            throttle: Duration::from_millis(800),
            waits_for_stillness: false,
            seed: 0,
            driver: DriverChoice::default(),
            clear_data: false,
            grant_permissions: true,
            screenshots: 8,
            model: ModelName::default(),
            likeliest: false,
            without: BTreeSet::new(),
            triage: None,
            motifs: Vec::new(),
            motif_rate: None,
        }
    }
}
