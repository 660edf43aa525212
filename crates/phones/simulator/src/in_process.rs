//! Simulated phones inside the campaign's own process. They never wait, and read no clock.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use rand::RngExt;
use tapswarm_core::{
    Action, Component, CrashKind, PhoneInfo, Random, Serial, SimulatorScore, derive_seed, seeded,
};
use tapswarm_logcat::{LogEvent, read_log, with_anr_trace};
use tapswarm_phone::{
    App, Attached, Connection, Health, ImageFormat, LoggedCrash, News, Observation, Phone,
    PhoneError, Preparation, Prepared, Rack, Screenshot,
};

use crate::AppModel;
use crate::log::{CrashReport, FailingProcess, Record};
use crate::machine::Machine;
use crate::model::CrashIndex;
use crate::score::Tally;
use crate::system_screens::{LAUNCHER, SystemScreens, resumed_activity};
use crate::wireframe::{SMALL_WIDTH, Wireframe};

/// The times in a crash's log count steps from a fixed morning, so that runs repeat exactly.
const FIRST_STEP_MILLISECOND: i64 = 1_735_722_000_000;
const STEP_MILLISECONDS: i64 = 800;

/// Phones named `sim-0001` and so on, which all run one model.
pub struct SimulatedRack {
    model: Arc<AppModel>,
    system_screens: Arc<SystemScreens>,
    /// Sorted.
    serials: Vec<Serial>,
}

impl SimulatedRack {
    pub fn new(model: Arc<AppModel>, count: usize) -> Self {
        let digits = count.to_string().len().max(4);
        let serial = |number| format!("sim-{number:0digits$}").parse().ok();
        let serials = (1..=count).filter_map(serial).collect();
        Self { system_screens: Arc::new(SystemScreens::new(model.size)), model, serials }
    }
}

#[async_trait]
impl Rack for SimulatedRack {
    async fn list(&self) -> Result<Vec<Attached>, PhoneError> {
        let attached = |serial| Attached { serial, connection: Connection::Ready };
        Ok(self.serials.iter().cloned().map(attached).collect())
    }

    async fn open(&self, serial: &Serial) -> Result<Box<dyn Phone>, PhoneError> {
        if self.serials.binary_search(serial).is_err() {
            return Err(PhoneError::gone(format!(
                "there is no simulated phone {serial}; this rack has {}, named from sim-0001 on",
                self.serials.len()
            )));
        }
        Ok(Box::new(SimulatedPhone {
            info: PhoneInfo {
                serial: serial.clone(),
                model: "tapswarm simulator".to_owned(),
                api_level: 33,
                abis: vec!["arm64-v8a".to_owned()],
                display: self.model.size,
                simulated_app: Some(self.model.package().clone()),
                is_jvm: false,
            },
            model: Arc::clone(&self.model),
            system_screens: Arc::clone(&self.system_screens),
            session: Session::new(&self.model, 0),
        }))
    }
}

struct SimulatedPhone {
    info: PhoneInfo,
    model: Arc<AppModel>,
    system_screens: Arc<SystemScreens>,
    session: Session,
}

/// All that `prepare` resets.
struct Session {
    machine: Machine,
    told: Tally,
    log_random: Random,
    steps: u64,
    crashes: Vec<LoggedCrash>,
}

impl Session {
    fn new(model: &Arc<AppModel>, seed: u64) -> Self {
        Self {
            machine: Machine::new(Arc::clone(model), seed),
            told: Tally::default(),
            log_random: seeded(derive_seed(seed, "simulated log", 0)),
            steps: 0,
            crashes: Vec::new(),
        }
    }
}

impl SimulatedPhone {
    /// Goes through the log's text, so that the signature is the one that adb would yield.
    fn report(&mut self, crash: CrashIndex, activity: Component) {
        let Session { log_random, steps, crashes, .. } = &mut self.session;
        let millisecond = FIRST_STEP_MILLISECOND + *steps as i64 * STEP_MILLISECONDS;
        let time = Timestamp::from_millisecond(millisecond).unwrap_or(Timestamp::MAX);
        let victim = FailingProcess { activity, pid: log_random.random_range(2_000..32_000), time };
        let report = CrashReport::new(self.model.crash(crash), &victim, log_random);
        let log: String = report.records.iter().map(Record::threadtime).collect();
        for event in read_log(&log) {
            let LogEvent::Crash { crash, pid, .. } = event else { continue };
            let crash = match crash.kind {
                CrashKind::Anr => with_anr_trace(crash, pid, &report.dropbox.printed()),
                _ => crash,
            };
            crashes.push(LoggedCrash { crash, log: log.clone() });
        }
    }
}

#[async_trait]
impl Phone for SimulatedPhone {
    fn info(&self) -> &PhoneInfo {
        &self.info
    }

    async fn health(&mut self) -> Result<Health, PhoneError> {
        Ok(Health { battery_percent: Some(100), temperature_celsius: Some(25.0) })
    }

    async fn prepare(
        &mut self,
        app: &App,
        preparation: &Preparation,
    ) -> Result<Prepared, PhoneError> {
        let (own, wanted) = (self.model.package(), &app.package);
        if own != wanted {
            return Err(PhoneError::refused(format!(
                "this simulated phone runs only {own}, not {wanted}; give the simulated app's \
                 file for that package"
            )));
        }
        self.session = Session::new(&self.model, preparation.seed);
        Ok(Prepared {
            keyboard_package: None,
            density: None,
            driver: "simulator",
            version: None,
            activities: self.model.activities.clone(),
            strings: Vec::new(),
            links: Vec::new(),
            home_package: Some(LAUNCHER.to_owned()),
            simulator: Some(self.model.totals()),
            code: None,
        })
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        self.session.machine.close();
        Ok(())
    }

    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        let front = self.session.machine.front();
        let activity = Some(resumed_activity(&self.model, front));
        Ok(Observation { xml: self.system_screens.dump(front), activity })
    }

    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        if let Action::Open { link } = action
            && !self.model.links.contains_key(link)
        {
            return Err(PhoneError::failed(format!(
                "{link} did not open: the app has no such link"
            )));
        }
        let before = self.session.machine.front().clone();
        self.session.steps += action.cost();
        if let Some(crash) = self.session.machine.perform(action) {
            self.report(crash, resumed_activity(&self.model, &before));
        }
        Ok(())
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        let (dump, display) =
            (self.system_screens.dump(self.session.machine.front()), self.model.size);
        let encode = move || Wireframe::draw(&[dump], display, SMALL_WIDTH).png();
        Ok(Some(Screenshot::deferred(ImageFormat::Png, encode)))
    }

    async fn news(&mut self, _thorough: bool) -> News {
        News { crashes: mem::take(&mut self.session.crashes), ..News::default() }
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn reconnect(&mut self, _patience: Duration) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        Ok(self.session.machine.take_coverage())
    }

    async fn score(&mut self) -> SimulatorScore {
        let Session { machine, told, .. } = &mut self.session;
        let untold = machine.tally.beyond(told, &self.model);
        told.absorb(&machine.tally);
        untold
    }

    async fn release(&mut self, _clean: bool) -> Result<(), PhoneError> {
        self.session.machine.close();
        Ok(())
    }
}
