//! Failures of a phone, sorted by what the caller can do about them.

/// Each text is a whole explanation for a person, with the next thing to do where there is one.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum PhoneError {
    /// The phone or the adb server is out of reach: wait with [`crate::Phone::reconnect`].
    #[error("{0}")]
    Gone(String),
    /// This call failed or ran out of time, and the next may work.
    #[error("{0}")]
    Failed(String),
    /// Trying again is useless: the APK does not fit the phone, the app is not installed, the
    /// phone forbids injected input.
    #[error("{0}")]
    Refused(String),
}
