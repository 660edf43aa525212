//! The phone's end of the adb protocol.

mod connection;
mod message;
mod shell_service;
mod stream;
mod sync_service;

pub(crate) use connection::listen;
#[cfg(feature = "fuzzing")]
pub(crate) use connection::serve;
