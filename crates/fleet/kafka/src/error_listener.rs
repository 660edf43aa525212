//! Hears librdkafka's statistics, and its complaints. It repeats those at every retry, so few are
//! passed on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::ConsumerContext;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::{ClientContext, Statistics};

const BETWEEN_WARNINGS: Duration = Duration::from_secs(10);

#[derive(Clone, Default)]
pub(crate) struct ErrorListener(Arc<Mutex<ErrorLog>>);

#[derive(Default)]
struct ErrorLog {
    latest: Option<ClientError>,
    /// Absent while starting, when a complaint becomes the error instead.
    quiet_until: Option<Instant>,
    lag: u64,
}

#[derive(Clone)]
pub(crate) struct ClientError {
    pub(crate) reason: String,
    /// The login or the certificate is wrong, so trying again is of no use.
    pub(crate) is_denial: bool,
}

impl ErrorListener {
    pub(crate) fn latest(&self) -> Option<ClientError> {
        self.0.lock().latest.clone()
    }

    pub(crate) fn lag(&self) -> u64 {
        self.0.lock().lag
    }

    pub(crate) fn start_warning(&self) {
        self.0.lock().quiet_until = Some(Instant::now());
    }

    pub(crate) fn warn(&self, reason: &dyn std::fmt::Display) {
        let (mut heard, now) = (self.0.lock(), Instant::now());
        if heard.quiet_until.is_some_and(|until| until <= now) {
            heard.quiet_until = Some(now + BETWEEN_WARNINGS);
            tracing::warn!("Kafka: {reason}");
        }
    }
}

impl ClientContext for ErrorListener {
    fn log(&self, _: RDKafkaLogLevel, facility: &str, message: &str) {
        tracing::debug!(facility, "{message}");
    }

    /// The client's own `consumer_lag` counts from committed offsets, and there are none.
    fn stats(&self, statistics: Statistics) {
        let partitions = statistics.topics.values().flat_map(|topic| topic.partitions.values());
        let being_read = partitions
            .filter(|partition| partition.fetch_state == "active" && partition.app_offset >= 0);
        self.0.lock().lag = being_read
            .map(|partition| (partition.hi_offset - partition.app_offset).max(0) as u64)
            .sum();
    }

    fn error(&self, error: KafkaError, reason: &str) {
        use RDKafkaErrorCode::{AllBrokersDown, Authentication, SSL};
        let code = error.rdkafka_error_code();
        // That one only sums up the others, which name the cause.
        if code != Some(AllBrokersDown) {
            let is_denial = matches!(code, Some(Authentication | SSL));
            self.0.lock().latest = Some(ClientError { reason: reason.to_owned(), is_denial });
            self.warn(&reason);
        }
    }
}

impl ConsumerContext for ErrorListener {}

impl ProducerContext for ErrorListener {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, _)) = result {
            self.warn(error);
        }
    }
}
