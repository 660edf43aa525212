//! What memory and Redis both provide: a snapshot, and a write that succeeds only on top of it.

use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::Cause;
use uuid::Uuid;

use crate::fleet::{Fleet, UnixMillis};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum StoreError {
    #[error("the campaign store is unreachable: {0}")]
    Unreachable(#[source] Cause),
    #[error("the campaign store cannot be read: {0}")]
    Unreadable(#[source] Cause),
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub(crate) fleet: Fleet,
    /// Changes with every commit, and never comes back.
    pub(crate) revision: Uuid,
    pub(crate) now: UnixMillis,
}

#[async_trait]
pub trait CampaignStore: Send + Sync {
    async fn load(&self) -> Result<Snapshot, StoreError>;

    /// Replaces the fleet, all or nothing. Returns false if it has changed since `base` was loaded.
    async fn commit(&self, base: &Snapshot, next: &Fleet) -> Result<bool, StoreError>;

    /// Takes or renews the lead for `term`, unless another coordinator has it. A term of zero
    /// gives it up.
    async fn lead(&self, coordinator: Uuid, term: Duration) -> Result<bool, StoreError>;
}
