//! What the step loop needs of a phone.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{
    Action, CodeMap, Component, Crash, DriverChoice, Package, PhoneInfo, SimulatorScore,
    SimulatorTotals, Unsupported,
};
use tokio::time::{Instant, sleep};

use crate::{PhoneError, Screenshot};

/// The app under test.
#[derive(Clone, Debug)]
pub struct App {
    pub package: Package,
    /// The base APK and its splits; empty when the app is already on the phone.
    pub apks: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Preparation {
    pub driver: DriverChoice,
    pub clear_data: bool,
    pub grant_permissions: bool,
    /// Seeds a simulated phone's draws.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    /// `agent`, `shell`, `jvm` or `simulator`.
    pub driver: &'static str,
    pub version: Option<String>,
    /// Every activity that the app declares, as full class names; empty where unknown.
    pub activities: Vec<String>,
    /// Short texts from the APK's resources.
    pub strings: Vec<String>,
    /// A link for each way into the app that its manifest offers to other apps.
    pub links: Vec<String>,
    /// The launcher's package: when it is in front, the app has closed.
    pub home_package: Option<String>,
    /// The package of the soft keyboard that is in use.
    pub keyboard_package: Option<String>,
    /// In dots per inch; absent where it is unknown.
    pub density: Option<u32>,
    pub simulator: Option<SimulatorTotals>,
    /// Gives [`Phone::coverage`] its meaning, on a phone that measures any app's code.
    pub code: Option<Arc<CodeMap>>,
}

#[derive(Clone, Debug)]
pub struct Observation {
    /// The UI dump, unparsed. It may hold several windows, or none.
    pub xml: Arc<str>,
    /// The resumed activity, of whichever app.
    pub activity: Option<Component>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoggedCrash {
    pub crash: Crash,
    /// The log's lines up to the end of the crash, bounded in number.
    pub log: String,
}

/// What happened since the last call to [`Phone::news`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct News {
    /// With the log's other findings. Of the app under test only, each occurrence once, and none from before `prepare`.
    pub crashes: Vec<LoggedCrash>,
    /// The app's process has ended with no crash on record.
    pub has_died_silently: bool,
    /// Trouble that the phone got over by itself.
    pub incidents: Vec<(IncidentKind, String)>,
    /// What the app needed and the phone lacks, once for each occurrence.
    pub unsupported: Vec<Unsupported>,
    /// How many lines the phone has logged.
    pub log_lines: u64,
}

/// A reading is absent where the phone gives none, as a board without a battery does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Health {
    pub battery_percent: Option<u8>,
    pub temperature_celsius: Option<f32>,
}

/// One phone, owned by one task. Every call has a deadline of its own, and may be cancelled.
///
/// A campaign calls `prepare`, then the calls that drive the app, then `release`.
#[async_trait]
pub trait Phone: Send {
    fn info(&self) -> &PhoneInfo;

    /// Proves that the phone answers, and reads its battery. Works without `prepare`.
    async fn health(&mut self) -> Result<Health, PhoneError>;

    /// Installs the app, starts the driver and starts following the log. The app is left stopped.
    async fn prepare(
        &mut self,
        app: &App,
        preparation: &Preparation,
    ) -> Result<Prepared, PhoneError>;

    /// Stops the app and clears its data. Permissions that `prepare` granted are granted again.
    async fn reset(&mut self) -> Result<(), PhoneError>;

    /// One attempt; the caller decides whether to try again.
    async fn observe(&mut self) -> Result<Observation, PhoneError>;

    /// Never repeated after a failure, since the action may have landed.
    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError>;

    /// Gives the app this much time. A phone with a clock of its own moves that on instead of
    /// sleeping, and keeps any trouble meanwhile for the next call that can fail.
    async fn settle(&mut self, pause: Duration) {
        sleep(pause).await;
    }

    /// Gives the app time until its screen has stopped changing. A phone that cannot tell, or whose
    /// time is not real, gives it `usual`.
    async fn await_stillness(&mut self, usual: Duration) {
        self.settle(usual).await;
    }

    /// Closes the soft keyboard if it shows, and returns whether it did.
    async fn close_keyboard(&mut self) -> Result<bool, PhoneError> {
        Ok(false)
    }

    /// Sends an event that does nothing, and does not wait for it. Android calls a freeze an ANR
    /// only once an input has gone unanswered.
    fn poke(&mut self) {}

    /// The app's time, by which waits for it are measured. [`Self::settle`] always moves it on by
    /// the pause, even after trouble.
    fn clock(&self) -> Instant {
        Instant::now()
    }

    /// Absent when the phone gives none, as on a secure window.
    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError>;

    /// With `thorough`, waits briefly for a crash that the log may still be writing: for use when
    /// the app has vanished, and before `release`. Otherwise it does not wait.
    async fn news(&mut self, thorough: bool) -> News;

    /// Wakes the display, dismisses a lock screen that has no secret, and closes the shade.
    async fn unlock(&mut self) -> Result<(), PhoneError>;

    /// After [`PhoneError::Gone`]: waits up to `patience` for the phone, then restores the driver
    /// and the log, including crashes logged meanwhile.
    async fn reconnect(&mut self, patience: Duration) -> Result<(), PhoneError>;

    /// The JaCoCo execution data that the app has not handed over yet; empty if it gives none.
    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        Ok(Vec::new())
    }

    /// What a simulated phone has counted since `prepare` and not yet told; empty on a real one.
    async fn score(&mut self) -> SimulatorScore;

    /// Stops the app, the driver and the log. With `clean`, also leaves nothing for the next
    /// campaign to find: uninstalls an app that `prepare` installed, or else clears its data.
    async fn release(&mut self, clean: bool) -> Result<(), PhoneError>;
}
