//! A client of the adb server's protocol.
//!
//! Every request has a connection of its own, so dropping a future abandons nothing shared.

mod address;
mod device;
mod listing;
mod script;
mod server;
mod sync;

pub use address::AddressError;
pub(crate) use address::ServerAddress;
pub(crate) use device::{Device, Output, QUICK};
pub(crate) use script::ShellCommand;
pub(crate) use server::{Server, Stream};
