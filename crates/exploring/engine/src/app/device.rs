//! The only way that texts pass to and from a phone. Secrets go in by name, and never come out.

use tapswarm_core::{Action, Package, Unsupported};
use tapswarm_phone::{LoggedCrash, News, Observation, Phone, PhoneError, Screenshot};
use tokio::time::Instant;

use super::masking::masked;
use super::snapshot::RedactedDump;
use super::{Redactor, Snapshot};

pub(super) struct Device<'a> {
    pub(super) phone: &'a mut dyn Phone,
    pub(super) redactor: Redactor,
    pub(super) app: &'a Package,
}

/// A dump as the phone gave it.
pub(crate) struct RawDump {
    observation: Observation,
    asked_at: Instant,
}

impl<'a> Device<'a> {
    pub(super) async fn observe(&mut self) -> Result<RawDump, PhoneError> {
        let asked_at = self.phone.clock();
        let observed =
            self.phone.observe().await.map_err(|error| self.redactor.hide_in_error(error));
        Ok(RawDump { observation: observed?, asked_at })
    }

    pub(super) fn redact(
        &self,
        RawDump { mut observation, asked_at }: RawDump,
    ) -> RedactedDump<'a> {
        let hidden = self.redactor.hide_in_dump(&observation.xml);
        let shows_secret = hidden.map(|hidden| observation.xml = hidden.into()).is_some();
        RedactedDump { observation, shows_secret, app: self.app, asked_at }
    }

    pub(super) async fn snapshot(&mut self) -> Result<Snapshot, PhoneError> {
        let dump = self.observe().await?;
        Ok(Snapshot::parse(self.redact(dump)))
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        let mut action = action.clone();
        if let Action::Text { text, .. } | Action::Open { link: text } = &mut action {
            *text = self.redactor.reveal(text);
        }
        self.phone.perform(&action).await.map_err(|error| self.redactor.hide_in_error(error))
    }

    /// `seen` is the latest look, which tells where the secrets are.
    pub(super) async fn screenshot(
        &mut self,
        seen: &Snapshot,
    ) -> Result<Option<Screenshot>, PhoneError> {
        let screenshot = self.phone.screenshot().await?;
        if !seen.shows_secret {
            return Ok(screenshot);
        }
        let display = self.phone.info().display;
        Ok(screenshot.zip(seen.screen().ok()).map(|(shot, screen)| masked(shot, screen, display)))
    }

    pub(super) async fn news(&mut self, thorough: bool) -> News {
        let mut news = self.phone.news(thorough).await;
        let crashes = news
            .crashes
            .iter_mut()
            .flat_map(|LoggedCrash { crash, log }| [log, &mut crash.message, &mut crash.stack]);
        let details = news.incidents.iter_mut().map(|(_, detail)| detail);
        let limits = news
            .unsupported
            .iter_mut()
            .flat_map(|Unsupported { error, location }| location.iter_mut().chain([error]));
        crashes.chain(details).chain(limits).for_each(|text| *text = self.redactor.hide(text));
        news
    }
}
