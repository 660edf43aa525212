//! Changes to a phone's settings. The way back is noted on the phone before each is made, so that
//! whoever opens the phone next can undo what a killed process left.

use std::collections::BTreeSet;

use tapswarm_phone::PhoneError;

use crate::adb::{Device, QUICK, Script};

/// Lines of a setting's name and its earlier value.
const NOTES: &str = "/data/local/tmp/tapswarm-undo";
const AUTO_ROTATE: &str = "accelerometer_rotation";
const ROTATION: &str = "user_rotation";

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
    let notes =
        device.run("looking for changed settings", &Script::new("cat", &[&NOTES]), QUICK).await?;
    let text = notes.text();
    let earlier = |name: &'static str| {
        let value = text.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        value.map(|value| (name, value))
    };
    let settings: Vec<_> = [ROTATION, AUTO_ROTATE].into_iter().filter_map(earlier).collect();
    for &(name, value) in &settings {
        set(device, name, value).await?;
    }
    if !settings.is_empty() {
        device.run("dropping the notes", &Script::new("rm", &[&NOTES]), QUICK).await?;
    }
    Ok(())
}

async fn set(device: &Device, name: &str, value: u8) -> Result<(), PhoneError> {
    let script = Script::new("settings put system", &[&name, &value]);
    device.run("changing a setting", &script, QUICK).await.map(drop)
}
