//! Why Kafka cannot be used.

use rdkafka::error::{KafkaError, RDKafkaErrorCode};

#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("cannot reach Kafka at {brokers}: {reason}; check --kafka, and that a broker runs")]
    Unreachable { brokers: String, reason: String },
    #[error("cannot sign in to Kafka: {0}; check --kafka-ca, the user and the password")]
    Denied(String),
    #[error("cannot use the topic {topic}: {cause}; create it, or check the user's rights")]
    Topic { topic: String, cause: KafkaError },
    #[error("cannot make a Kafka client")]
    Client(#[from] KafkaError),
    #[error("cannot start a thread")]
    Thread(#[from] std::io::Error),
}

impl ClusterError {
    /// A broker that goes away in the middle of a call is no fault of the topic.
    pub(crate) fn of_topic(brokers: &str, topic: &str, cause: KafkaError) -> Self {
        use RDKafkaErrorCode::{
            AllBrokersDown, BrokerTransportFailure, OperationTimedOut, Resolve,
        };
        match cause.rdkafka_error_code() {
            Some(AllBrokersDown | BrokerTransportFailure | OperationTimedOut | Resolve) => {
                Self::Unreachable { brokers: brokers.to_owned(), reason: cause.to_string() }
            }
            _ => Self::Topic { topic: topic.to_owned(), cause },
        }
    }
}
