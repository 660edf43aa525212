//! The coordinator: queues campaigns, leases phones and has reports built.

mod artifacts;
mod coordinator;
mod error;
mod fleet;
mod metrics;
mod schedule;
mod server;
mod settings;
mod store;

pub use artifacts::{ArtifactError, Artifacts, ObjectArtifacts, ResultsFolder};
pub use coordinator::Coordinator;
pub use error::CoordinatorError;
pub use server::{ServeError, ServerSettings, TlsIdentity, Tokens, serve};
pub use settings::Policy;
pub use store::{CampaignStore, MemoryStore, RedisStore, Screens, StoreError};
use tapswarm_fleet::{CampaignStatus, DeviceState, DeviceStatus, Ending, Phase};
