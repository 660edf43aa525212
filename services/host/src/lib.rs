//! The host worker: keeps a rack's phones and runs the step loop on them.

mod engine;
mod health;
mod keeper;
mod link;
mod metrics;
mod remote;
mod worker;

pub use engine::{Helm, Pilot, ReplayOutcome, ScriptOutcome, Steered, replay, replay_script};
pub use health::HealthLimits;
pub use link::{Link, LinkError};
pub use remote::RemoteLink;
pub use worker::{Backends, Host, HostSettings};
