//! A connection to Redis that has deadlines and mends itself.

mod client;
mod error;
mod link;
mod target;
#[cfg(test)]
mod tests;

pub use client::Redis;
pub use error::RedisError;

/// Starts every key.
pub const KEY_PREFIX: &str = "tapswarm:v1:";
