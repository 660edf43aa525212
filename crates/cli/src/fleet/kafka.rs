//! The flags by which hosts and inference workers find Kafka.

use std::path::{Path, PathBuf};

use tapswarm_config::{ConfigError, text_file};
use tapswarm_kafka::{
    ClusterError, Identity, KafkaSettings, Login, Mechanism, Prefix, Properties, TokenEndpoint,
    TokenSource, TokenUrl,
};

use crate::exit::{Failure, OrFailure};

#[derive(clap::Args)]
#[command(next_help_heading = "Kafka")]
pub struct KafkaArgs {
    /// A broker's HOST:PORT; repeat it for more
    #[arg(long, value_name = "ADDR", env = "TAPSWARM_KAFKA", value_delimiter = ',')]
    kafka: Vec<String>,
    /// The prefix for the names of topics and consumer groups
    #[arg(long, value_name = "NAME", env = "TAPSWARM_KAFKA_PREFIX", default_value = "tapswarm")]
    kafka_prefix: Prefix,
    /// Connect with TLS
    #[arg(long, env = "TAPSWARM_KAFKA_TLS")]
    kafka_tls: bool,
    /// Connect with TLS, and trust this CA, in PEM, instead of the system's CAs
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_CA")]
    kafka_ca: Option<PathBuf>,
    /// Connect with TLS, and present this client certificate, in PEM
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_CERT")]
    kafka_cert: Option<PathBuf>,
    /// The client certificate's key, in PEM
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_KEY")]
    kafka_key: Option<PathBuf>,
    /// Sign in with SASL as this user. With --kafka-token-url, it is the client's id
    #[arg(long, value_name = "USER", env = "TAPSWARM_KAFKA_USER")]
    kafka_user: Option<String>,
    /// The password for --kafka-user. Prefer the environment variable, since other users can see
    /// flags
    #[arg(long, value_name = "PASSWORD", env = "TAPSWARM_KAFKA_PASSWORD", hide_env_values = true)]
    kafka_password: Option<String>,
    /// The SASL mechanism: plain, scram-sha-256, scram-sha-512 or oauthbearer
    #[arg(long, value_name = "NAME", env = "TAPSWARM_KAFKA_MECHANISM")]
    #[arg(default_value = "scram-sha-512")]
    kafka_mechanism: Mechanism,
    /// For oauthbearer, get tokens from this OIDC endpoint, with the user and password as client id and secret
    #[arg(long, value_name = "URL", env = "TAPSWARM_KAFKA_TOKEN_URL", hide_env_values = true)]
    kafka_token_url: Option<String>,
    /// The scope to ask --kafka-token-url for
    #[arg(long, value_name = "SCOPE", env = "TAPSWARM_KAFKA_TOKEN_SCOPE")]
    kafka_token_scope: Option<String>,
    /// For oauthbearer, read the token from this file, and reread it every few seconds
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_TOKEN_FILE")]
    kafka_token_file: Option<PathBuf>,
    /// A file of librdkafka properties, with one KEY=VALUE on each line. They override the flags
    /// above
    #[arg(long, value_name = "FILE", env = "TAPSWARM_KAFKA_PROPERTIES")]
    kafka_properties: Option<PathBuf>,
    /// Set one librdkafka property; repeat it for more. Keep secrets in --kafka-properties, since
    /// other users can see flags
    #[arg(long, value_name = "KEY=VALUE", env = "TAPSWARM_KAFKA_PROPERTY", hide_env_values = true)]
    kafka_property: Vec<String>,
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
        let authority = self.kafka_ca.as_deref().map(read_pem).transpose()?;
        let identity = self.identity()?;
        Ok(Some(KafkaSettings {
            brokers: brokers.join(","),
            prefix: self.kafka_prefix.clone(),
            uses_tls: self.kafka_tls || authority.is_some() || identity.is_some(),
            login: self.login(authority.as_deref())?,
            authority,
            identity,
            properties: self.properties()?,
        }))
    }

    fn identity(&self) -> Result<Option<Identity>, Failure> {
        match (&self.kafka_cert, &self.kafka_key) {
            (Some(certificate), Some(key)) => {
                Ok(Some(Identity { certificate: read_pem(certificate)?, key: read_pem(key)? }))
            }
            (None, None) => Ok(None),
            _ => Err(Failure::bad_input("--kafka-cert and --kafka-key go together")),
        }
    }

    fn login(&self, authority: Option<&str>) -> Result<Option<Login>, Failure> {
        let credentials = match (given(&self.kafka_user), given(&self.kafka_password)) {
            (Some(user), Some(password)) => Some((user, password)),
            (None, None) => None,
            _ => return Err(Failure::bad_input("--kafka-user and --kafka-password go together")),
        };
        let (mechanism, url) = (self.kafka_mechanism, given(&self.kafka_token_url));
        let scope = given(&self.kafka_token_scope);
        if scope.is_some() && url.is_none() {
            return Err(Failure::bad_input("--kafka-token-scope needs --kafka-token-url"));
        }
        if mechanism != Mechanism::OAUTHBEARER {
            if url.is_some() || self.kafka_token_file.is_some() {
                return Err(Failure::bad_input("a token needs --kafka-mechanism oauthbearer"));
            }
            return Ok(credentials.map(|(user, password)| Login::Password {
                mechanism,
                user,
                password,
            }));
        }
        let source = match (url, credentials, &self.kafka_token_file) {
            (None, None, Some(path)) => TokenSource::File(path.clone()),
            (Some(url), Some((client_id, client_secret)), None) => {
                // It is not repeated, since a URL may hold a password.
                let flawed =
                    || Failure::bad_input("--kafka-token-url takes an https:// or http:// URL");
                let url = TokenUrl::parse(&url).ok_or_else(flawed)?;
                let authority = authority.map(str::to_owned);
                let endpoint = TokenEndpoint { url, client_id, client_secret, scope, authority };
                TokenSource::Endpoint(Box::new(endpoint))
            }
            _ => {
                return Err(Failure::bad_input(
                    "oauthbearer takes either --kafka-token-file alone, or --kafka-token-url with \
                     --kafka-user and --kafka-password",
                ));
            }
        };
        Ok(Some(Login::Token(source)))
    }

    fn properties(&self) -> Result<Properties, Failure> {
        let mut properties = Properties::default();
        if let Some(path) = &self.kafka_properties {
            properties.add_lines(&text_file::read_rules(path)?).map_err(|(line, flaw)| {
                ConfigError::AtLine { path: path.clone(), line, flaw: flaw.to_string() }
            })?;
        }
        // Not left to clap, which quotes what it refuses.
        for pair in self.kafka_property.iter().filter(|pair| !pair.is_empty()) {
            let flawed = |flaw| Failure::bad_input(format!("--kafka-property: {flaw}"));
            properties.add(pair).map_err(flawed)?;
        }
        Ok(properties)
    }
}

fn given(value: &Option<String>) -> Option<String> {
    value.clone().filter(|value| !value.is_empty())
}

fn read_pem(path: &Path) -> Result<String, ConfigError> {
    Ok(String::from_utf8_lossy(&text_file::read_pem(path)?).into_owned())
}

pub fn blame<T>(result: Result<T, ClusterError>) -> Result<T, Failure> {
    match result {
        Err(ref error) if error.is_bad_input() => result.or_bad_input(),
        _ => result.or_trouble(),
    }
}
