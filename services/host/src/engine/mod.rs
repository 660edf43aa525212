//! The campaign engine: what one phone does under one lease.

mod campaign;
mod chronicle;
mod code_meter;
mod counsel;
mod decision;
mod discreet;
mod explorer;
mod halt;
mod limits;
mod looking;
mod masking;
mod moves;
mod people;
mod permit;
mod player;
mod recorder;
mod recovery;
mod regression;
mod scribe;
mod script_player;
mod shard;
mod situation;
mod stand;
mod steering;
mod stopwatch;
#[cfg(test)]
mod tests;
mod triager;
mod vault;

pub(crate) use campaign::Campaign;
pub(crate) use permit::Stop;
pub use player::{ReplayOutcome, replay};
pub use script_player::{ScriptOutcome, replay_script};
pub(crate) use shard::{Services, Shard, ShardHandle};
pub use steering::{Helm, Pilot, Steered};
