//! Keeps two processes on one machine, such as two host workers, from driving the same phone.

use std::env;
use std::fs::{File, TryLockError};

use tapswarm_core::{Hasher, Serial};
use tapswarm_phone::PhoneError;

use crate::adb::ServerAddress;

/// Ends when it is dropped, or with its process.
pub(crate) struct PhoneLock {
    _lock: Option<File>,
}

impl PhoneLock {
    /// Where no lock can be had at all, as on a read-only disk, the phone goes unguarded.
    pub fn take(server: &ServerAddress, serial: &Serial) -> Result<Self, PhoneError> {
        let name = Hasher::new("lock").text(&server.to_string()).text(serial.as_str()).finish();
        let path = env::temp_dir().join(format!("tapswarm-phone-{name:016x}.lock"));
        // Another user's file cannot be written, but can be locked.
        let lock = File::create_new(&path).or_else(|_| File::open(&path)).ok();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(PhoneError::refused(
                "another tapswarm process on this machine holds this phone; stop it, or give each \
                 its own phones with --serial",
            )),
            _ => Ok(Self { _lock: lock }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phone_has_one_keeper_at_a_time() {
        let server = ServerAddress::tcp("", tapswarm_testkit::free_port());
        let take = |serial: &str| PhoneLock::take(&server, &serial.parse().unwrap());
        let _first = take("a/../b").unwrap();
        assert!(take("a/../b").is_err() && take("other").is_ok());
    }
}
