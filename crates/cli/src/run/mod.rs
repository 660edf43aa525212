//! `tapswarm run`: a coordinator and a host worker in one process.

mod command;
mod embedded;
mod link;
mod phones;

pub use command::{Args, execute};
pub use phones::Phones;
