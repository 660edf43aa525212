//! Exports a service's metrics, traces and probes through OpenTelemetry.

mod endpoint;
mod export;
mod spans;

pub use export::{Settings, StartError, Telemetry};
pub use spans::{continue_trace, traceparent};
