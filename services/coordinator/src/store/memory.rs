//! The campaign store of an embedded campaign.

use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::Instant;
use uuid::Uuid;

use super::{CampaignStore, Snapshot, StoreError};
use crate::fleet::{Fleet, UnixMillis};

pub struct MemoryStore {
    origin: (Instant, UnixMillis),
    state: Mutex<(u128, Fleet)>,
    leader: Mutex<Option<(Uuid, Instant)>>,
}

impl MemoryStore {
    /// Its clock starts at `since_epoch` and runs with Tokio's, so it can be virtual.
    pub fn new(since_epoch: Duration) -> Self {
        Self {
            origin: (Instant::now(), UnixMillis(0) + since_epoch),
            state: Mutex::default(),
            leader: Mutex::default(),
        }
    }
}

#[async_trait]
impl CampaignStore for MemoryStore {
    async fn load(&self) -> Result<Snapshot, StoreError> {
        let (revision, fleet) = self.state.lock().clone();
        Ok(Snapshot {
            fleet,
            revision: Uuid::from_u128(revision),
            now: self.origin.1 + self.origin.0.elapsed(),
        })
    }

    async fn commit(&self, base: &Snapshot, next: &Fleet) -> Result<bool, StoreError> {
        let mut state = self.state.lock();
        let is_current = state.0 == base.revision.as_u128();
        if is_current {
            *state = (state.0 + 1, next.clone());
        }
        Ok(is_current)
    }

    async fn lead(&self, coordinator: Uuid, term: Duration) -> Result<bool, StoreError> {
        let (mut leader, now) = (self.leader.lock(), Instant::now());
        let may_lead = leader.is_none_or(|(holder, until)| holder == coordinator || until <= now);
        if may_lead {
            *leader = Some((coordinator, now + term));
        }
        Ok(may_lead)
    }
}
