//! Metrics, traces and probes of the services. Like the log, they belong to the whole process, and
//! cost next to nothing until a service [starts](Telemetry::start) them.

mod endpoint;
mod export;
mod instruments;
mod spans;
mod vitals;

pub use export::{Settings, StartError, Telemetry};
pub use instruments::{Counter, Gauge, Histogram, Scale};
pub use spans::{SPANS, continue_trace, traceparent};
pub use vitals::pulse;
