//! Identifiers. Each is validated on the way in, so that it is safe in a path or a Redis key.

use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

const MAX_NAME_BYTES: usize = 63;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum IdError {
    #[error("{0:?} is not a campaign id; `tapswarm status` lists them")]
    Campaign(String),
    #[error(
        "{0:?} is not a valid name: use 1 to {MAX_NAME_BYTES} letters, digits, `.`, `-` or `_`, and start with a letter or a digit"
    )]
    Name(String),
    #[error("{0:?} is not a SHA-256 digest in lowercase hexadecimal")]
    Digest(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display)]
pub struct CampaignId(pub Uuid);

/// A lease's fencing number. Every lease gets a higher one than all before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display)]
pub struct Fence(pub u64);

/// The name of a host, a team or a label.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub struct Name(String);

/// The SHA-256 of an APK.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl FromStr for CampaignId {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        text.parse().map(Self).map_err(|_| IdError::Campaign(text.to_owned()))
    }
}

impl TryFrom<String> for Name {
    type Error = IdError;

    fn try_from(text: String) -> Result<Self, IdError> {
        let is_valid = text.len() <= MAX_NAME_BYTES
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
        if is_valid { Ok(Self(text)) } else { Err(IdError::Name(text)) }
    }
}

impl FromStr for Name {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        text.to_owned().try_into()
    }
}

impl Default for Name {
    fn default() -> Self {
        Self("default".to_owned())
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Digest {
    type Error = IdError;

    fn try_from(text: String) -> Result<Self, IdError> {
        let is_valid =
            text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_valid { Ok(Self(text)) } else { Err(IdError::Digest(text)) }
    }
}

impl FromStr for Digest {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        text.to_owned().try_into()
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_be_paths_or_hash_tags() {
        assert!("rack-7.lab_a".parse::<Name>().is_ok());
        for bad in ["", "..", ".hidden", "a/b", "a\\b", "a{b}", "a:b", "a b", &"x".repeat(64)] {
            assert!(bad.parse::<Name>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn digests_are_lowercase_hexadecimal() {
        assert_eq!(Digest::try_from("ab".repeat(32)), Ok(Digest::from([0xab; 32])));
        assert!(Digest::try_from("AB".repeat(32)).is_err());
        assert!(Digest::try_from("../".repeat(21) + "a").is_err());
    }
}
