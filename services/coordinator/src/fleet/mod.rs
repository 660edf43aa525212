//! All that a coordinator knows, as plain data with pure transitions. The time is passed in.

mod advance;
mod campaign;
mod coverage_curve;
mod heartbeat;
mod host;
mod requests;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod views;

pub(crate) use campaign::Campaign;
pub(crate) use coverage_curve::CoverageCurve;
pub(crate) use host::Host;
pub use state::{Fleet, UnixMillis};
pub(crate) use views::Rack;
