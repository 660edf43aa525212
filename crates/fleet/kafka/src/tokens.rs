//! The current token for SASL's OAUTHBEARER, which all of a process's clients share.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;

use crate::TokenEndpoint;

/// Of a token's file, or of an endpoint's answer.
pub(crate) const MAX_TOKEN_BYTES: u64 = 256 << 10;
const SOONEST_RENEWAL: Duration = Duration::from_secs(1);
const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum TokenSource {
    File(PathBuf),
    Endpoint(Box<TokenEndpoint>),
}

/// No message holds a token, a secret or the endpoint's URL.
#[derive(Debug, thiserror::Error)]
pub enum TokenError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("{} must hold one token and nothing else", .0.display())]
    NotAToken(PathBuf),
    #[error("the token endpoint answered {0}; check its URL, the client's id, secret and scope")]
    Refused(reqwest::StatusCode),
    #[error("the token endpoint is unavailable for now: {0}")]
    Unavailable(String),
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
}

#[derive(Clone)]
pub(crate) enum Tokens {
    File(PathBuf),
    /// By a thread of its own, so that a slow endpoint holds up no messages.
    Renewed(Arc<Mutex<String>>),
}

impl Tokens {
    /// Blocks until there is a first token.
    pub(crate) fn start(source: &TokenSource) -> Result<Self, TokenError> {
        match source {
            TokenSource::File(path) => read(path).map(|_| Self::File(path.clone())),
            TokenSource::Endpoint(endpoint) => {
                let grant = endpoint.ask()?;
                let current = Arc::new(Mutex::new(grant.token));
                let (endpoint, weak) = (endpoint.clone(), Arc::downgrade(&current));
                let renew = move || keep_renewing(&endpoint, &weak, grant.lifetime);
                let spawned = thread::Builder::new().name("tokens".into()).spawn(renew);
                spawned.map(|_| Self::Renewed(current)).map_err(TokenError::Thread)
            }
        }
    }

    pub(crate) fn current(&self) -> Result<String, TokenError> {
        match self {
            Self::File(path) => read(path),
            Self::Renewed(current) => Ok(current.lock().clone()),
        }
    }
}

pub(crate) fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())
}

fn read(path: &Path) -> Result<String, TokenError> {
    let mut text = String::new();
    let size = File::open(path)
        .and_then(|file| file.take(MAX_TOKEN_BYTES).read_to_string(&mut text))
        .map_err(|cause| TokenError::Unreadable { path: path.to_owned(), cause })?;
    let token = text.trim();
    if size as u64 == MAX_TOKEN_BYTES || !is_token(token) {
        return Err(TokenError::NotAToken(path.to_owned()));
    }
    Ok(token.to_owned())
}

/// Renews a token halfway through its life, which leaves the other half for an outage.
fn keep_renewing(endpoint: &TokenEndpoint, weak: &Weak<Mutex<String>>, lifetime: Duration) {
    let mut pause = lifetime / 2;
    loop {
        thread::sleep(pause.max(SOONEST_RENEWAL));
        let Some(current) = weak.upgrade() else { return };
        pause = match endpoint.ask() {
            Ok(grant) => {
                *current.lock() = grant.token;
                grant.lifetime / 2
            }
            Err(error) => {
                tracing::warn!("cannot renew the token for Kafka: {error}");
                BETWEEN_ATTEMPTS
            }
        };
    }
}
