//! The campaign engine: what one phone does under one lease.

mod counsel;
mod explorer;
mod halt;
mod permit;
mod recorder;
mod recovery;
mod shard;
mod situation;
#[cfg(test)]
mod tests;

pub(crate) use permit::Stop;
pub(crate) use shard::{Campaign, Services, Shard, ShardHandle};
