//! Phones behind an adb server, and the APKs that go on them.

mod adb;
pub mod agent;
mod apk;
mod app;
mod changes;
mod driver;
mod examination;
mod incidents;
mod install;
mod lock;
mod log;
mod observer;
mod output;
mod phone;
mod rack;
mod score;
mod stillness;
mod system;
#[cfg(test)]
mod tests;
mod touches;

pub use adb::AddressError;
pub use apk::{Apk, ApkError, ApkErrorKind, PhoneSpec, changes_between, installable, unpack};
pub use examination::Finding;
pub use rack::AdbRack;
pub use touches::Touches;
