//! The coordinator: queues campaigns, leases phones and has reports built.

mod artifacts;
mod coordinator;
mod error;
mod fleet;
mod grpc;
mod metrics;
mod schedule;
mod settings;
mod store;

pub use artifacts::{ArtifactError, Artifacts, ObjectArtifacts, ResultsFolder};
pub use coordinator::Coordinator;
pub use error::CoordinatorError;
pub use grpc::{ServeError, ServerSettings, TlsIdentity, Tokens, serve};
pub use settings::Policy;
pub use store::{CampaignStore, MemoryStore, RedisStore, StoreError};
use tapswarm_fleet::{CampaignStatus, DeviceState, DeviceStatus, Ending, Phase};
