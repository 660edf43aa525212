//! How a campaign names its model.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::NameError;

const BEST: &str = "default";
const PAPER: &str = "mubot";
const MAX_VERSION_BYTES: usize = 63;

/// `default` or `mubot` for whichever bundle is served first, or `VERSION` or `VERSION:mubot` for
/// one bundle in particular. `mubot` is the paper's network without the widget scorer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ModelName {
    version: Option<String>,
    is_paper_only: bool,
}

impl ModelName {
    pub fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    pub fn is_paper_only(&self) -> bool {
        self.is_paper_only
    }
}

impl FromStr for ModelName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let is_version = |version: &str| {
            (1..=MAX_VERSION_BYTES).contains(&version.len())
                && version.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
                && ![BEST, PAPER].contains(&version)
        };
        let (version, head) = match text {
            BEST | PAPER => (None, text),
            _ => text.split_once(':').map_or((Some(text), BEST), |(it, head)| (Some(it), head)),
        };
        if !version.is_none_or(is_version) || ![BEST, PAPER].contains(&head) {
            return Err(NameError::Model(text.to_owned()));
        }
        Ok(Self { version: version.map(str::to_owned), is_paper_only: head == PAPER })
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.version, self.is_paper_only) {
            (None, false) => f.write_str(BEST),
            (None, true) => f.write_str(PAPER),
            (Some(version), false) => f.write_str(version),
            (Some(version), true) => write!(f, "{version}:{PAPER}"),
        }
    }
}

impl TryFrom<String> for ModelName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl From<ModelName> for String {
    fn from(name: ModelName) -> Self {
        name.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip_and_paths_are_no_names() {
        for text in ["default", "mubot", "shop-3", "shop-3:mubot"] {
            let name: ModelName = text.parse().unwrap();
            assert_eq!(
                (name.to_string(), name.is_paper_only()),
                (text.into(), text.ends_with("mubot"))
            );
        }
        for text in ["", "a.zip", "a/b", "a:b", "mubot:mubot", ":mubot"] {
            assert!(text.parse::<ModelName>().is_err(), "{text}");
        }
    }
}
