//! The two Java programs: their sources in this binary, and their compiled form on the disk.

mod error;
mod fetch;
mod installed;
mod jars;
mod pins;
mod program;

pub use error::{FetchError, RuntimeError};
pub use fetch::fetch;
pub(crate) use installed::Runtime;
pub(crate) use program::{Program, RUNNER, TRANSLATOR};
