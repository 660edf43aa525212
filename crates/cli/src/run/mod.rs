//! `tapswarm run`: a coordinator and a host worker in one process.

mod command;
mod embedded;
mod link;
mod phones;

pub use command::{Args, Plan, execute};
pub use embedded::CAMPAIGN;
pub use phones::Phones;
