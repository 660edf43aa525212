//! Takes recorded steps again: a crash's, a baseline's or a script's.

mod baseline;
mod player;
mod script_player;
mod touch;

pub(crate) use baseline::{open_regressions, replay_baseline};
pub(crate) use player::{Player, Run, Scenes};
pub use player::{ReplayOutcome, Replayed, Untested, replay};
pub use script_player::{LastScreen, ScriptOutcome, replay_script};
pub use touch::{Touch, TouchedWidget};
