//! Simulated phones that a real adb server connects to: an adbd, a shell, Android's commands and the
//! agent, around the simulator's app.

mod adbd;
mod agent;
mod android;
mod apk;
mod commands;
mod fault;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod shell;
mod tcp_rack;
#[cfg(test)]
mod tests;

pub use apk::apk_of;
pub use fault::{Fault, FaultError, FaultRate};
pub use tcp_rack::{RackError, RackOptions, TcpRack};
