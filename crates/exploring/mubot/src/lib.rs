//! MUBot (Peng et al., ICSME 2022), and a widget scorer beside it.
//!
//! Training and serving both get their inputs from `features`, so they cannot drift apart.

mod advisor;
mod bundle;
pub mod features;
mod local;
mod mixture;
mod models;
mod on_rten;
mod prediction;
mod predictor;
mod request;
mod runtime;

pub use advisor::{AdviceError, Advisor};
pub use bundle::{Bundle, BundleError, Manifest};
pub use local::LocalAdvisor;
pub use mixture::{Kernel, Mixture};
pub use models::{Models, ModelsError};
pub use on_rten::RtenRuntime;
pub use prediction::Prediction;
pub use predictor::{CacheCounts, Predictor};
pub use request::{History, MAX_TARGETS, Request, SCREENS};
pub use runtime::{Input, Part, Runtime, RuntimeError, Values};

#[cfg(test)]
mod tests;
