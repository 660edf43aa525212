//! The recording portal: lends a campaign's phones to testers in their browsers.

mod hurdles;
mod key;
mod ledger;
mod lobby;
mod server;
mod tester;
#[cfg(test)]
mod tests;
mod view;

pub use hurdles::{PhoneLog, Prospect};
pub use key::{Key, KeyError, TesterId};
pub use ledger::Ledger;
pub use server::serve;
pub use tester::{Checks, Rules};
