//! App models: what a simulated phone runs.

mod app_model;
mod error;
mod file;
mod link;

pub use app_model::{AppModel, CrashIndex, Edge, Outcome, PlantedCrash, ScreenIndex};
pub use error::ModelError;
