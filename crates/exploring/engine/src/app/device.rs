//! The only way that texts pass to and from a phone. Secrets go in by name, and never come out.

use std::sync::Arc;

use tapswarm_core::{Action, Display, Package, Unsupported};
use tapswarm_phone::{LoggedCrash, News, Observation, Phone, PhoneError, Screenshot};
use tokio::time::Instant;

use super::entered::EnteredActivities;
use super::masking::masked;
use super::snapshot::RedactedDump;
use super::{Redactor, Snapshot};

pub(super) struct Device<'a> {
    pub(super) phone: &'a mut dyn Phone,
    pub(super) redactor: Redactor,
    pub(super) app: &'a Package,
    pub(super) display: Arc<Display>,
    /// Taken just before the latest dump, so that nothing stands between that and the action.
    pub(super) early_picture: Option<Screenshot>,
    pub(super) showed_secret: bool,
    pub(super) entered: EnteredActivities,
}

/// A dump as the phone gave it.
pub(crate) struct RawDump {
    observation: Observation,
    asked_at: Instant,
}

impl<'a> Device<'a> {
    pub(super) async fn observe(&mut self, with_picture: bool) -> Result<RawDump, PhoneError> {
        // A phone that is gone fails the dump too.
        self.early_picture =
            if with_picture { self.phone.screenshot().await.ok().flatten() } else { None };
        let asked_at = self.phone.clock();
        let observed =
            self.phone.observe().await.map_err(|error| self.redactor.hide_in_error(error));
        Ok(RawDump { observation: observed?, asked_at })
    }

    pub(super) fn redact(
        &mut self,
        RawDump { mut observation, asked_at }: RawDump,
    ) -> RedactedDump<'a> {
        if let Some(own) =
            observation.activity.as_ref().filter(|it| it.package == self.app.as_str())
        {
            self.entered.see(&own.class);
        }
        let hidden = self.redactor.hide_in_dump(&observation.xml);
        let unredacted =
            hidden.map(|hidden| std::mem::replace(&mut observation.xml, hidden.into()));
        let shows_secret = unredacted.is_some();
        if std::mem::replace(&mut self.showed_secret, shows_secret) && !shows_secret {
            // The secret may have left between the picture and the dump, which alone tells where it is.
            self.early_picture = None;
        }
        RedactedDump {
            observation,
            unredacted,
            app: self.app,
            display: self.display.clone(),
            asked_at,
        }
    }

    /// With a picture, if the look before had one.
    pub(super) async fn snapshot(&mut self) -> Result<Snapshot, PhoneError> {
        let dump = self.observe(self.early_picture.is_some()).await?;
        Ok(Snapshot::parse(self.redact(dump)))
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<(), PhoneError> {
        self.early_picture = None;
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
        let screenshot = match self.early_picture.take() {
            Some(early) => Some(early),
            None => self.phone.screenshot().await?,
        };
        if !seen.shows_secret() {
            return Ok(screenshot);
        }
        let display = self.phone.info().display;
        Ok(screenshot.zip(seen.screen().ok()).map(|(shot, screen)| masked(shot, screen, display)))
    }

    pub(super) async fn news(&mut self, thorough: bool) -> News {
        let mut news = self.phone.news(thorough).await;
        let crashes = news.crashes.iter_mut().flat_map(|LoggedCrash { crash, log }| {
            let texts = [log, &mut crash.error, &mut crash.message, &mut crash.stack];
            texts.into_iter().chain(&mut crash.location)
        });
        let details = news.incidents.iter_mut().map(|(_, detail)| detail);
        let limits = news
            .unsupported
            .iter_mut()
            .flat_map(|Unsupported { error, location }| location.iter_mut().chain([error]));
        crashes.chain(details).chain(limits).for_each(|text| *text = self.redactor.hide(text));
        news
    }
}
