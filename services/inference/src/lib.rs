//! The inference worker: requests from Kafka, answered by ONNX Runtime.

mod expiry;
mod member;
mod metrics;
mod on_ort;
mod responder;
mod worker;

pub use on_ort::{OnnxRuntime, OrtError, OrtRuntime, Provider};
pub use responder::{Counts, Reply, Responder};
pub use worker::{Batching, serve};
