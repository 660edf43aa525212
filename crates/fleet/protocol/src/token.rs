//! Bearer tokens, as a server knows them.

use std::str::FromStr;

use sha2::{Digest, Sha256};

const MIN_BYTES: usize = 16;

/// Only its digest is kept, so the time that a comparison takes tells nothing about it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Token([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("needs {MIN_BYTES} or more printable ASCII characters; `openssl rand -hex 24` makes one")]
pub struct WeakTokenError;

impl Token {
    /// What an `authorization` header presents, if its scheme is `Bearer`.
    pub fn presented(header: &str) -> Option<Self> {
        let (scheme, token) = header.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| Self::of(token.trim()))
    }

    fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }
}

impl FromStr for Token {
    type Err = WeakTokenError;

    fn from_str(text: &str) -> Result<Self, WeakTokenError> {
        let text = text.trim();
        let is_fit = text.len() >= MIN_BYTES && text.bytes().all(|byte| byte.is_ascii_graphic());
        is_fit.then(|| Self::of(text)).ok_or(WeakTokenError)
    }
}
