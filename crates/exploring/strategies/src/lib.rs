//! Exploration strategies, and the guard that has the last word on their actions.
//!
//! A strategy sees the screen, its own memory and the graph. It knows no phone, clock or network.

mod bad_input;
mod fastbot;
mod forms;
mod guard;
mod monkey;
mod motifs;
mod mubot;
mod overrides;
mod registry;
mod sapienz;
mod strategy;
mod swarm;
#[cfg(test)]
mod tests;
mod texts;
mod touchables;

pub use forms::fitting_text;
pub use guard::permits;
pub use overrides::SteeringOverrides;
pub use registry::{Registration, new_graph, registration};
pub use strategy::{Choice, Perception, Proposal, Setup, Strategy, View};
pub use touchables::scored_targets;
