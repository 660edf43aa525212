//! Questions to the model and its answers, carried by Kafka.

mod advisor;
mod cluster;
mod error;
mod error_listener;
mod patient;
mod round_trips;
mod routes;
mod settings;
mod topics;
pub mod wire;

pub use advisor::KafkaAdvisor;
pub use cluster::{Cluster, Reader};
pub use error::ClusterError;
pub use patient::PatientAdvisor;
pub use round_trips::RoundTrips;
pub use settings::{KafkaSettings, Login, Mechanism, Prefix};
