//! How a child process ended, in words.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::BrokenCap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExitCause {
    Exited(ExitStatus),
    Broke(BrokenCap),
    TimedOut(Duration),
    /// By its owner.
    Stopped,
}

#[derive(Clone, Debug)]
pub(crate) struct Ending {
    pub cause: ExitCause,
    /// The end of what it wrote to its standard error. Untrusted.
    pub errors: String,
}

impl Ending {
    pub fn code(&self) -> Option<i32> {
        if let ExitCause::Exited(status) = self.cause { status.code() } else { None }
    }

    /// Stack frames are passed over.
    pub fn last_words(&self) -> Option<&str> {
        self.errors.lines().rfind(|line| line.starts_with(|first: char| first.is_alphanumeric()))
    }
}

/// Follows a subject, as in `the translator …`.
impl fmt::Display for ExitCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => match status.signal() {
                Some(signal) => write!(f, "was ended by signal {signal}"),
                None => write!(f, "ended with status {}", status.code().unwrap_or_default()),
            },
            Self::Broke(breach) => breach.fmt(f),
            Self::TimedOut(deadline) => write!(f, "gave no answer in {} s", deadline.as_secs()),
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        self.last_words().iter().try_for_each(|words| write!(f, " ({words})"))
    }
}
