//! Phones that run an APK's own code on Android's framework, each in a confined JVM.
//!
//! The Java programs in `jvm/` do the work: the translator turns an APK's dex into JVM classes, and
//! the runner is one phone. This crate sets them up, confines them and speaks to them.

mod checksum;
mod confine;
mod examination;
mod folders;
mod java;
mod launcher;
mod phone;
mod process;
mod rack;
mod runner;
mod runner_log;
mod runtime;
mod session;
mod translation;

pub use confine::{ConfineError, Sandbox};
pub use examination::examine;
pub use launcher::{Settings, SetupError};
pub use rack::{JvmRack, MAX_JVM_PHONES};
pub use runtime::{FetchError, fetch};
pub use translation::{TranslateError, Translation};
