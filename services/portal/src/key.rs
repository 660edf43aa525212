//! Signs links and completion codes, so that no list of either has to be kept.

use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};
use serde::{Deserialize, Serialize};

/// A key's text is this, a dot and its secret. It also fixes the form of links and codes.
const FORMAT: u32 = 1;
const SECRET_BYTES: usize = 32;
/// A code is only ever checked by the operator, so 64 bits are beyond guessing.
const CODE_TAG_BYTES: usize = 8;
/// Of the part of a link after the `#`. `link.js` knows it too.
const TOKEN_CHARS: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[derive(Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[display("{}", hex(_0))]
pub struct TesterId([u8; 6]);

pub struct Key(hmac::Key);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum KeyError {
    #[error("it is not a portal's key; remove it to have a new one made, which voids all links")]
    Malformed,
    #[error("it has key format {0}, and this tapswarm reads format {FORMAT}; upgrade tapswarm")]
    NewerFormat(u32),
    #[error("the system gives no random numbers")]
    NoRandomness,
}

/// What a genuine link says.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Pass {
    pub(crate) tester: TesterId,
    pub(crate) expires_unix: u64,
}

fn random<const N: usize>() -> Result<[u8; N], KeyError> {
    let mut bytes = [0; N];
    SystemRandom::new().fill(&mut bytes).map(|()| bytes).map_err(|_| KeyError::NoRandomness)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

impl TesterId {
    fn parse(text: &str) -> Option<Self> {
        Some(Self(*u64::from_str_radix(text, 16).ok()?.to_be_bytes().last_chunk()?))
    }
}

impl From<TesterId> for String {
    fn from(tester: TesterId) -> Self {
        tester.to_string()
    }
}

impl TryFrom<String> for TesterId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        Self::parse(&text).ok_or("that is not a tester's id")
    }
}

impl Key {
    /// The text of a new key.
    pub fn generate() -> Result<String, KeyError> {
        Ok(format!("{FORMAT}.{}", URL_SAFE_NO_PAD.encode(random::<SECRET_BYTES>()?)))
    }

    /// A new tester, and the part of their link after the `#`.
    pub fn invite(&self, expires_unix: u64) -> Result<(TesterId, String), KeyError> {
        let tester = TesterId(random()?);
        let claim = [b"L", &tester.0[..], &expires_unix.to_be_bytes()].concat();
        let tag = hmac::sign(&self.0, &claim);
        Ok((tester, URL_SAFE_NO_PAD.encode([&claim, tag.as_ref()].concat())))
    }

    pub(crate) fn read(&self, token: &str) -> Option<Pass> {
        let bytes = URL_SAFE_NO_PAD.decode(token).ok()?;
        let (claim, tag) = bytes.split_last_chunk::<32>()?;
        hmac::verify(&self.0, claim, tag).ok()?;
        let (tester, expiry) = claim.strip_prefix(b"L")?.split_first_chunk()?;
        Some(Pass {
            tester: TesterId(*tester),
            expires_unix: u64::from_be_bytes(expiry.try_into().ok()?),
        })
    }

    /// The genuine token in a link that a mail program or a chat has mangled.
    pub(crate) fn find_token<'l>(&self, link: &'l str) -> Option<&'l str> {
        let starts = 0..link.len().min(4 * TOKEN_CHARS);
        let mut candidates = starts.filter_map(|start| link.get(start..start + TOKEN_CHARS));
        candidates.find(|token| self.read(token).is_some())
    }

    pub(crate) fn code(&self, tester: TesterId) -> String {
        let tag = hmac::sign(&self.0, &[b"C", &tester.0[..]].concat());
        format!("{tester}-{}", hex(&tag.as_ref()[..CODE_TAG_BYTES]))
    }

    /// Whose completion code this is, if it is genuine.
    pub fn verify(&self, code: &str) -> Option<TesterId> {
        let tester = TesterId::parse(code.trim().split_once('-')?.0)?;
        self.code(tester).eq_ignore_ascii_case(code.trim()).then_some(tester)
    }
}

impl FromStr for Key {
    type Err = KeyError;

    fn from_str(text: &str) -> Result<Self, KeyError> {
        let (format, secret) = text.trim().split_once('.').ok_or(KeyError::Malformed)?;
        let format = format.parse().map_err(|_| KeyError::Malformed)?;
        if format > FORMAT {
            return Err(KeyError::NewerFormat(format));
        }
        let secret =
            URL_SAFE_NO_PAD.decode(secret).ok().filter(|bytes| bytes.len() == SECRET_BYTES);
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, &secret.ok_or(KeyError::Malformed)?)))
    }
}
