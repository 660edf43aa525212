//! The recording portal: lends a campaign's phones to testers in their browsers.

mod key;
mod lobby;
mod server;
mod tester;
#[cfg(test)]
mod tests;

pub use key::{Key, KeyError, TesterId};
pub use server::serve;
pub use tester::{Checks, Rules};
