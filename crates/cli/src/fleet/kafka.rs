//! The flags by which hosts and inference workers find Kafka.

use std::path::PathBuf;

use tapswarm_config::text_file;
use tapswarm_kafka::{ClusterError, KafkaSettings, Login, Mechanism, Prefix};

use crate::exit::{Failure, OrFailure};

#[derive(clap::Args)]
#[command(next_help_heading = "Kafka")]
pub struct KafkaArgs {
    /// A broker's HOST:PORT; repeat it for more
    #[arg(long, value_name = "ADDR", env = "TAPSWARM_KAFKA", value_delimiter = ',')]
    kafka: Vec<String>,
    /// Begins the names of topics and consumer groups
    #[arg(long, value_name = "NAME", env = "TAPSWARM_KAFKA_PREFIX", default_value = "tapswarm")]
    kafka_prefix: Prefix,
    /// Connect with TLS
    #[arg(long, env = "TAPSWARM_KAFKA_TLS")]
    kafka_tls: bool,
    /// Connect with TLS, and trust this authority, in PEM, in place of the system's
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_CA")]
    kafka_ca: Option<PathBuf>,
    /// Sign in with SASL as this user
    #[arg(long, value_name = "USER", env = "TAPSWARM_KAFKA_USER")]
    kafka_user: Option<String>,
    /// Other users can read flags, so prefer the variable
    #[arg(long, value_name = "PASSWORD", env = "TAPSWARM_KAFKA_PASSWORD", hide_env_values = true)]
    kafka_password: Option<String>,
    /// plain, scram-sha-256 or scram-sha-512
    #[arg(long, value_name = "NAME", env = "TAPSWARM_KAFKA_MECHANISM")]
    #[arg(default_value = "scram-sha-512")]
    kafka_mechanism: Mechanism,
}

impl KafkaArgs {
    /// Nothing if no broker is named.
    pub fn settings(&self) -> Result<Option<KafkaSettings>, Failure> {
        let brokers: Vec<_> =
            self.kafka.iter().filter(|broker| !broker.is_empty()).cloned().collect();
        if brokers.is_empty() {
            return Ok(None);
        }
        let is_address = |address: &str| {
            let parts = address.rsplit_once(':').filter(|_| !address.contains(['/', '@', ' ']));
            parts.is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
        };
        // It is not repeated, since a URL may hold a password.
        if !brokers.iter().all(|broker| is_address(broker)) {
            return Err(Failure::bad_input("--kafka takes HOST:PORT, such as kafka.example:9092"));
        }
        let given = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
        let login = match (given(&self.kafka_user), given(&self.kafka_password)) {
            (Some(user), Some(password)) => {
                Some(Login { mechanism: self.kafka_mechanism, user, password })
            }
            (None, None) => None,
            _ => return Err(Failure::bad_input("--kafka-user and --kafka-password go together")),
        };
        let authority = self.kafka_ca.as_deref().map(text_file::read_pem).transpose()?;
        Ok(Some(KafkaSettings {
            brokers: brokers.join(","),
            prefix: self.kafka_prefix.clone(),
            uses_tls: self.kafka_tls || authority.is_some(),
            authority: authority.map(|pem| String::from_utf8_lossy(&pem).into_owned()),
            login,
        }))
    }
}

pub fn blame<T>(result: Result<T, ClusterError>) -> Result<T, Failure> {
    match result {
        Err(ClusterError::Denied(_) | ClusterError::Client(_)) => result.or_bad_input(),
        _ => result.or_trouble(),
    }
}
