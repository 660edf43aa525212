//! A crash as read from a phone's log.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

impl CrashKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Java => "java",
            Self::Native => "native",
            Self::Anr => "anr",
            Self::Invariant => "invariant",
        }
    }
}

impl fmt::Display for CrashKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
