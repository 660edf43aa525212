//! What both drivers do.

use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_core::Point;
use tapswarm_phone::{PhoneError, Screenshot};

use crate::adb::{Device, QUICK, ShellCommand};
use crate::output::processes::automation_holder;

/// Longer than the 400 or 500 ms that Android takes for a long press by default.
pub(super) const LONG_TAP_MS: u32 = 800;
pub(super) const SWIPE_MS: u32 = 200;

/// A pager wants a flick, and a list that is flung skips rows. The agent's steps each wait for a
/// frame, so they take about three times as long as they are asked to.
pub(super) fn swipe_ms(from: Point, to: Point) -> u32 {
    if from.x.abs_diff(to.x) > from.y.abs_diff(to.y) { SWIPE_MS * 2 / 5 } else { SWIPE_MS }
}

/// An action that is injected as events.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Input<'a> {
    Tap(Point),
    LongTap(Point),
    Swipe(Point, Point),
    /// Replaces what the field with the focus holds. These keys would empty it.
    Fill(&'a str, &'a [u16]),
    Key(u16),
    Pinch {
        at: Point,
        spreads: bool,
    },
}

impl Input<'_> {
    pub const BACK: Self = Self::Key(4);
}

#[derive(Debug, derive_more::From)]
pub(super) enum DriverError {
    #[from]
    Phone(PhoneError),
    /// The phone answers, and the driver must be started again.
    Dead { reason: String, may_have_landed: bool },
}

#[async_trait]
pub(super) trait Driver: Send + Sync {
    fn name(&self) -> &'static str;

    async fn dump(&mut self) -> Result<Arc<str>, DriverError>;

    async fn inject(&mut self, input: Input<'_>) -> Result<(), DriverError>;

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, DriverError>;

    /// Frees UiAutomation and undoes what the driver changed. It may be called again.
    async fn stop(&mut self) -> Result<(), PhoneError>;
}

/// Recognises a phone whose maker keeps adb from injecting events.
pub(super) fn injection_refusal(output: &str) -> Option<PhoneError> {
    output.contains("INJECT_EVENTS").then(|| {
        PhoneError::refused(
            "the phone forbids injected input; in its developer options turn on \"USB debugging \
             (Security settings)\" on Xiaomi, \"Disable permission monitoring\" on OPPO, realme \
             and OnePlus, or \"USB simulated click\" on vivo",
        )
    })
}

/// Explains `already registered`.
pub(super) async fn automation_is_held(device: &Device) -> String {
    // Before Android 8, `ps` takes no such options and lists everything anyway.
    let script = ShellCommand::new("ps -A -o PID,ARGS", &[]).then("ps", &[]);
    let processes = device.run("listing processes", &script, QUICK).await;
    let holder =
        automation_holder(&processes.as_ref().map(|output| output.text()).unwrap_or_default());
    format!(
        "another tool holds the phone's one UiAutomation connection (already registered), \
         probably {holder}; stop it or restart the phone"
    )
}
