//! The driver that needs nothing on the phone: `uiautomator dump`, `input` and `screencap`.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::Point;
use tapswarm_core::trace::IncidentKind;
use tapswarm_phone::{ImageFormat, PhoneError, Screenshot};

use super::seam::{
    Driver, DriverError, Input, LONG_TAP_MS, automation_is_held, injection_refusal, swipe_ms,
};
use super::typing;
use crate::adb::{Device, Output, QUICK, ShellCommand};
use crate::changes::SettingChanges;
use crate::incidents::Incidents;

const DUMP_FILE: &str = "/data/local/tmp/tapswarm-dump.xml";
/// The command alone waits ten seconds for a still screen.
const DUMP_DEADLINE: Duration = Duration::from_secs(30);
/// An event waits for the app to take it, and an app that hangs is given up only at its ANR.
const INPUT_DEADLINE: Duration = Duration::from_secs(40);
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

pub(super) struct ShellDriver {
    device: Device,
    incidents: Incidents,
    has_stopped_animations: bool,
    has_told_of_unicode: bool,
}

impl ShellDriver {
    pub fn new(device: Device, incidents: Incidents) -> Self {
        Self { device, incidents, has_stopped_animations: false, has_told_of_unicode: false }
    }

    /// A failed dump exits 0 and leaves the previous file, so that is removed first.
    async fn run_dump(&self) -> Result<Output, PhoneError> {
        let script = ShellCommand::new("rm -f", &[&DUMP_FILE])
            .then("uiautomator dump", &[&DUMP_FILE])
            .then("cat", &[&DUMP_FILE]);
        self.device.run("dumping the screen", &script, DUMP_DEADLINE).await
    }

    async fn explain(&self, output: &Output) -> PhoneError {
        let text = output.text();
        let cause = if text.contains("already registered") || text.contains("Killed") {
            automation_is_held(&self.device).await
        } else if text.contains("could not get idle state") {
            "could not get idle state; the agent reads screens that keep changing, and \
             `tapswarm agent fetch` gets it"
                .to_owned()
        } else {
            output.excerpt()
        };
        PhoneError::failed(format!("uiautomator dump failed: {cause}"))
    }

    async fn input(&self, script: ShellCommand) -> Result<(), PhoneError> {
        let output = self.device.run("injecting input", &script, INPUT_DEADLINE).await?;
        let text = output.text();
        if let Some(refusal) = injection_refusal(&text) {
            return Err(refusal);
        }
        // Other output is noise, such as the linker's warnings.
        if ["Exception", "Error:", "Killed", "not found"].iter().any(|sign| text.contains(sign)) {
            return Err(PhoneError::failed(format!("input failed: {}", output.excerpt())));
        }
        Ok(())
    }

    async fn fill(&mut self, text: &str, keys: &[u16]) -> Result<(), PhoneError> {
        let codes: Vec<&(dyn Display + Sync)> = keys.iter().map(|code| code as _).collect();
        self.input(ShellCommand::new("input keyevent", &codes)).await?;
        for piece in typing::pieces(text) {
            self.input(ShellCommand::new("input text", &[&piece])).await?;
        }
        if !self.has_told_of_unicode && !text.chars().all(typing::is_typable) {
            self.has_told_of_unicode = true;
            self.incidents.add(
                IncidentKind::ActionFailed,
                "shell commands type printable ASCII only, so other characters are left out of \
                 this and later texts; the agent types them all (`tapswarm agent fetch`)",
            );
        }
        Ok(())
    }
}

fn tap(at: Point) -> ShellCommand {
    ShellCommand::new("input tap", &[&at.x, &at.y])
}

fn swipe(from: Point, to: Point, duration_ms: u32) -> ShellCommand {
    ShellCommand::new("input swipe", &[&from.x, &from.y, &to.x, &to.y, &duration_ms])
}

