//! What a worker exports. docs/fleet/telemetry.md lists it.

use std::time::Duration;

use tapswarm_telemetry::{Counter, Gauge, Histogram, Scale};

use crate::Counts;

pub(crate) struct Metrics {
    requests: Counter,
    cache: Counter,
    exported: Counts,
    batch_size: Histogram,
    batch_time: Histogram,
    pub(crate) lag: Gauge,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let outcomes = ["answered", "expired", "malformed", "refused", "failed"];
        Self {
            requests: Counter::by(
                "outcome",
                &outcomes,
                "tapswarm_inference_requests",
                "Requests read",
            ),
            cache: Counter::by(
                "result",
                &["hit", "miss"],
                "tapswarm_inference_cache_lookups",
                "Layouts looked up",
            ),
            exported: Counts::default(),
            batch_size: Histogram::new(
                Scale::Count,
                "tapswarm_inference_batch_size",
                "Requests answered in one batch",
            ),
            batch_time: Histogram::new(
                Scale::Brief,
                "tapswarm_inference_batch_seconds",
                "The time that a batch took",
            ),
            lag: Gauge::new(
                "tapswarm_inference_consumer_lag",
                "Requests waiting in this worker's partitions",
            ),
        }
    }

    /// `now` is the counts after a batch that took `time`.
    pub(crate) fn note_batch(&mut self, now: Counts, time: Duration) {
        let before = std::mem::replace(&mut self.exported, now);
        self.requests.add_to("answered", now.answered - before.answered);
        self.requests.add_to("expired", now.expired - before.expired);
        self.requests.add_to("malformed", now.malformed - before.malformed);
        self.requests.add_to("refused", now.refused - before.refused);
        self.requests.add_to("failed", now.failed - before.failed);
        self.cache.add_to("hit", now.layouts_cached - before.layouts_cached);
        self.cache.add_to("miss", now.layouts_computed - before.layouts_computed);
        if now.answered > before.answered {
            self.batch_size.count((now.answered - before.answered) as usize);
            self.batch_time.time(time);
        }
    }
}
