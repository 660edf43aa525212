//! Failures of a phone, sorted by what the caller can do about them.

use tapswarm_core::Cause;

/// Each names the next thing to do, where there is one.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum PhoneError {
    /// The phone or the adb server is out of reach: wait with [`crate::Phone::reconnect`].
    #[error(transparent)]
    Gone(Cause),
    /// This call failed or ran out of time, and the next may work.
    #[error(transparent)]
    Failed(Cause),
    /// Trying again is useless: the APK does not fit the phone, the app is not installed, the
    /// phone forbids injected input.
    #[error(transparent)]
    Refused(Cause),
}

impl PhoneError {
    pub fn gone(why: impl Into<Cause>) -> Self {
        Self::Gone(why.into())
    }

    pub fn failed(why: impl Into<Cause>) -> Self {
        Self::Failed(why.into())
    }

    pub fn refused(why: impl Into<Cause>) -> Self {
        Self::Refused(why.into())
    }
}
