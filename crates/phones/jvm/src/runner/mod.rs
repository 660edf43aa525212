//! The process that is one phone, and what is said to it.

mod connection;
mod protocol;
#[cfg(test)]
mod tests;

pub(crate) use connection::{Runner, RunnerLoss};
pub(crate) use protocol::{Reply, Request};
