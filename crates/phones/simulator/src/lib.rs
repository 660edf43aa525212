//! Simulated phones that run app models in the campaign's own process. `tapswarm-adbd` builds
//! phones for adb from the same modules.

mod in_process;
pub mod log;
pub mod machine;
pub mod model;
pub mod score;
pub mod system_screens;
#[cfg(test)]
mod tests;
pub mod wireframe;

pub use in_process::SimulatedRack;
pub use model::{AppModel, ModelError};
