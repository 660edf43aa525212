//! MUBot (Peng et al., ICSME 2022), and a widget scorer beside it.
//!
//! Training and serving both get their inputs from `features`, so they cannot drift apart.

mod bundle;
pub mod features;
mod mixture;
mod prediction;
mod predictor;
mod request;
mod runtime;

pub use bundle::{Bundle, BundleError, Manifest};
pub use mixture::{Kernel, Mixture};
pub use prediction::Prediction;
pub use predictor::{CacheCounts, Predictor};
pub use request::{History, MAX_TARGETS, Request, SCREENS};
pub use runtime::{Input, Part, Runtime, RuntimeError, Values};

#[cfg(test)]
mod tests;
