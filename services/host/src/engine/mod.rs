//! The campaign engine: what one phone does under one lease.

mod counsel;
mod explorer;
mod halt;
mod permit;
mod player;
mod recorder;
mod recovery;
mod shard;
mod situation;
mod stand;
#[cfg(test)]
mod tests;
mod triager;

pub(crate) use permit::Stop;
pub use player::{ReplayOutcome, replay};
pub(crate) use shard::{Campaign, Services, Shard, ShardHandle};
