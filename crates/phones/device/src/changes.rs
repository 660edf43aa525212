//! Changes to a phone's settings. The way back is noted on the phone before each is made, so that
//! whoever opens the phone next can undo what a killed process left.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_phone::PhoneError;

use crate::adb::{Device, QUICK, ShellCommand};

/// Lines of a setting's name and its earlier value.
const NOTES: &str = "/data/local/tmp/tapswarm-undo";
const AUTO_ROTATE: &str = "accelerometer_rotation";
const ANIMATOR_SCALE: &str = "animator_duration_scale";
const ROTATION: &str = "user_rotation";
/// Each radio's name for `svc`, and the global setting that tells whether it is on.
const RADIOS: [(&str, &str); 2] = [("wifi", "wifi_on"), ("data", "mobile_data")];

#[derive(Default)]
pub(crate) struct SettingChanges {
    noted: BTreeSet<&'static str>,
}

impl SettingChanges {
    pub async fn rotate(&mut self, device: &Device, turns: u8) -> Result<(), PhoneError> {
        for (name, value) in [(AUTO_ROTATE, 0), (ROTATION, turns % 4)] {
            self.note(device, "system", name).await?;
            set(device, "system", name, value.into()).await?;
        }
        Ok(())
    }

    pub async fn set_network(&mut self, device: &Device, is_on: bool) -> Result<(), PhoneError> {
        if !is_on && device.serial().is_networked() {
            return Err(PhoneError::failed("the network stays on, since adb is using it"));
        }
        for (_, setting) in RADIOS {
            self.note(device, "global", setting).await?;
        }
        switch_radios(device, &read_notes(device).await?, if is_on { "enable" } else { "disable" })
            .await
    }

    async fn note(
        &mut self,
        device: &Device,
        table: &str,
        name: &'static str,
    ) -> Result<(), PhoneError> {
        if !self.noted.contains(name) {
            let read = ShellCommand::new("settings get", &[&table, &name]);
            let text = device.run("reading a setting", &read, QUICK).await?.text().into_owned();
            // A setting that was never made reads as `null`.
            let usual = if name == ANIMATOR_SCALE { 1.0 } else { 0.0 };
            let earlier: f32 = text.trim().parse().unwrap_or(usual);
            let script =
                ShellCommand::new("echo >>/data/local/tmp/tapswarm-undo", &[&name, &earlier]);
            device.run("saving a setting's original value", &script, QUICK).await?;
            self.noted.insert(name);
        }
        Ok(())
    }

    /// Spinners and other endless animators are what most often keeps a screen from being still.
    pub async fn stop_animations(&mut self, device: &Device) -> Result<(), PhoneError> {
        self.note(device, "global", ANIMATOR_SCALE).await?;
        set(device, "global", ANIMATOR_SCALE, 0.0).await
    }
}

pub(crate) async fn undo(device: &Device) -> Result<(), PhoneError> {
    let notes = read_notes(device).await?;
    for (table, name) in [("system", ROTATION), ("system", AUTO_ROTATE), ("global", ANIMATOR_SCALE)]
    {
        if let Some(&value) = notes.get(name) {
            set(device, table, name, value).await?;
        }
    }
    switch_radios(device, &notes, "enable").await?;
    if !notes.is_empty() {
        device
            .run("deleting the saved settings", &ShellCommand::new("rm", &[&NOTES]), QUICK)
            .await?;
    }
    Ok(())
}

/// Of two notes on one setting, the first holds the user's own value.
async fn read_notes(device: &Device) -> Result<BTreeMap<String, f32>, PhoneError> {
    let notes = device
        .run("looking for changed settings", &ShellCommand::new("cat", &[&NOTES]), QUICK)
        .await?;
    let note = |line: &str| {
        let (name, value) = line.trim().split_once(' ')?;
        Some((name.to_owned(), value.parse().ok()?))
    };
    Ok(notes.text().lines().rev().filter_map(note).collect())
}

/// Only those that were known to be on, so that none is left off by mistake.
async fn switch_radios(
    device: &Device,
    notes: &BTreeMap<String, f32>,
    verb: &str,
) -> Result<(), PhoneError> {
    for (radio, setting) in RADIOS {
        // 2 is Wi-Fi that was turned on in airplane mode, and 3 is Wi-Fi that the mode turned off.
        if let Some(1.0 | 2.0) = notes.get(setting) {
            device
                .run("switching a radio", &ShellCommand::new("svc", &[&radio, &verb]), QUICK)
                .await?;
        }
    }
    Ok(())
}

async fn set(device: &Device, table: &str, name: &str, value: f32) -> Result<(), PhoneError> {
    let script = ShellCommand::new("settings put", &[&table, &name, &value]);
    device.run("changing a setting", &script, QUICK).await.map(drop)
}
