//! The campaign store of a fleet. `docs/redis.md` lists the keys.

mod mirror;
mod records;
mod store;

pub use store::RedisStore;
