//! A phone behind adb.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, Cause, PhoneInfo, SimulatorScore};
use tapswarm_phone::{
    App, Health, News, Observation, Phone, PhoneError, Preparation, Prepared, Screenshot,
};
use tokio::time::{Instant, sleep, timeout};

use crate::adb::Device;
use crate::app::InstalledApp;
use crate::changes::{self, SettingChanges};
use crate::driver::{Input, Supervisor};
use crate::incidents::Incidents;
use crate::lock::PhoneLock;
use crate::log::Follower;
use crate::observer::Observer;
use crate::score::Scoreboard;
use crate::stillness::{self, Stillness};
use crate::system;

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(100))
    .with_max_delay(Duration::from_secs(1))
    .with_jitter()
    .without_max_times();

/// The keyboard leaves, and the app takes its room again.
const KEYBOARD_SLIDE: Duration = Duration::from_millis(300);

pub(crate) struct AdbPhone {
    device: Device,
    info: PhoneInfo,
    agent_jar: Option<PathBuf>,
    incidents: Incidents,
    /// From the installation until `release`, so that a failed `prepare` can be cleaned up too.
    app: Option<PreparedApp>,
    session: Option<Session>,
    scoreboard: Option<Scoreboard>,
    changes: SettingChanges,
    _lock: PhoneLock,
}

struct PreparedApp {
    app: InstalledApp,
    was_installed_here: bool,
    has_permissions: bool,
}

struct Session {
    driver: Supervisor,
    log: Follower,
    observer: Observer,
    stillness: Stillness,
}

impl AdbPhone {
    pub async fn open(
        device: Device,
        lock: PhoneLock,
        agent_jar: Option<PathBuf>,
    ) -> Result<Self, PhoneError> {
        let info = system::phone_info(&device).await?;
        // A process that was killed has left its changes behind.
        changes::undo(&device).await?;
        let incidents = Incidents::default();
        Ok(Self {
            device,
            info,
            agent_jar,
            incidents,
            app: None,
            session: None,
            scoreboard: None,
            changes: SettingChanges::default(),
            _lock: lock,
        })
    }

    async fn reach(&mut self) -> Result<(), PhoneError> {
        if self.device.probe().await.is_err() {
            self.device.redial().await?;
        }
        if !system::has_booted(&self.device).await? {
            return Err(PhoneError::gone("Android is still starting"));
        }
        Ok(())
    }

    async fn restore(&mut self) -> Result<(), PhoneError> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.log.restart().await;
        session.driver.restore().await?;
        session.log.catch_up().await
    }
}

fn prepared<T>(part: &mut Option<T>) -> Result<&mut T, PhoneError> {
    part.as_mut().ok_or_else(|| PhoneError::refused("the phone is not prepared"))
}

#[async_trait]
impl Phone for AdbPhone {
    fn info(&self) -> &PhoneInfo {
        &self.info
    }

    async fn health(&mut self) -> Result<Health, PhoneError> {
        system::health(&self.device).await
    }

