//! What went wrong with Redis, and what to do about it.

use std::borrow::Cow;
use std::error::Error;
use std::io;
use std::sync::Arc;

use redis::ErrorKind;

use crate::target::{Target, Topology};

/// Never holds the password, and so never the URL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct RedisError {
    message: Cow<'static, str>,
    pub(crate) severity: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// The connection was closed or refused. A new one may work at once.
    Closed,
    /// The server is silent, or serves nobody for now.
    Unavailable,
    /// The server takes no writes for now, but the connection is sound.
    Full,
    /// Waiting will not help.
    Lasting,
}

impl RedisError {
    pub(crate) const BAD_URL: Self = Self::setting(
        "the Redis URL is not valid; write redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], redis+sentinel://HOST:PORT[,HOST:PORT]/NAME or redis+cluster://HOST:PORT[,HOST:PORT], with rediss for TLS, and percent-encode the password",
    );
    pub(crate) const BAD_AUTHORITY: Self = Self::setting(
        "the Redis certificate authority is not a PEM certificate; check the file given as --redis-ca",
    );
    pub(crate) const AUTHORITY_WITHOUT_TLS: Self =
        Self::setting("--redis-ca needs TLS; start the Redis URL with rediss://");

    const fn setting(message: &'static str) -> Self {
        Self { message: Cow::Borrowed(message), severity: Severity::Lasting }
    }

    /// Whether the same call may succeed later, with no change of settings.
    pub fn is_passing(&self) -> bool {
        self.severity != Severity::Lasting
    }

    /// Whether the server answers, and takes no writes for want of memory, disk or replicas.
    pub fn is_full(&self) -> bool {
        self.severity == Severity::Full
    }

    fn at(address: &Target, severity: Severity, problem: &str) -> Self {
        Self { message: format!("Redis at {address} {problem}").into(), severity }
    }

    pub(crate) fn silent(address: &Target) -> Self {
        let problem = "does not answer in time; check its load, the network, and whether the URL needs redis:// or rediss://";
        Self::at(address, Severity::Unavailable, problem)
    }

    pub(crate) fn unreplicated(address: &Target) -> Self {
        let problem = "has lost a replica or is no longer the primary, so a write may be lost; wait a \
             few seconds";
        Self::at(address, Severity::Unavailable, problem)
    }

    pub(crate) fn unexpected_cluster(address: &Target) -> Self {
        let problem =
            "is part of a Redis Cluster; write its URL as redis+cluster://HOST:PORT[,HOST:PORT]";
        Self::at(address, Severity::Lasting, problem)
    }

    pub(crate) fn explain(address: &Target, error: &redis::RedisError) -> Self {
        let detail = error.detail().unwrap_or_default();
        // The client drops the code of an error that `SELECT` meets.
        let is_anonymous = detail.starts_with("Authentication required");
        let code = if is_anonymous {
            "NOAUTH"
        } else {
            wrapped_code(detail).or(error.code()).unwrap_or_default()
        };
        let has_sentinels = matches!(address.topology, Topology::Sentinel { .. });
        let is_cluster = matches!(address.topology, Topology::Cluster);
        let (severity, problem) = match (error.kind(), code) {
            _ if detail.starts_with("max number of clients") => {
                (Severity::Unavailable, "has too many clients; raise its maxclients".to_owned())
            }
            (ErrorKind::AuthenticationFailed, _) | (_, "NOAUTH" | "WRONGPASS") if has_sentinels => (
                Severity::Lasting,
                "refuses the login; check --redis-sentinel-password, the user in the URL and --redis-password".to_owned(),
            ),
            // The server's own words may quote the arguments of `AUTH`.
            (ErrorKind::AuthenticationFailed, _) | (_, "NOAUTH") => (
                Severity::Lasting,
                "refuses the login; check the user in the URL and --redis-password".to_owned(),
            ),
            (ErrorKind::Io, _) if is_tls_failure(error) => (
                Severity::Lasting,
                format!(
                    "fails the TLS handshake ({error}); check --redis-ca, and that the certificate names this host"
                ),
            ),
            (ErrorKind::Io, _) => (
                Severity::Closed,
                format!(
                    "is unreachable ({error}); check that it runs there, and whether the URL needs redis:// or rediss://"
                ),
            ),
            (ErrorKind::Parse, _) => (
                Severity::Unavailable,
                "does not speak Redis's protocol; check the port in the URL".to_owned(),
            ),
            (ErrorKind::MasterNameNotFoundBySentinel, _) => (
                Severity::Unavailable,
                "has no working primary of that name; wait for a failover, or check the name at the URL's end".to_owned(),
            ),
            (_, "MOVED" | "ASK") if !is_cluster => return Self::unexpected_cluster(address),
            (ErrorKind::ClusterConnectionNotFound, _) => {
                (Severity::Closed, format!("has a shard that cannot be reached ({error})"))
            }
            // While a slot moves, a script and its keys can be on different nodes.
            (_, code)
                if matches!(code, "MOVED" | "ASK" | "TRYAGAIN" | "NOSCRIPT")
                    || detail.contains("non local key") =>
            {
                (Severity::Closed, format!("is moving its data between nodes ({error}); wait for it"))
            }
            _ if detail.contains("cluster support disabled") => (
                Severity::Lasting,
                "is not a Cluster; write its URL as redis://HOST:PORT".to_owned(),
            ),
            // The client says so of a Cluster whose slots have no nodes yet.
            (ErrorKind::Client, _) | (_, "LOADING" | "BUSY" | "MASTERDOWN" | "CLUSTERDOWN") => {
                (Severity::Unavailable, format!("is not ready ({error}); wait for it"))
            }
            // After a failover, a new connection to the same name reaches the new primary.
            (_, "READONLY") => {
                (Severity::Unavailable, "is a read-only replica; name the primary".to_owned())
            }
            (_, "UNBLOCKED") => (
                Severity::Unavailable,
                format!("has changed its role ({error}); wait for the new primary"),
            ),
            (_, "OOM" | "MISCONF" | "NOREPLICAS") => {
                (Severity::Full, format!("refuses writes ({error}); check its memory, disk and replicas"))
            }
            _ => (
                Severity::Lasting,
                format!(
                    "refuses a call ({error}); check its version and the user's ACL rights against docs/fleet/redis.md"
                ),
            ),
        };
        Self::at(address, severity, &problem)
    }
}

/// Before 7.0, Redis gives a script's failed command as `Error running script (…): …: -CODE words`.
fn wrapped_code(detail: &str) -> Option<&str> {
    let words = detail.strip_prefix("Error running script")?.split(' ');
    let mut codes = words.filter_map(|word| word.strip_prefix('-'));
    codes.find(|code| !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_uppercase()))
}

fn is_tls_failure(error: &redis::RedisError) -> bool {
    let source =
        error.source().and_then(|cause| cause.downcast_ref::<Arc<dyn Error + Send + Sync>>());
    let inner =
        source.and_then(|cause| cause.downcast_ref::<io::Error>()).and_then(io::Error::get_ref);
    inner.is_some_and(|cause| cause.is::<rustls::Error>())
}
