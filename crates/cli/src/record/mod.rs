//! `tapswarm record`, and recordings of `getevent` that were made without it.

mod import;
mod live;
mod saved;

pub use import::{ImportArgs, import};
pub use live::{Args, execute};
pub use saved::{Panel, inspect};
