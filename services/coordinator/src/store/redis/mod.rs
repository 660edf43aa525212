//! The campaign store of a fleet. `docs/fleet/redis.md` lists the keys.

mod mirror;
mod records;
mod screens;
mod store;
#[cfg(test)]
mod tests;

pub use screens::Screens;
pub use store::RedisStore;
