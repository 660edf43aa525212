//! Lets a host start while Kafka is of no use, since its phones can do without the model.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use backon::{BackoffBuilder, ExponentialBuilder};
use tapswarm_core::ModelName;
use tapswarm_mubot::{AdviceError, Advisor, Prediction, Request};
use tokio::time::sleep;

use crate::{ClusterError, KafkaAdvisor, KafkaSettings, RoundTrips};

const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(2);
/// A cluster that refuses waits for its operator, and every host of the fleet is asking it.
const LONGEST_BETWEEN_REFUSALS: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct PatientAdvisor(OnceLock<Arc<KafkaAdvisor>>);

impl PatientAdvisor {
    /// Fails if the host's own settings are wrong. Otherwise it keeps trying in the background.
    pub async fn connect(
        settings: KafkaSettings,
        deadline: Duration,
    ) -> Result<Arc<Self>, ClusterError> {
        match KafkaAdvisor::connect(settings.clone(), deadline).await {
            Err(trouble) if !trouble.is_bad_input() => {
                tracing::warn!("phones continue without the model for now: {trouble}");
                let patient = Arc::<Self>::default();
                tokio::spawn(keep_trying(Arc::downgrade(&patient), settings, deadline));
                Ok(patient)
            }
            connected => Ok(Arc::new(Self(connected?.into()))),
        }
    }

    pub fn round_trips(&self) -> RoundTrips {
        self.0.get().map(|advisor| advisor.round_trips()).unwrap_or_default()
    }
}

async fn keep_trying(weak: Weak<PatientAdvisor>, settings: KafkaSettings, deadline: Duration) {
    let mut after_refusals = ExponentialBuilder::new()
        .with_min_delay(BETWEEN_ATTEMPTS)
        .with_max_delay(LONGEST_BETWEEN_REFUSALS / 2)
        // It adds up to as much again.
        .with_jitter()
        .without_max_times()
        .build();
    while let Some(patient) = weak.upgrade() {
        let pause = match KafkaAdvisor::connect(settings.clone(), deadline).await {
            Ok(advisor) => return drop(patient.0.set(advisor)),
            Err(ClusterError::Unreachable { .. }) => BETWEEN_ATTEMPTS,
            Err(refusal) => {
                tracing::warn!("{refusal}");
                after_refusals.next().unwrap_or(LONGEST_BETWEEN_REFUSALS)
            }
        };
        sleep(pause).await;
    }
}

#[async_trait]
impl Advisor for PatientAdvisor {
    async fn predict(
        &self,
        model: &ModelName,
        request: Request,
    ) -> Result<Prediction, AdviceError> {
        let away = || AdviceError::Missed("Kafka has not been reached yet".into());
        self.0.get().ok_or_else(away)?.predict(model, request).await
    }
}
