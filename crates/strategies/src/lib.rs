//! Exploration strategies, and the guard that has the last word on their actions.
//!
//! A strategy sees the screen, its own memory and the graph. It knows no phone, clock or network.

mod fastbot;
mod forms;
mod guard;
mod monkey;
mod motifs;
mod mubot;
mod nudger;
mod sapienz;
mod strategy;
mod swarm;
#[cfg(test)]
mod tests;
mod texts;
mod touchables;

pub use guard::permits;
pub use nudger::Nudger;
pub use strategy::{Briefing, Choice, Proposal, Strategy, View, new_strategy};
pub use touchables::scored_targets;
