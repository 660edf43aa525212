//! The librdkafka properties that an operator sets. Any value may be a secret, so none is repeated.

use std::collections::BTreeMap;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;
use rdkafka::types::RDKafkaConfRes;

/// A worker learns of its group and its lag from the statistics.
pub(crate) const STATISTICS_INTERVAL: &str = "statistics.interval.ms";

/// Each property that has two names, with the one that this crate uses last. The client applies
/// properties in no order, so one could not override another under a second name.
const ALIASES: [(&str, &str); 9] = [
    ("compression.codec", "compression.type"),
    ("delivery.timeout.ms", "message.timeout.ms"),
    ("fetch.message.max.bytes", "max.partition.fetch.bytes"),
    ("max.in.flight.requests.per.connection", "max.in.flight"),
    ("message.send.max.retries", "retries"),
    ("metadata.broker.list", "bootstrap.servers"),
    ("queue.buffering.max.ms", "linger.ms"),
    ("request.required.acks", "acks"),
    ("sasl.mechanisms", "sasl.mechanism"),
];

/// librdkafka has accepted each. A later one replaces an earlier one of the same key.
#[derive(Clone, Default)]
pub struct Properties(BTreeMap<String, String>);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum PropertyError {
    #[error("expected KEY=VALUE, with a key such as client.rack")]
    Shape,
    #[error("librdkafka has no property {0}; its names differ from those of Kafka's Java client")]
    Unknown(String),
    #[error("{0} belongs to Kafka's Java client; {1}")]
    ForJava(String, &'static str),
    #[error("this build of librdkafka does not take that value for {0}")]
    Value(String),
    #[error("{STATISTICS_INTERVAL} cannot be changed, since a worker's readiness depends on it")]
    Reserved,
}

impl Properties {
    /// Takes `KEY=VALUE`. Spaces around either are dropped, and all else is taken as it is.
    pub fn add(&mut self, pair: &str) -> Result<(), PropertyError> {
        let (key, value) = pair.split_once('=').ok_or(PropertyError::Shape)?;
        let (key, value) = (key.trim(), value.trim());
        check(key, value)?;
        let usual = ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, name)| name);
        self.0.insert(usual.to_owned(), value.to_owned());
        Ok(())
    }

    /// Takes a file's text. An error comes with the number of its line.
    pub fn add_lines(&mut self, text: &str) -> Result<(), (usize, PropertyError)> {
        let text = text.replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r']).map(str::trim)) {
            if !line.is_empty() && !line.starts_with(['#', '!']) {
                self.add(line).map_err(|error| (number, error))?;
            }
        }
        Ok(())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub(crate) fn apply(&self, config: &mut ClientConfig) {
        config.extend(self.0.clone());
    }
}

fn check(key: &str, value: &str) -> Result<(), PropertyError> {
    if key == STATISTICS_INTERVAL {
        return Err(PropertyError::Reserved);
    }
    if let Some(advice) = advice_for_java(key) {
        return Err(PropertyError::ForJava(key.to_owned(), advice));
    }
    // A stray line of a secret can end in `=` too, and must not be quoted as a key.
    let is_like_a_key = key.contains('.')
        && key.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "._".contains(c));
    match ClientConfig::new().set(key, value).create_native_config() {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(RDKafkaConfRes::RD_KAFKA_CONF_INVALID, ..)) => {
            Err(PropertyError::Value(key.to_owned()))
        }
        Err(KafkaError::ClientConfig(..)) if is_like_a_key => {
            Err(PropertyError::Unknown(key.to_owned()))
        }
        Err(_) => Err(PropertyError::Shape),
    }
}

fn advice_for_java(key: &str) -> Option<&'static str> {
    match key {
        "sasl.jaas.config" => Some("set sasl.username and sasl.password"),
        "ssl.truststore.location" | "ssl.truststore.password" | "ssl.truststore.type" => {
            Some("give the CA's certificate to --kafka-ca, in PEM")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_people_write_it_and_the_last_word_holds() {
        let mut properties = Properties::default();
        let text = "# ours\r\n\r\n! old\r  sasl.password = a=b#c\\d \t\nacks=0\n\
                    request.required.acks=all\nclient.rack=";
        properties.add_lines(text).unwrap();
        let read: Vec<_> = properties.0.iter().map(|(key, value)| [key, value]).collect();
        assert_eq!(read, [["acks", "all"], ["client.rack", ""], ["sasl.password", "a=b#c\\d"]]);
    }

    #[test]
    fn a_bad_line_is_named_without_its_secret() {
        for (line, words) in [
            ("hunter2", "KEY=VALUE"),
            ("hunter2==", "KEY=VALUE"),
            ("sasl.password: hunter2=", "KEY=VALUE"),
            ("sasl.password=hunter2\0", "KEY=VALUE"),
            ("sasl.pasword=hunter2", "no property sasl.pasword"),
            ("security.protocol=hunter2", "that value for security.protocol"),
            ("sasl.jaas.config=Module required password=\"hunter2\";", "set sasl.username"),
            ("statistics.interval.ms=0", "readiness"),
        ] {
            let text = format!("acks=1\r\n{line}");
            let (number, error) = Properties::default().add_lines(&text).unwrap_err();
            let message = error.to_string();
            assert_eq!(number, 2);
            assert!(message.contains(words) && !message.contains("hunter2"), "{message}");
        }
    }
}
