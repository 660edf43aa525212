//! What Android writes to its log.

mod crash_report;
mod record;

pub(crate) use crash_report::{CrashReport, DropboxEntry, Victim};
pub(crate) use record::{APP_UID, Buffer, FINGERPRINT, Record, SYSTEM_SERVER_PID};
