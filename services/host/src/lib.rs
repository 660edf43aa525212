//! The host worker: keeps a rack's phones and runs the engine on them.

#[cfg_attr(not(feature = "remote"), expect(dead_code, reason = "the spool is remote"))]
mod metrics;
mod phone_task;
#[cfg(feature = "remote")]
mod remote;
mod worker;

#[cfg(feature = "remote")]
pub use remote::RemoteLink;
pub use worker::{Backends, Host, HostSettings};
