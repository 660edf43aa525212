//! The campaign store of a fleet. `docs/redis.md` lists the keys.

mod mirror;
mod records;
mod store;
#[cfg(test)]
mod tests;

pub use store::RedisStore;
