//! What a phone says about itself.

use std::collections::BTreeMap;

use tapswarm_simulator::log::FINGERPRINT;

use super::{Device, NOUGAT};
use crate::Fault;

pub(crate) const ABIS: [&str; 3] = ["arm64-v8a", "armeabi-v7a", "armeabi"];
pub(crate) const DENSITY: i32 = 480;
pub(crate) const KEYBOARD: &str = "com.android.inputmethod.latin/.LatinIME";
const PRODUCT: &str = "simulator";
const MODEL: &str = "tapswarm simulator";
/// From API level 21 on.
const RELEASES: [&str; 16] = [
    "5.0", "5.1", "6.0", "7.0", "7.1", "8.0.0", "8.1.0", "9", "10", "11", "12", "12", "13", "14",
    "15", "16",
];

impl Device {
    pub fn properties(&self) -> BTreeMap<&'static str, String> {
        let release = RELEASES.get(self.api_level() as usize - 21).copied().unwrap_or_default();
        let properties = [
            (
                "gsm.sim.state",
                if self.faults.holds(Fault::SimCard) { "LOADED,ABSENT" } else { "ABSENT" },
            ),
            ("init.svc.bootanim", "stopped"),
            ("persist.sys.timezone", "UTC"),
            ("ro.build.fingerprint", FINGERPRINT),
            ("ro.build.type", "user"),
            ("ro.build.version.codename", "REL"),
            ("ro.build.version.release", release),
            ("ro.build.version.sdk", &self.api_level().to_string()),
            ("ro.debuggable", "0"),
            ("ro.product.brand", "tapswarm"),
            ("ro.product.cpu.abi", ABIS[0]),
            ("ro.product.cpu.abilist", &ABIS.join(",")),
            ("ro.product.device", PRODUCT),
            ("ro.product.locale", "en-US"),
            ("ro.product.manufacturer", "tapswarm"),
            ("ro.product.model", MODEL),
            ("ro.product.name", PRODUCT),
            ("ro.serialno", &format!("SIM{:04}", self.index + 1)),
            ("ro.sf.lcd_density", &DENSITY.to_string()),
            ("ro.tapswarm.simulated_app", self.app()),
            ("sys.boot_completed", "1"),
        ];
        properties.map(|(name, value)| (name, value.to_owned())).into()
    }

    /// What adbd greets a host with.
    pub fn banner(&self) -> String {
        let features = if self.api_level() >= NOUGAT { "features=shell_v2,cmd" } else { "" };
        format!(
            "device::ro.product.name={PRODUCT};ro.product.model={MODEL};\
             ro.product.device={PRODUCT};{features}"
        )
    }
}
