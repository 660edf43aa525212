//! What takes time in an app: a screen that slides in, one that loads, and a freeze.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::Size;
use tapswarm_simulator::model::CrashIndex;
use tapswarm_simulator::system_screens::{View, cell, window};
use tokio::time::{Instant, sleep, sleep_until};

use super::{Device, DeviceState};
use crate::Fault;

/// Android's limit for an input, and also how long a dump waits for a window's root.
const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// Before it, the wait counts only from when a second input queues up behind the first.
const FIRST_API_TO_TIME_EVERY_INPUT: u32 = 30;
const POLL: Duration = Duration::from_millis(20);

/// A change of screen. The old one stays for the first half, and the new one slides in.
pub(super) struct Transition {
    old: Arc<str>,
    began: Instant,
    is_slow: bool,
}

pub(super) struct Freeze {
    crash: CrashIndex,
    until: Instant,
    waiting_inputs: u32,
}

/// What the app's window shows instead of the model's screen.
pub(super) enum Passing {
    Showing(Arc<str>),
    /// So many pixels to the right of its place.
    Sliding(i32),
}

impl Device {
    pub(super) fn begin_transition(&mut self, old: Arc<str>, may_load: bool) {
        let is_slow = may_load && self.faults.spoils(Fault::SlowScreen);
        self.transition = Some(Transition { old, began: Instant::now(), is_slow });
    }

    pub(super) fn passing(&self) -> Option<Passing> {
        let Transition { old, began, is_slow } = self.transition.as_ref()?;
        let (options, size, age) = (&self.image.options, self.model().size, began.elapsed());
        let left = options.settle_time.saturating_sub(age);
        if age < options.settle_time / 2 {
            Some(Passing::Showing(old.clone()))
        } else if *is_slow && age < options.loading_time {
            Some(Passing::Showing(spinner(self.app(), size)))
        } else {
            let share = || left.div_duration_f64(options.settle_time);
            (!left.is_zero())
                .then(|| Passing::Sliding(1 + (share() * f64::from(size.width)) as i32))
        }
    }

    pub(super) fn begin_freeze(&mut self, crash: CrashIndex, lasts: Duration) {
        self.freeze = Some(Freeze { crash, until: Instant::now() + lasts, waiting_inputs: 0 });
    }

    pub fn is_frozen(&self) -> bool {
        self.freeze.as_ref().is_some_and(|freeze| Instant::now() < freeze.until)
    }
}

fn spinner(package: &str, size: Size) -> Arc<str> {
    let wheel = View { class: "ProgressBar", ..View::label("", "", cell(size, [9, 9, 11, 11])) };
    window(package, size.rect(), &[wheel])
}

/// A dump asks the app's main thread, and goes on without its window after a while.
pub(crate) async fn await_root(phone: &DeviceState) {
    let give_up = Instant::now() + ANSWER_LIMIT;
    while phone.lock().is_frozen() && Instant::now() < give_up {
        sleep(POLL).await;
    }
}

/// `uiautomator dump` waits until nothing moves.
pub(crate) async fn await_idle(phone: &DeviceState) {
    let began = phone.lock().transition.as_ref().map(|transition| transition.began);
    let settle_time = phone.lock().image.options.settle_time;
    if let Some(began) = began.filter(|_| !settle_time.is_zero()) {
        sleep_until(began + settle_time).await;
    }
    await_root(phone).await;
}

/// An injected input waits for the app. Only such a wait turns a freeze into an ANR.
pub(crate) async fn await_turn(phone: &DeviceState) {
    let is_timed = {
        let mut device = phone.lock();
        let times_every_input = device.api_level() >= FIRST_API_TO_TIME_EVERY_INPUT;
        let Some(freeze) = &mut device.freeze else { return };
        freeze.waiting_inputs += 1;
        times_every_input || freeze.waiting_inputs > 1
    };
    let limit = Instant::now() + ANSWER_LIMIT;
    while phone.lock().is_frozen() {
        if is_timed && Instant::now() >= limit {
            let mut device = phone.lock();
            if let Some(freeze) = device.freeze.take() {
                let activity = device.top_activity();
                device.fail(freeze.crash, activity, true);
            }
        }
        sleep(POLL).await;
    }
}