/// The whole document amid the command's own lines and vendors' noise.
fn document(text: &str) -> Option<&str> {
    let from_root = &text[text.find("<hierarchy")?..];
    let root_tag = &from_root[..=from_root.find('>')?];
    if root_tag.ends_with("/>") {
        return Some(root_tag);
    }
    Some(&from_root[..from_root.rfind("</hierarchy>")? + "</hierarchy>".len()])
}

/// Phones with several displays print a warning before the picture.
fn picture(bytes: &[u8]) -> Option<&[u8]> {
    let rest = &bytes[bytes.windows(PNG_START.len()).position(|bytes| bytes == PNG_START)?..];
    Some(&rest[..rest.windows(PNG_END.len()).rposition(|bytes| bytes == PNG_END)? + PNG_END.len()])
}

#[async_trait]
impl Driver for ShellDriver {
    fn name(&self) -> &'static str {
        "shell"
    }

    async fn dump(&mut self) -> Result<Arc<str>, DriverError> {
        let mut output = self.run_dump().await?;
        if document(&output.text()).is_none() {
            if output.text().contains("could not get idle state") && !self.has_stopped_animations {
                SettingChanges::default().stop_animations(&self.device).await?;
                self.has_stopped_animations = true;
                self.incidents.add(
                    IncidentKind::DumpFailed,
                    "the screen never became idle, so animations are off until the campaign ends",
                );
                output = self.run_dump().await?;
            } else if output.text().contains("Killed") {
                // The previous holder of UiAutomation may only just have left.
                output = self.run_dump().await?;
            }
        }
        match document(&output.text()) {
            Some(xml) => Ok(xml.into()),
            None => Err(self.explain(&output).await.into()),
        }
    }

    async fn inject(&mut self, input: Input<'_>) -> Result<(), DriverError> {
        let script = match input {
            Input::Tap(at) => tap(at),
            Input::LongTap(at) => swipe(at, at, LONG_TAP_MS),
            Input::Swipe(from, to) => swipe(from, to, swipe_ms(from, to)),
            Input::Pinch { .. } => {
                let why = "shell commands cannot pinch; the agent can (`tapswarm agent fetch`)";
                return Err(PhoneError::Failed(why.into()).into());
            }
            Input::Key(code) => ShellCommand::new("input keyevent", &[&code]),
            Input::Fill(text, erasing_keys) => return Ok(self.fill(text, erasing_keys).await?),
        };
        Ok(self.input(script).await?)
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, DriverError> {
        let script = ShellCommand::new("screencap -p", &[]);
        let output = self.device.run("taking a screenshot", &script, QUICK).await?;
        Ok(picture(&output.0).map(|png| Screenshot::encoded(ImageFormat::Png, png.to_vec())))
    }

    async fn stop(&mut self) -> Result<(), PhoneError> {
        let script = ShellCommand::new("rm -f", &[&DUMP_FILE]);
        self.device.run("removing the last dump", &script, QUICK).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TREE: &str = r#"<hierarchy rotation="0"><node text="Killed" /></hierarchy>"#;

    proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn a_document_is_found_amid_noise(before in "(\\PC|\n){0,60}", after in "(\\PC|\n){0,60}") {
            for xml in [TREE, r#"<hierarchy rotation="0" />"#] {
                let text = format!("{before}<?xml version='1.0' ?>{xml}{after}");
                prop_assert_eq!(document(&text), Some(xml));
            }
        }

        #[test]
        fn a_cut_document_is_none(length in 0..TREE.len()) {
            prop_assert_eq!(document(&TREE[..length]), None);
        }

        #[test]
        fn a_picture_is_found_amid_noise_and_only_whole(noise: Vec<u8>, pixels: Vec<u8>) {
            let png = [PNG_START, &pixels, PNG_END].concat();
            let output = [&noise[..], &png, &noise].concat();
            prop_assert_eq!(picture(&output), Some(&png[..]));
            prop_assert_eq!(picture(&png[..png.len() - 1]), None);
        }
    }
}
