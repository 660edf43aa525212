//! Changes to a phone's settings. The way back is noted on the phone before each is made, so that
//! whoever opens the phone next can undo what a killed process left.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_phone::PhoneError;

use crate::adb::{Device, QUICK, Script};

/// Lines of a setting's name and its earlier value.
const NOTES: &str = "/data/local/tmp/tapswarm-undo";
const AUTO_ROTATE: &str = "accelerometer_rotation";
const ROTATION: &str = "user_rotation";
/// Each radio's name for `svc`, and the global setting that tells whether it is on.
const RADIOS: [(&str, &str); 2] = [("wifi", "wifi_on"), ("data", "mobile_data")];

#[derive(Default)]
pub(crate) struct Changes {
    noted: BTreeSet<&'static str>,
}

impl Changes {
    pub async fn rotate(&mut self, device: &Device, turns: u8) -> Result<(), PhoneError> {
        for (name, value) in [(AUTO_ROTATE, 0), (ROTATION, turns % 4)] {
            self.note(device, name, Script::new("settings get system", &[&name])).await?;
            set(device, name, value).await?;
        }
        Ok(())
    }

    pub async fn set_network(&mut self, device: &Device, is_on: bool) -> Result<(), PhoneError> {
        if !is_on && device.serial().is_networked() {
            return Err(PhoneError::Failed(
                "the network stays on, since adb is using it".to_owned(),
            ));
        }
        for (_, setting) in RADIOS {
            self.note(device, setting, Script::new("settings get global", &[&setting])).await?;
        }
        switch_radios(device, &read_notes(device).await?, if is_on { "enable" } else { "disable" })
            .await
    }

    async fn note(
        &mut self,
        device: &Device,
        name: &'static str,
        read: Script,
    ) -> Result<(), PhoneError> {
        if !self.noted.contains(name) {
            // A setting that was never made reads as `null`, and acts as 0.
            let text = device.run("reading a setting", &read, QUICK).await?.text().into_owned();
            let earlier: u8 = text.trim().parse().unwrap_or(0);
            let script = Script::new("echo >>/data/local/tmp/tapswarm-undo", &[&name, &earlier]);
            device.run("noting a setting", &script, QUICK).await?;
            self.noted.insert(name);
        }
        Ok(())
    }

    pub async fn undo(&mut self, device: &Device) -> Result<(), PhoneError> {
        if !self.noted.is_empty() {
            undo(device).await?;
            self.noted.clear();
        }
        Ok(())
    }
}

pub(crate) async fn undo(device: &Device) -> Result<(), PhoneError> {
    let notes = read_notes(device).await?;
    for name in [ROTATION, AUTO_ROTATE] {
        if let Some(&value) = notes.get(name) {
            set(device, name, value).await?;
        }
    }
    switch_radios(device, &notes, "enable").await?;
    if !notes.is_empty() {
        device.run("dropping the notes", &Script::new("rm", &[&NOTES]), QUICK).await?;
    }
    Ok(())
}

/// Of two notes on one setting, the first holds the user's own value.
async fn read_notes(device: &Device) -> Result<BTreeMap<String, u8>, PhoneError> {
    let notes =
        device.run("looking for changed settings", &Script::new("cat", &[&NOTES]), QUICK).await?;
    let note = |line: &str| {
        let (name, value) = line.trim().split_once(' ')?;
        Some((name.to_owned(), value.parse().ok()?))
    };
    Ok(notes.text().lines().rev().filter_map(note).collect())
}

/// Only those that were known to be on, so that none is left off by mistake.
async fn switch_radios(
    device: &Device,
    notes: &BTreeMap<String, u8>,
    verb: &str,
) -> Result<(), PhoneError> {
    for (radio, setting) in RADIOS {
        // 2 is Wi-Fi that was turned on in airplane mode, and 3 is Wi-Fi that the mode turned off.
        if let Some(1 | 2) = notes.get(setting) {
            device.run("switching a radio", &Script::new("svc", &[&radio, &verb]), QUICK).await?;
        }
    }
    Ok(())
}

async fn set(device: &Device, name: &str, value: u8) -> Result<(), PhoneError> {
    let script = Script::new("settings put system", &[&name, &value]);
    device.run("changing a setting", &script, QUICK).await.map(drop)
}
