//! Why an app has no translation.

use std::io;
use std::path::PathBuf;

use tapswarm_core::Cause;
use tapswarm_device::ApkError;
use tapswarm_phone::PhoneError;

use crate::runtime::RuntimeError;

#[derive(Debug, thiserror::Error)]
pub enum TranslateError {
    #[error(transparent)]
    Apk(#[from] ApkError),
    /// The translator found the APK's code corrupt.
    #[error("the app's code cannot be read: {0}")]
    BadCode(String),
    /// The translator broke down on this APK, and would again.
    #[error("the app's code cannot be translated: the translator {0}")]
    Failed(String),
    /// The machine may be at fault, as when its disk is full.
    #[error("the translator {0}")]
    Died(String),
    #[error("an APK changed while it was read; try again")]
    Changed,
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error("cannot keep a translation in {}: {cause}; set XDG_CACHE_HOME to a writable folder", folder.display())]
    Cache { folder: PathBuf, cause: io::Error },
}

impl TranslateError {
    /// Whether the APK is at fault, rather than tapswarm or the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Apk(_) | Self::BadCode(_))
    }

    /// A copy, if translating the same APKs again is useless.
    pub(super) fn lasting(&self) -> Option<Self> {
        match self {
            Self::BadCode(why) => Some(Self::BadCode(why.clone())),
            Self::Failed(why) => Some(Self::Failed(why.clone())),
            _ => None,
        }
    }
}

impl From<TranslateError> for PhoneError {
    fn from(error: TranslateError) -> Self {
        if error.is_bad_input() || error.lasting().is_some() {
            Self::Refused(Cause::of(error))
        } else {
            Self::Failed(Cause::of(error))
        }
    }
}
