//! What Android writes to its log.

mod crash_report;
mod record;

pub use crash_report::{CrashReport, DropboxEntry, FailingProcess};
pub use record::{APP_UID, Buffer, FINGERPRINT, Record, SYSTEM_SERVER_PID};
