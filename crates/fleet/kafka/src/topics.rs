//! Creates the two topics, or checks the ones that are there.

use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use tokio::runtime::{Builder, Runtime};

use crate::error_listener::ErrorListener;
use crate::{ClusterError, KafkaSettings};

/// The most workers that can have work. An operator may make the topics with more.
const PARTITIONS: i32 = 12;
/// The cluster's `default.replication.factor`.
const USUAL_REPLICATION: i32 = -1;
/// A message is of no use after a second, but Kafka only deletes whole segments.
const RETENTION_MS: &str = "60000";
const WASTEFUL_RETENTION: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Admin {
    client: AdminClient<ErrorListener>,
    runtime: Runtime,
    brokers: String,
}

impl Admin {
    pub(crate) fn new(
        settings: &KafkaSettings,
        error_listener: ErrorListener,
    ) -> Result<Self, ClusterError> {
        let client = settings.client().create_with_context(error_listener)?;
        Ok(Self {
            client,
            runtime: Builder::new_current_thread().build()?,
            brokers: settings.brokers.clone(),
        })
    }

    pub(crate) fn create(&self, topic: &str) -> Result<(), ClusterError> {
        let wanted = NewTopic::new(topic, PARTITIONS, TopicReplication::Fixed(USUAL_REPLICATION))
            .set("retention.ms", RETENTION_MS)
            .set("segment.ms", RETENTION_MS);
        let created = self.runtime.block_on(self.client.create_topics([&wanted], &options()));
        let cause = match created.map(|mut results| results.pop()) {
            Ok(None | Some(Ok(_) | Err((_, RDKafkaErrorCode::TopicAlreadyExists)))) => {
                return Ok(());
            }
            Ok(Some(Err((_, code)))) => KafkaError::AdminOp(code),
            Err(error) => error,
        };
        Err(ClusterError::of_topic(&self.brokers, topic, cause))
    }

    /// Only warns, and says nothing to a user who may not read the topic's settings.
    pub(crate) fn check_retention(&self, topic: &str) {
        let wanted = [ResourceSpecifier::Topic(topic)];
        let found = self.runtime.block_on(self.client.describe_configs(&wanted, &options()));
        let config = found.into_iter().flatten().flatten().next();
        let value = config.and_then(|config| config.get("retention.ms")?.value.clone());
        let is_short = |ms: &String| {
            ms.parse().is_ok_and(|ms| Duration::from_millis(ms) <= WASTEFUL_RETENTION)
        };
        if let Some(ms) = value.filter(|ms| !is_short(ms)) {
            tracing::warn!(
                "{topic} has retention.ms={ms}, which wastes disk; {RETENTION_MS} is enough"
            );
        }
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE / 2))
}
