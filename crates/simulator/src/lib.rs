//! Simulated phones that run app models.

mod adbd;
mod agent;
mod android;
mod apk;
mod commands;
mod fault;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod in_process;
mod log;
mod machine;
mod model;
mod scenery;
mod score;
mod shell;
mod tcp_rack;
#[cfg(test)]
mod tests;
mod wireframe;

pub use fault::{Fault, FaultError, FaultRate};
pub use in_process::SimulatedRack;
pub use model::{AppModel, ModelError};
pub use tcp_rack::{RackError, RackOptions, TcpRack};
