//! Findings, of which crashes are the gravest, and the failures that are the phone's own.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantNames};

use crate::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, IntoStaticStr, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum CrashKind {
    Java,
    Native,
    Anr,
    /// A screen broke one of the campaign's own rules.
    Invariant,
    /// The kinds from here on are findings beyond crashes. These two are unhandled errors.
    Dart,
    Javascript,
    /// The app's process ended, and the log told of no crash.
    Death,
    Leak,
    /// A rotation emptied a field.
    LostInput,
    StrictMode,
    UnlabelledTarget,
    SmallTarget,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Critical,
    Major,
    /// It shows whenever its screen does, so it is recorded once and its steps are not cut down.
    Minor,
}

impl CrashKind {
    pub fn severity(self) -> Severity {
        match self {
            Self::Java | Self::Native | Self::Anr | Self::Invariant => Severity::Critical,
            Self::Dart | Self::Javascript | Self::Death | Self::Leak | Self::LostInput => {
                Severity::Major
            }
            Self::StrictMode | Self::UnlabelledTarget | Self::SmallTarget => Severity::Minor,
        }
    }

    /// Only these are in a report's `crashes`, and fail a job by default.
    pub fn is_crash(self) -> bool {
        self.severity() == Severity::Critical
    }

    /// Only a look at the screen tells of it, and the log does not.
    pub fn is_on_screen(self) -> bool {
        matches!(
            self,
            Self::Invariant | Self::LostInput | Self::UnlabelledTarget | Self::SmallTarget
        )
    }

    /// The app cannot be used any further.
    pub fn ends_app(self) -> bool {
        matches!(self, Self::Java | Self::Native | Self::Anr | Self::Death)
    }
}

/// One occurrence of a crash, or of another finding. Every text in it comes from the app and is untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    pub kind: CrashKind,
    /// The process's name without its `:suffix`; empty where the log does not say.
    pub package: String,
    /// The outermost exception's class, the signal's name, or the kind of ANR.
    pub error: String,
    pub message: String,
    pub signature: Signature,
    /// What release 0.1 made of it, where that differs. Its baselines and replays name that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_signature: Option<Signature>,
    /// The frame that a developer would open first, as the log printed it.
    pub location: Option<String>,
    /// The whole report without logcat's line prefixes: causes and frames, or the backtrace.
    pub stack: String,
}

impl Crash {
    pub fn has(&self, signature: Signature) -> bool {
        self.signature == signature || self.former_signature == Some(signature)
    }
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
