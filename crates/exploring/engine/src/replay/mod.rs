//! Takes recorded steps again: a crash's, a baseline's or a script's.

mod baseline;
mod player;
mod script_player;

pub(crate) use baseline::replay_baseline;
pub(crate) use player::{Player, Run};
pub use player::{ReplayOutcome, replay};
pub use script_player::{ScriptOutcome, replay_script};
