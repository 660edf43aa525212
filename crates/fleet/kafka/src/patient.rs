//! Lets a host start while Kafka is away, since its phones can do without the model.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::ModelName;
use tapswarm_mubot::{AdviceError, Advisor, Prediction, Request};
use tokio::time::sleep;

use crate::{ClusterError, KafkaAdvisor, KafkaSettings, RoundTrips};

const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct PatientAdvisor(OnceLock<Arc<KafkaAdvisor>>);

impl PatientAdvisor {
    /// Fails if a broker answers and refuses. If none answers, it keeps trying in the background.
    pub async fn connect(
        settings: KafkaSettings,
        deadline: Duration,
    ) -> Result<Arc<Self>, ClusterError> {
        match KafkaAdvisor::connect(settings.clone(), deadline).await {
            Err(away @ ClusterError::Unreachable { .. }) => {
                tracing::warn!("phones go without the model for now: {away}");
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
    while let Some(patient) = weak.upgrade().filter(|patient| patient.0.get().is_none()) {
        match KafkaAdvisor::connect(settings.clone(), deadline).await {
            Ok(advisor) => drop(patient.0.set(advisor)),
            Err(ClusterError::Unreachable { .. }) => {}
            Err(refusal) => tracing::warn!("{refusal}"),
        }
        sleep(BETWEEN_ATTEMPTS).await;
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
