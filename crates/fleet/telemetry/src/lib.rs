//! Metrics and probes of the services. Like the log, they belong to the whole process, and cost next
//! to nothing until `tapswarm-otel` exports them.

mod instruments;
mod vitals;

pub use instruments::{Counter, EXPORTER, Gauge, Histogram, Kind, Recorder, Scale};
pub use vitals::{VITALS, pulse};

/// The `tracing` target of a step's spans, which is enabled only where they are exported.
pub const SPANS: &str = "otel";
