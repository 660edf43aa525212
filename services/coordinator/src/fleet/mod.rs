//! All that a coordinator knows, as plain data with pure transitions. The time is passed in.

mod advance;
mod campaign;
mod growth;
mod heartbeat;
mod host;
mod requests;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod views;

pub(crate) use campaign::Campaign;
pub(crate) use growth::Growth;
pub(crate) use host::Host;
pub use state::{Fleet, UnixMillis};
pub(crate) use views::Rack;
