//! A phone that is a JVM.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use tapswarm_core::{Action, Component, PhoneInfo, Serial, SimulatorScore, Size};
use tapswarm_phone::{
    App, Health, ImageFormat, News, Observation, Phone, PhoneError, Preparation, Prepared,
    Screenshot,
};
use tokio::time::Instant;

use crate::launcher::Launcher;
use crate::runner::{Reply, Request};
use crate::session::Session;
use crate::translation::Translations;

/// As the runner has them.
const DENSITY: u32 = 420;
pub(crate) const API_LEVEL: u32 = 35;
const DISPLAY: Size = Size { width: 1080, height: 1920 };

pub(crate) struct JvmPhone {
    info: PhoneInfo,
    launcher: Arc<Launcher>,
    translations: Arc<Translations>,
    session: Option<Session>,
    clock: Instant,
    /// From a call whose failure the step loop cannot see, for the next one that drives the app.
    untold_failure: Option<PhoneError>,
}

impl JvmPhone {
    pub fn new(serial: Serial, launcher: Arc<Launcher>, translations: Arc<Translations>) -> Self {
        let info = PhoneInfo {
            serial,
            model: "JVM phone".to_owned(),
            api_level: API_LEVEL,
            abis: Vec::new(),
            display: DISPLAY,
            simulated_app: None,
            is_jvm: true,
        };
        let clock = Instant::now();
        Self { info, launcher, translations, session: None, clock, untold_failure: None }
    }

    fn session(&mut self) -> Result<&mut Session, PhoneError> {
        let unprepared = || PhoneError::refused("the phone is not prepared");
        self.session.as_mut().ok_or_else(unprepared)
    }

    async fn drive(&mut self, request: &Request<'_>) -> Result<Reply, PhoneError> {
        match self.untold_failure.take() {
            Some(failure) => Err(failure),
            None => self.session()?.ask(request).await,
        }
    }

    fn excuse_death(&mut self) {
        self.session.iter_mut().for_each(|session| session.journal.excuse_death());
    }

    async fn ask_quietly(&mut self, request: &Request<'_>) {
        if let Some(session) = &mut self.session
            && let Err(failure) = session.ask_if_running(request).await
        {
            self.untold_failure.get_or_insert(failure);
        }
    }
}

#[async_trait]
impl Phone for JvmPhone {
    fn info(&self) -> &PhoneInfo {
        &self.info
    }

    /// An idle phone has no process, and a busy one replaces its own.
    async fn health(&mut self) -> Result<Health, PhoneError> {
        Ok(Health::default())
    }

    async fn prepare(
        &mut self,
        app: &App,
        preparation: &Preparation,
    ) -> Result<Prepared, PhoneError> {
        let refuse = |why: String| Err(PhoneError::refused(why));
        let (package, serial) = (&app.package, &self.info.serial);
        if app.apks.is_empty() {
            return refuse(format!(
                "{package} is not on a JVM phone, which needs the APK: give --apk"
            ));
        }
        let announce =
            || tracing::info!(phone = %serial, "waiting for the translation of {package}");
        let translation = self.translations.get(&app.apks, announce).await?;
        let apk = &translation.apk;
        if apk.package != *package {
            return refuse(format!("the APK is {}, not {package}", apk.package));
        }
        if let Some(needed) = apk.min_sdk.filter(|needed| *needed > API_LEVEL) {
            return refuse(format!(
                "{package} needs API level {needed}, and JVM phones have {API_LEVEL}"
            ));
        }
        if !self.session.as_ref().is_some_and(|session| session.is_for(&translation, preparation)) {
            self.release(true).await?;
            self.session =
                Some(Session::new(self.launcher.clone(), translation.clone(), preparation)?);
        }
        self.untold_failure = None;
        let session = self.session()?;
        session.ask(if preparation.clear_data { &Request::Clear } else { &Request::Stop }).await?;
        // What happened before belongs to no campaign.
        session.ask(&Request::Coverage).await?;
        drop((session.journal.take_news(), session.journal.take_coverage()));
        Ok(Prepared {
            keyboard_package: None,
            density: Some(DENSITY),
            driver: "jvm",
            version: apk.version.clone(),
            activities: apk.activities.clone(),
            strings: apk.strings.clone(),
            links: apk.links.clone(),
            home_package: session.home_package.clone(),
            simulator: None,
            code: Some(translation.map.clone()),
        })
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        self.untold_failure = None;
        self.drive(&Request::Clear).await?;
        self.excuse_death();
        Ok(())
    }

    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        let Reply { xml, activity, .. } = self.drive(&Request::Observe).await?;
        let xml = xml.ok_or_else(|| PhoneError::failed("the phone gave no dump"))?;
        Ok(Observation {
            xml: xml.into(),
            activity: activity.as_deref().and_then(Component::parse),
        })
    }

    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        if *action == Action::Launch {
            // Stopping the app is what shows a runner to be spent, and its successor must launch.
            self.ask_quietly(&Request::Stop).await;
            self.excuse_death();
        }
        self.drive(&Request::Perform { action }).await?;
        if *action == (Action::Background { kills: true }) {
            self.excuse_death();
        }
        Ok(())
    }

    async fn settle(&mut self, pause: Duration) {
        self.clock += pause;
        self.ask_quietly(&Request::Wait { millis: pause.as_millis() as u64 }).await;
    }

    fn clock(&self) -> Instant {
        self.clock
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        let jpeg = self.session()?.ask(&Request::Screenshot).await?.jpeg;
        let decode = |jpeg: String| move || STANDARD.decode(jpeg).unwrap_or_default();
        Ok(jpeg.map(|jpeg| Screenshot::deferred(ImageFormat::Jpeg, decode(jpeg))))
    }

    /// A crash comes with the reply to the request that caused it, so there is nothing to wait for.
    async fn news(&mut self, _thorough: bool) -> News {
        self.session.as_mut().map(|session| session.journal.take_news()).unwrap_or_default()
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn reconnect(&mut self, _patience: Duration) -> Result<(), PhoneError> {
        Ok(())
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        self.ask_quietly(&Request::Coverage).await;
        let hits = self.session()?.journal.take_coverage();
        match &self.untold_failure {
            Some(refusal @ PhoneError::Refused(_)) if hits.is_empty() => Err(refusal.clone()),
            _ => Ok(hits),
        }
    }

    async fn score(&mut self) -> SimulatorScore {
        SimulatorScore::default()
    }

    /// Always leaves nothing, since the phone itself ends here.
    async fn release(&mut self, _clean: bool) -> Result<(), PhoneError> {
        if let Some(session) = &mut self.session {
            session.stop_runner().await;
        }
        (self.session, self.untold_failure) = (None, None);
        Ok(())
    }
}
