//! Strategy `sapienz` (Mao, Harman and Jia, ISSTA 2016): NSGA-II over suites of event sequences.

mod agent;
mod genes;
mod variation;

pub(crate) use agent::Sapienz;
