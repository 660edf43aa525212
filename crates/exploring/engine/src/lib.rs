//! The campaign engine: what one phone does under one lease. Start reading at `explorer.rs`, whose
//! `step` shows a whole step.

mod app;
mod campaign;
mod decider;
mod explorer;
mod halt;
mod health;
mod lease;
mod link;
mod metrics;
mod model_client;
mod people;
mod phone_run;
mod recovery;
mod replay;
mod shard;
mod step;
mod step_timer;
#[cfg(test)]
mod tests;
mod trace;
mod triage;

pub use app::{AppUnderTest, CampaignRules};
pub use campaign::Campaign;
pub use health::HealthLimits;
pub use lease::Stop;
pub use link::{Link, LinkError};
pub use metrics::register_metrics;
pub use replay::{
    LastScreen, ReplayOutcome, Replayed, ScriptOutcome, Touch, TouchedWidget, Untested, replay,
    replay_script,
};
pub use shard::{Services, Shard, ShardHandle};
