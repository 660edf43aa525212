//! An activity's name, in any of the ways that people write one.

use std::str::FromStr;

use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An activity, such as `com.app.ui.Cart`, `com.app/.ui.Cart`, `.ui.Cart` or `Cart`, or the name
/// that the campaign gives a screen. A trailing `*` matches any ending.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(try_from = "String")]
pub struct ActivityName(String);

impl TryFrom<String> for ActivityName {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        written.parse()
    }
}

impl FromStr for ActivityName {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        // The package is dropped: a debug build's often has a suffix that its classes lack.
        let name = written.trim().split_once('/').map_or(written.trim(), |(_, class)| class);
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
        };
        let stem = name.strip_suffix(".*").or(name.strip_suffix('*')).unwrap_or(name);
        if stem.strip_prefix('.').unwrap_or(stem).split('.').all(is_word) || is_screen_name(stem) {
            Ok(Self(name.to_owned()))
        } else {
            Err(format!("{written:?} is not an activity's name, such as com.app.Cart or .Cart"))
        }
    }
}

/// Such as `Order history`.
pub(crate) fn is_screen_name(name: &str) -> bool {
    let is_barred = |c: char| c.is_control() || "./*".contains(c);
    !name.is_empty() && name.trim() == name && !name.contains(is_barred)
}

impl ActivityName {
    /// In any case.
    pub fn is(&self, screen_name: &str) -> bool {
        let (own, other) = (self.0.to_lowercase(), screen_name.to_lowercase());
        own.strip_suffix('*').map_or(own == other, |start| other.starts_with(start))
    }

    /// No class can have such a name.
    pub(crate) fn needs_a_screen(&self) -> bool {
        self.0.contains(|c: char| !c.is_alphanumeric() && !"_$.*".contains(c))
    }

    pub fn matches(&self, class: &str) -> bool {
        let name = self.0.trim_start_matches('.');
        let mut endings = class.match_indices('.').map(|(dot, _)| &class[dot + 1..]).chain([class]);
        match name.strip_suffix('*') {
            Some(start) => endings.any(|ending| ending.starts_with(start)),
            None => endings.any(|ending| ending == name),
        }
    }
}
