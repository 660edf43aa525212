//! What a host exports. docs/fleet/telemetry.md lists it.

use std::sync::LazyLock;

use tapswarm_telemetry::{Counter, Gauge};

pub(crate) struct Metrics {
    pub(crate) heartbeats: Counter,
    pub(crate) spool: Gauge,
    pub(crate) spool_limit: Gauge,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    heartbeats: Counter::by(
        "outcome",
        &["answered", "failed"],
        "tapswarm_heartbeats",
        "Heartbeats sent",
    ),
    spool: Gauge::new("tapswarm_spool_bytes", "Results not yet delivered"),
    spool_limit: Gauge::new(
        "tapswarm_spool_limit_bytes",
        "The spool's size at which phones are paused",
    ),
});
