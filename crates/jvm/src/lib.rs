//! Phones that run an APK's own code on Android's framework, each in a confined JVM.

mod confine;

pub use confine::{ConfineError, Sandbox};
