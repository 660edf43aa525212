//! What `sapienz`'s phones share: suites under evaluation, and the survivors.

mod pareto;
mod pool;
#[cfg(test)]
mod tests;

pub use pool::{Gene, GeneKind, Population, Suite};
