//! Creates the two topics, or checks the ones that are there.

use std::time::Duration;

use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use tokio::runtime::{Builder, Runtime};

use crate::callbacks::Callbacks;
use crate::{ClusterError, KafkaSettings};

/// The most workers that can have work. An operator may make the topics with more.
const PARTITIONS: i32 = 12;
/// The cluster's `default.replication.factor`.
const USUAL_REPLICATION: i32 = -1;
/// A message is of no use after a second, but Kafka only deletes whole segments.
const RETENTION_MS: &str = "60000";
/// What to set to that, from the best down. A managed cluster may refuse either key.
const SHORTENED: [&[&str]; 3] = [&["retention.ms", "segment.ms"], &["retention.ms"], &[]];
const WASTEFUL_RETENTION: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) struct Admin {
    client: AdminClient<Callbacks>,
    runtime: Runtime,
    brokers: String,
}

impl Admin {
    pub(crate) fn new(
        settings: &KafkaSettings,
        callbacks: Callbacks,
    ) -> Result<Self, ClusterError> {
        let client = settings.client(&[]).create_with_context(callbacks)?;
        Ok(Self {
            client,
            runtime: Builder::new_current_thread().build()?,
            brokers: settings.brokers.clone(),
        })
    }

    pub(crate) fn create(&self, topic: &str) -> Result<(), ClusterError> {
        let [best, lesser @ ..] = SHORTENED;
        let (mut keys, mut created) = (best, self.create_with(topic, best));
        for fewer in lesser {
            if created.as_ref().is_err_and(may_be_about_settings) {
                (keys, created) = (fewer, self.create_with(topic, fewer));
            }
        }
        created.map_err(|cause| ClusterError::of_topic(&self.brokers, topic, cause))?;
        if keys != best {
            let left: Vec<_> = best.iter().copied().filter(|key| !keys.contains(key)).collect();
            tracing::warn!(
                "{topic} uses the cluster's default {}, since the cluster refused \
                 {RETENTION_MS}; to save disk, set the lowest value that the cluster allows",
                left.join(" and ")
            );
        }
        Ok(())
    }

    fn create_with(&self, topic: &str, shortened: &[&str]) -> Result<(), KafkaError> {
        let plain = NewTopic::new(topic, PARTITIONS, TopicReplication::Fixed(USUAL_REPLICATION));
        let wanted = shortened.iter().fold(plain, |wanted, key| wanted.set(key, RETENTION_MS));
        match self.runtime.block_on(self.client.create_topics([&wanted], &options()))?.pop() {
            None | Some(Ok(_) | Err((_, RDKafkaErrorCode::TopicAlreadyExists))) => Ok(()),
            Some(Err((_, code))) => Err(KafkaError::AdminOp(code)),
        }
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

fn may_be_about_settings(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{InvalidConfig, InvalidRequest, PolicyViolation};
    matches!(error, KafkaError::AdminOp(InvalidConfig | InvalidRequest | PolicyViolation))
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(PATIENCE)).operation_timeout(Some(PATIENCE / 2))
}
