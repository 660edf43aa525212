//! Facts about a phone that outlive the connection to it.

use serde::{Deserialize, Serialize};

use crate::{Package, Serial, Size};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhoneInfo {
    pub serial: Serial,
    pub model: String,
    pub api_level: u32,
    /// Most preferred first.
    pub abis: Vec<String>,
    /// In the natural orientation.
    pub display: Size,
    /// Set on a simulated phone: the one app that it can run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulated_app: Option<Package>,
    /// It runs an app's code on Android's framework in a JVM, and is no device.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_jvm: bool,
}

impl PhoneInfo {
    /// A device may hold a login that was made by hand, so its user must allow this. A JVM phone
    /// holds only what tapswarm has made.
    pub fn may_clear_data(&self, is_allowed: bool) -> bool {
        is_allowed || self.is_jvm
    }

    /// The same for phones of one model and API level.
    pub fn kind(&self) -> PhoneKind {
        PhoneKind { model: self.model.clone(), api_level: self.api_level }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PhoneKind {
    pub model: String,
    pub api_level: u32,
}

/// How much an app model holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SimulatorTotals {
    pub screens: usize,
    pub crashes: usize,
}

/// Screens seen and crashes triggered, by their names in the app model, as a simulated phone
/// counts them itself. No strategy sees this.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SimulatorScore {
    pub screens: Vec<String>,
    pub crashes: Vec<String>,
}

impl SimulatorScore {
    pub fn is_empty(&self) -> bool {
        self.screens.is_empty() && self.crashes.is_empty()
    }
}
