//! Validated names of apps, activities and phones.

use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 255;

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum NameError {
    #[error("{0:?} is not an Android package name; expected a name such as com.example.app")]
    Package(String),
    #[error("{0:?} is not a device serial; `adb devices` lists them")]
    Serial(String),
    #[error("{0:?} is not a valid model name; use default, mubot, VERSION or VERSION:mubot")]
    Model(String),
}

/// An application id: Java-like identifiers of ASCII letters, digits and `_`, joined by dots.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub struct Package(String);

/// A phone's name as adb lists it. It can hold any printable text, so it is never used as a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub struct Serial(String);

impl TryFrom<String> for Package {
    type Error = NameError;

    fn try_from(name: String) -> Result<Self, NameError> {
        let is_segment = |segment: &str| {
            segment.starts_with(|first: char| first.is_ascii_alphabetic())
                && segment.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        if name.len() <= MAX_NAME_BYTES && name.split('.').all(is_segment) {
            Ok(Self(name))
        } else {
            Err(NameError::Package(name))
        }
    }
}

impl TryFrom<String> for Serial {
    type Error = NameError;

    fn try_from(name: String) -> Result<Self, NameError> {
        if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.chars().any(char::is_control) {
            Ok(Self(name))
        } else {
            Err(NameError::Serial(name))
        }
    }
}

impl Serial {
    /// Whether adb reaches the phone through a network: by `host:port`, or by wireless debugging.
    pub fn is_networked(&self) -> bool {
        self.0.contains(':') || self.0.contains("._tcp")
    }
}

macro_rules! text_conversions {
    ($name:ident) => {
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = NameError;

            fn from_str(name: &str) -> Result<Self, NameError> {
                name.to_owned().try_into()
            }
        }
    };
}

text_conversions!(Package);
text_conversions!(Serial);

/// An activity and the package that hosts it. The class need not start with the package.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
#[display("{package}/{class}")]
pub struct Component {
    pub package: String,
    /// The full class name.
    pub class: String,
}

impl Component {
    /// Reads Android's `package/class` notation, where `.Name` is short for `package.Name`.
    pub fn parse(text: &str) -> Option<Self> {
        let (package, class) = text.split_once('/')?;
        if package.is_empty() || class.is_empty() {
            return None;
        }
        let class =
            if class.starts_with('.') { format!("{package}{class}") } else { class.to_owned() };
        Some(Self { package: package.to_owned(), class })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn package_names_hold_nothing_that_a_shell_or_a_path_would_read() {
        for good in ["com.Dominos", "android", "a.b_c.d9"] {
            assert_eq!(good.parse::<Package>().unwrap().as_str(), good);
        }
        for bad in ["", "a..b", "a.1b", "a.b; reboot", "../etc", "a.b\n", "应用.app"] {
            assert!(bad.parse::<Package>().is_err(), "{bad:?}");
        }
    }

    #[test]
    fn short_activity_names_are_expanded() {
        assert_eq!(Component::parse("a.b/.ui.Main").unwrap().class, "a.b.ui.Main");
        assert_eq!(Component::parse("a.b/c.Main").unwrap().class, "c.Main");
        assert_eq!(Component::parse("a.b"), None);
    }
}
