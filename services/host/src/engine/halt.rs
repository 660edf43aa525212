//! Why a phone stops exploring, and how the trace and the coordinator are told.

use std::io;

use tapswarm_core::trace::EndReason;
use tapswarm_fleet::{ShardEnd, ShardOutcome};
use tapswarm_phone::PhoneError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Budget,
    Cancelled,
    Released(String),
    Failed(String),
    /// Another try on this phone would end the same way.
    Unfit(String),
}

impl Halt {
    pub(super) fn into_parts(self) -> (EndReason, ShardEnd) {
        let (reason, outcome, detail) = match self {
            Self::Budget => (EndReason::Budget, ShardOutcome::Spent, String::new()),
            Self::Cancelled => (EndReason::Interrupted, ShardOutcome::Stopped, String::new()),
            Self::Released(detail) => (EndReason::Released, ShardOutcome::Stopped, detail),
            Self::Failed(detail) => (EndReason::Failed, ShardOutcome::Failed, detail),
            Self::Unfit(detail) => (EndReason::Failed, ShardOutcome::Unfit, detail),
        };
        (reason, ShardEnd { outcome, detail })
    }
}

impl From<PhoneError> for Halt {
    fn from(error: PhoneError) -> Self {
        match error {
            PhoneError::Gone(why) | PhoneError::Failed(why) => Self::Failed(why),
            PhoneError::Refused(why) => Self::Unfit(why),
        }
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Failed(format!("cannot write the trace: {error}"))
    }
}
