//! Polariz's motifs (Mao, Harman and Jia, ASE 2017): their events, their mining and their file.

mod alphabet;
mod corpus;
mod file;
mod mining;
mod roles;
mod search;
#[cfg(test)]
mod tests;
mod transitions;

pub use alphabet::Alphabet;
pub use file::{Found, MotifFile, MotifFileError};
pub use mining::{Settings, mine};
pub use transitions::shortest_transitions;
