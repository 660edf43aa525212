//! State graphs in Redis, for a fleet. `docs/fleet/redis.md` lists the keys.

mod atlas;
mod campaign;
#[cfg(test)]
mod compatibility;
mod courier;
mod encoding;
mod graphs;
mod outbox;
mod replica;
mod reuse;
mod session;
mod snapshot;
mod subscription;
#[cfg(test)]
mod suite;
#[cfg(test)]
mod tests;

pub use graphs::RedisGraphs;
