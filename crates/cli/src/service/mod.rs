//! The commands that run until they are stopped.

mod common;
pub mod coordinator;
pub mod host;
pub mod inference;
mod kafka;
mod telemetry;

pub use common::RedisArgs;
pub use kafka::KafkaArgs;
