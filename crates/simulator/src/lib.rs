//! Simulated phones that run app models.

mod in_process;
mod log;
mod machine;
mod model;
mod scenery;
mod score;
#[cfg(test)]
mod tests;
mod wireframe;

pub use in_process::SimulatedRack;
pub use model::{AppModel, ModelError};
