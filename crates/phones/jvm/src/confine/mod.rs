//! Confines a program that handles a stranger's code. `docs/reference/confinement.md` says what is stopped.
//!
//! Nothing here needs a privilege or a namespace. A process can restrict only itself, so tapswarm
//! starts its own binary, which enters a [`Sandbox`] and then becomes the program.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod linux;
mod sandbox;
#[cfg(target_os = "linux")]
mod syscalls;

pub(crate) use sandbox::ENVIRONMENT;
pub use sandbox::{ConfineError, Sandbox};
