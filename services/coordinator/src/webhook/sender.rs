//! Signs notices and sends them, apart from all work that a campaign waits for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, StatusCode, Url};
use ring::hmac;
use tapswarm_core::explain;
use tapswarm_protocol::{CampaignId, CampaignStatus};
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::notice;
use crate::Coordinator;
use crate::metrics::METRICS;

const MIN_SECRET_BYTES: usize = 16;
const LOOK_EVERY: Duration = Duration::from_millis(500);
const DEADLINE: Duration = Duration::from_secs(10);
const NOTICES_AT_ONCE: usize = 32;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// About an hour in all.
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_secs(1))
    .with_max_delay(LONGEST_PAUSE)
    .with_jitter()
    .with_max_times(15);

pub struct Webhook {
    client: Client,
    /// Slack's is a secret, so no error or log holds it.
    url: Url,
    key: hmac::Key,
}

#[derive(Debug, thiserror::Error)]
pub enum WebhookError {
    #[error("the webhook's URL must be a complete URL that starts with http:// or https://")]
    Url,
    #[error("the webhook's secret needs at least {MIN_SECRET_BYTES} characters")]
    WeakSecret,
    #[error("cannot set up the webhook")]
    Client(#[source] reqwest::Error),
}

struct Refusal {
    why: String,
    /// The least time before another try. Absent if none would help.
    wait: Option<Duration>,
}

impl Webhook {
    pub fn new(url: &str, secret: &str) -> Result<Self, WebhookError> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        if secret.len() < MIN_SECRET_BYTES {
            return Err(WebhookError::WeakSecret);
        }
        // A redirect would turn the request into a GET, or carry it to another host.
        let client = Client::builder().timeout(DEADLINE).redirect(Policy::none());
        Ok(Self {
            url: url.ok_or(WebhookError::Url)?,
            client: client.build().map_err(WebhookError::Client)?,
            key: hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()),
        })
    }

    /// What is owed is in the store, so the next leader sends what this one could not.
    pub async fn run(self, coordinator: Arc<Coordinator>, shutdown: CancellationToken) {
        let (webhook, mut sending) =
            (Arc::new(self), BTreeMap::<CampaignId, JoinHandle<()>>::new());
        while shutdown.run_until_cancelled(sleep(LOOK_EVERY)).await.is_some() {
            // Before the look, so that a notice which is settled meanwhile is not sent again.
            sending.retain(|_, task| !task.is_finished());
            let Ok(owed) = coordinator.owed_notices().await else { continue };
            sending
                .iter()
                .filter(|(id, _)| owed.iter().all(|it| it.id != **id))
                .for_each(|(_, task)| task.abort());
            for status in owed {
                if sending.len() < NOTICES_AT_ONCE && !sending.contains_key(&status.id) {
                    sending.insert(
                        status.id,
                        tokio::spawn(webhook.clone().tell(status, coordinator.clone())),
                    );
                }
            }
        }
        sending.values().for_each(JoinHandle::abort);
    }

    async fn tell(self: Arc<Self>, status: CampaignStatus, coordinator: Arc<Coordinator>) {
        let (campaign, body, mut pauses) =
            (status.id, notice::body(&status).to_string(), RETRIES.build());
        let outcome = loop {
            let Err(Refusal { why, wait }) = self.send(campaign, &body).await else {
                break "delivered";
            };
            let Some((least, pause)) = wait.zip(pauses.next()) else {
                tracing::warn!(%campaign, "gave up on notifying the webhook: {why}");
                break "dropped";
            };
            tracing::info!(%campaign, "the webhook will be tried again: {why}");
            METRICS.notices.add_to("retried", 1);
            sleep(pause.max(least.min(LONGEST_PAUSE))).await;
        };
        METRICS.notices.add_to(outcome, 1);
        if let Err(error) = coordinator.settle_notice(campaign).await {
            tracing::warn!(%campaign, "the webhook may be notified twice: {error}");
        }
    }

    async fn send(&self, campaign: CampaignId, body: &str) -> Result<(), Refusal> {
        let timestamp = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let tag = hmac::sign(&self.key, format!("{timestamp}.{body}").as_bytes());
        let signature = String::from_iter(tag.as_ref().iter().map(|byte| format!("{byte:02x}")));
        let request = (self.client.post(self.url.clone()).body(body.to_owned()))
            .header(CONTENT_TYPE, "application/json")
            .header("x-tapswarm-delivery", campaign.to_string())
            .header("x-tapswarm-timestamp", timestamp)
            .header("x-tapswarm-signature", format!("sha256={signature}"));
        let response = request.send().await.map_err(|error| Refusal {
            why: explain(&error.without_url()),
            wait: Some(Duration::ZERO),
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let is_passing = status.is_server_error()
            || matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        let asked =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let wait = is_passing.then(|| Duration::from_secs(asked.unwrap_or(0)));
        Err(Refusal { why: format!("it answered {status}"), wait })
    }
}