    async fn prepare(
        &mut self,
        app: &App,
        preparation: &Preparation,
    ) -> Result<Prepared, PhoneError> {
        if let Some(mut earlier) = self.session.take() {
            earlier.driver.stop().await?;
        }
        let (device, api_level) = (&self.device, self.info.api_level);
        // First, since some phones ask on the screen before they install.
        system::unlock(device, api_level).await?;
        let was_installed_here = !app.apks.is_empty();
        let app = InstalledApp::set_up(device, &self.info, app).await?;
        let has_permissions = preparation.grant_permissions;
        let app = &self.app.insert(PreparedApp { app, was_installed_here, has_permissions }).app;
        app.stop().await?;
        if preparation.clear_data {
            app.clear_data().await?;
        }
        // After clearing, which takes permissions away.
        if preparation.grant_permissions && !app.grant_permissions(api_level).await? {
            self.incidents.add(
                IncidentKind::ActionFailed,
                "the phone does not let adb grant permissions, so the app will ask for them; \
                 turn on \"USB debugging (Security settings)\" in the developer options",
            );
        }
        let home_package = system::home_package(device).await?;
        let keyboard_package = system::keyboard_package(device).await?;
        let mut simulator = None;
        if self.info.simulated_app.is_some() {
            let (scoreboard, totals) = Scoreboard::reset(device).await?;
            (self.scoreboard, simulator) = (Some(scoreboard), Some(totals));
        }
        let (jar, incidents) = (self.agent_jar.clone(), self.incidents.clone());
        let mut driver = Supervisor::new(device.clone(), jar, preparation.driver, incidents);
        driver.ensure_running().await?;
        let log = Follower::start(device.clone(), api_level, app.processes.clone()).await?;
        let session = self.session.insert(Session {
            driver,
            log,
            observer: Observer::default(),
            stillness: Stillness::default(),
        });
        Ok(Prepared {
            driver: session.driver.name(),
            version: app.version.clone(),
            activities: app.activities.clone(),
            strings: app.strings.clone(),
            links: app.links.clone(),
            home_package,
            keyboard_package,
            density: system::density(device).await?,
            simulator,
            code: None,
        })
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        let PreparedApp { app, has_permissions, .. } = prepared(&mut self.app)?;
        self.session.iter().for_each(|session| session.log.expect_death(true));
        app.clear_data().await?;
        if *has_permissions {
            app.grant_permissions(self.info.api_level).await?;
        }
        Ok(())
    }

    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        let Session { driver, log, observer, .. } = prepared(&mut self.session)?;
        let Observation { xml, activity } = observer.observe(&self.device, driver, log).await?;
        let app = &prepared(&mut self.app)?.app;
        Ok(Observation { xml, activity: activity.map(|resumed| app.resolve_alias(resumed)) })
    }

    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        let app = &mut prepared(&mut self.app)?.app;
        if let Some(session) = &self.session {
            session.log.expect_death(matches!(action, Action::Launch | Action::Background { .. }));
        }
        let input = match *action {
            Action::Tap { at } => Input::Tap(at),
            Action::DoubleTap { at, then } => {
                prepared(&mut self.session)?.driver.inject(Input::Tap(at)).await?;
                Input::Tap(then)
            }
            Action::LongTap { at } => Input::LongTap(at),
            Action::Swipe { from, to } => Input::Swipe(from, to),
            Action::Text { at, ref text } => {
                return prepared(&mut self.session)?.driver.type_into(at, text).await;
            }
            Action::Back => Input::BACK,
            Action::Key { code } => Input::Key(code),
            Action::Pinch { at, spreads } => Input::Pinch { at, spreads },
            Action::Launch => return app.launch().await,
            Action::Open { ref link } => return app.open(link).await,
            Action::Background { kills } => return app.leave_and_return(kills).await,
            Action::Rotate { turns } => return self.changes.rotate(&self.device, turns).await,
            Action::Network { is_on } => {
                return self.changes.set_network(&self.device, is_on).await;
            }
        };
        prepared(&mut self.session)?.driver.inject(input).await
    }

    async fn await_stillness(&mut self, usual: Duration) {
        let Some(Session { driver, stillness, .. }) = &mut self.session else {
            return sleep(usual).await;
        };
        let (began, mut watch) = (Instant::now(), stillness.watch(driver.last_dump()));
        loop {
            sleep(stillness::POLL).await;
            let at = began.elapsed();
            // `uiautomator dump` waits for a still screen by itself, and trouble fails the next look.
            if !driver.dumps_quickly()
                || !driver.dump().await.is_ok_and(|dump| !stillness.is_still(&mut watch, dump, at))
            {
                return;
            }
        }
    }

    async fn close_keyboard(&mut self) -> Result<bool, PhoneError> {
        // Without a keyboard to take it, Back would leave the screen.
        if !system::shows_keyboard(&self.device).await? {
            return Ok(false);
        }
        prepared(&mut self.session)?.driver.inject(Input::BACK).await?;
        sleep(KEYBOARD_SLIDE).await;
        Ok(true)
    }

    fn poke(&mut self) {
        self.session.iter_mut().for_each(|session| session.driver.poke());
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        prepared(&mut self.session)?.driver.screenshot().await
    }

    async fn news(&mut self, thorough: bool) -> News {
        let crashes = match &mut self.session {
            Some(session) => session.log.crashes(thorough).await,
            None => Vec::new(),
        };
        let has_died_silently = thorough
            && self
                .session
                .as_ref()
                .is_some_and(|session| session.log.take_silent_death().is_some());
        let log_lines = self.session.as_ref().map_or(0, |session| session.log.take_line_count());
        News {
            crashes,
            has_died_silently,
            incidents: self.incidents.take(),
            unsupported: Vec::new(),
            log_lines,
        }
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        system::unlock(&self.device, self.info.api_level).await
    }

    async fn reconnect(&mut self, patience: Duration) -> Result<(), PhoneError> {
        let started = Instant::now();
        let left = || patience.saturating_sub(started.elapsed());
        let mut reason = Cause::from("it does not answer");
        let mut pauses = BACKOFF.build();
        while let Ok(reached) = timeout(left(), self.reach()).await {
            // Restoring has deadlines of its own, so a phone that is back in time is never cut off.
            let restored = if reached.is_ok() { self.restore().await } else { reached };
            match restored {
                Err(PhoneError::Gone(why) | PhoneError::Failed(why)) => reason = why,
                settled => return settled,
            }
            sleep(pauses.next().unwrap_or_default().min(left())).await;
            if left().is_zero() {
                break;
            }
        }
        let serial = &self.info.serial;
        Err(PhoneError::Gone(Cause::new(
            format!("{serial} is not back after {patience:.0?}: {reason}"),
            reason,
        )))
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        prepared(&mut self.app)?.app.coverage().await
    }

    async fn score(&mut self) -> SimulatorScore {
        match &mut self.scoreboard {
            Some(scoreboard) => scoreboard.untold().await,
            None => SimulatorScore::default(),
        }
    }

    async fn release(&mut self, clean: bool) -> Result<(), PhoneError> {
        self.changes = SettingChanges::default();
        let undone = changes::undo(&self.device).await;
        let stopped = match self.session.take() {
            Some(mut session) => session.driver.stop().await,
            None => Ok(()),
        };
        if let Some(PreparedApp { app, was_installed_here, .. }) = &self.app {
            app.stop().await?;
            match (clean, was_installed_here) {
                (true, true) => app.uninstall().await?,
                (true, false) => app.clear_data().await?,
                (false, _) => {}
            }
        }
        self.app = None;
        stopped.and(undone)
    }
}
