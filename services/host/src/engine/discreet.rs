//! A phone that types secrets and never tells them.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::{Action, PhoneInfo, SimulatorScore, Unsupported};
use tapswarm_phone::{
    App, Health, LoggedCrash, News, Observation, Phone, PhoneError, Preparation, Prepared,
    Screenshot,
};
use tokio::time::Instant;

use super::masking::masked;
use super::vault::Vault;

pub(super) struct Discreet<'a> {
    phone: &'a mut dyn Phone,
    vault: &'a Vault,
    last_dump: Arc<str>,
}

impl<'a> Discreet<'a> {
    pub(super) fn new(phone: &'a mut dyn Phone, vault: &'a Vault) -> Self {
        Self { phone, vault, last_dump: Arc::default() }
    }

    fn hushed(&self, mut error: PhoneError) -> PhoneError {
        let (PhoneError::Gone(why) | PhoneError::Failed(why) | PhoneError::Refused(why)) =
            &mut error;
        *why = self.vault.hide(why);
        error
    }
}

#[async_trait]
impl Phone for Discreet<'_> {
    async fn observe(&mut self) -> Result<Observation, PhoneError> {
        let mut observation = self.phone.observe().await.map_err(|error| self.hushed(error))?;
        if let std::borrow::Cow::Owned(hidden) = self.vault.hide_in_dump(&observation.xml) {
            observation.xml = hidden.into();
            self.last_dump = observation.xml.clone();
        }
        Ok(observation)
    }

    async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        let mut action = action.clone();
        if let Action::Text { text, .. } | Action::Open { link: text } = &mut action {
            *text = self.vault.reveal(text);
        }
        self.phone.perform(&action).await.map_err(|error| self.hushed(error))
    }

    async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        let screenshot = self.phone.screenshot().await?;
        if !self.vault.is_on_screen() {
            return Ok(screenshot);
        }
        Ok(screenshot.and_then(|it| masked(it, &self.last_dump, self.info().display)))
    }

    async fn coverage(&mut self) -> Result<Vec<u8>, PhoneError> {
        self.phone.coverage().await
    }

    async fn news(&mut self, thorough: bool) -> News {
        let mut news = self.phone.news(thorough).await;
        let texts = news
            .crashes
            .iter_mut()
            .flat_map(|LoggedCrash { crash, log }| [log, &mut crash.message, &mut crash.stack]);
        let details = news.incidents.iter_mut().map(|(_, detail)| detail);
        let limits = news
            .unsupported
            .iter_mut()
            .flat_map(|Unsupported { error, location }| location.iter_mut().chain([error]));
        for text in texts.chain(details).chain(limits) {
            *text = self.vault.hide(text);
        }
        news
    }

    fn info(&self) -> &PhoneInfo {
        self.phone.info()
    }

    async fn health(&mut self) -> Result<Health, PhoneError> {
        self.phone.health().await
    }

    async fn prepare(&mut self, app: &App, how: &Preparation) -> Result<Prepared, PhoneError> {
        self.phone.prepare(app, how).await
    }

    async fn reset(&mut self) -> Result<(), PhoneError> {
        self.phone.reset().await
    }

    async fn settle(&mut self, pause: Duration) {
        self.phone.settle(pause).await;
    }

    fn clock(&self) -> Instant {
        self.phone.clock()
    }

    async fn unlock(&mut self) -> Result<(), PhoneError> {
        self.phone.unlock().await
    }

    async fn reconnect(&mut self, patience: Duration) -> Result<(), PhoneError> {
        self.phone.reconnect(patience).await
    }

    async fn score(&mut self) -> SimulatorScore {
        self.phone.score().await
    }

    async fn release(&mut self, clean: bool) -> Result<(), PhoneError> {
        self.phone.release(clean).await
    }
}
