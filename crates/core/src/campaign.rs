//! How a campaign explores: the settings that every phone in it shares.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{ModelName, Motif};

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("unknown {what} {given:?}; choose one of: {}", known.join(", "))]
pub struct UnknownNameError {
    pub(crate) what: &'static str,
    pub(crate) given: String,
    pub(crate) known: &'static [&'static str],
}

macro_rules! named_choice {
    ($(#[$meta:meta])* $name:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            pub const NAMES: &'static [&'static str] = &[$($text),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl FromStr for $name {
            type Err = UnknownNameError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(UnknownNameError { what: $what, given: text.to_owned(), known: Self::NAMES }),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

pub(crate) use named_choice;

named_choice! {
    StrategyName, "strategy" {
        #[default]
        Swarm = "swarm",
        Fastbot = "fastbot",
        Monkey = "monkey",
        Mubot = "mubot",
        Sapienz = "sapienz",
        /// Testers act, through the portal or on a phone in the hand.
        People = "people",
    }
}

named_choice! {
    Mode, "mode" {
        /// All phones explore one graph.
        #[default]
        Collaborative = "collaborative",
        /// Each phone has a graph of its own.
        Independent = "independent",
    }
}

named_choice! {
    /// How a phone behind adb is read and touched.
    DriverChoice, "driver" {
        /// The agent, and shell commands wherever it cannot start.
        #[default]
        Auto = "auto",
        /// The uiautomator2 agent or nothing.
        Agent = "agent",
        Shell = "shell",
    }
}

named_choice! {
    /// What `swarm` can be made to do without, to measure what it is worth.
    SwarmPart, "part" {
        #[default]
        Model = "model",
        Travel = "travel",
        Claims = "claims",
        Learning = "learning",
        Texts = "texts",
        Forms = "forms",
        Retries = "retries",
    }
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
    pub const AUTOMATED: &[&str] = Self::NAMES.split_at(Self::NAMES.len() - 1).0;

    pub fn uses_model(self) -> bool {
        matches!(self, Self::Swarm | Self::Mubot)
    }
}

impl Default for Exploration {
    /// Without a budget, which has no default.
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            budget: Budget::default(),
            // MUBot's pace, at the slow end of what Fastbot's handbook advises.
            throttle: Duration::from_millis(800),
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
