//! Takes a phone to the screens that its campaign aims at, by the routes of earlier campaigns.
//!
//! `targets` says what is aimed at, `pilot` takes turns with the strategy, `journey` follows and
//! mends routes, which `planner` chooses, and `sweep` tries a screen's widgets.

mod journey;
mod pilot;
mod planner;
mod sweep;
mod targets;

pub use pilot::Pilot;
pub use targets::Targets;
