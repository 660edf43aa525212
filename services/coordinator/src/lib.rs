//! The coordinator: queues campaigns, leases phones and has reports built.

mod artifacts;
mod coordinator;
mod error;
mod fleet;
mod schedule;
mod settings;
mod status;
mod store;

pub use artifacts::{ArtifactError, Artifacts, ResultsFolder};
pub use coordinator::Coordinator;
pub use error::CoordinatorError;
pub use settings::Policy;
pub use status::{CampaignStatus, DeviceState, DeviceStatus, Ending, Phase};
pub use store::{CampaignStore, MemoryStore, StoreError};
