//! A crash as read from a phone's log, and the failures that are the phone's own.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

use crate::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum CrashKind {
    Java,
    Native,
    Anr,
    /// A screen broke one of the campaign's own rules.
    Invariant,
}

/// One occurrence of a crash. Every text in it comes from the app and is untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    pub kind: CrashKind,
    /// The process's name without its `:suffix`; empty where the log does not say.
    pub package: String,
    /// The outermost exception's class, the signal's name, or the kind of ANR.
    pub error: String,
    pub message: String,
    pub signature: Signature,
    /// The frame that a developer would open first, as the log printed it.
    pub location: Option<String>,
    /// The whole report without logcat's line prefixes: causes and frames, or the backtrace.
    pub stack: String,
}

/// Something that the app needed and a JVM phone lacks, so that the app is not to blame. Both texts
/// are untrusted.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unsupported {
    pub error: String,
    /// The app's frame that met it.
    pub location: Option<String>,
}

impl Unsupported {
    /// Stands for all that a full list has no room for.
    pub fn others() -> Self {
        Self { error: "other unsupported calls, too many to list".to_owned(), location: None }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)?;
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))
    }
}
