//! The fleet's records.

use std::collections::BTreeMap;
use std::ops::Add;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_protocol::{CampaignId, Fence, Name};

use super::{Campaign, Host};
use crate::CoordinatorError;

/// A time on the store's clock, which is the one that all coordinators go by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnixMillis(pub u64);

/// Records are copied on write, so a clone is cheap and a store can tell which have changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fleet {
    pub(crate) campaigns: BTreeMap<CampaignId, Arc<Campaign>>,
    pub(crate) hosts: BTreeMap<Name, Arc<Host>>,
    pub(crate) last_fence: Fence,
}

impl Add<Duration> for UnixMillis {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(u64::MAX)))
    }
}

impl UnixMillis {
    pub(crate) fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }
}

impl Fleet {
    pub(crate) fn campaign(&self, id: CampaignId) -> Result<&Campaign, CoordinatorError> {
        self.campaigns.get(&id).map(Arc::as_ref).ok_or(CoordinatorError::UnknownCampaign(id))
    }

    pub(crate) fn campaign_mut(
        &mut self,
        id: CampaignId,
    ) -> Result<&mut Campaign, CoordinatorError> {
        self.campaigns.get_mut(&id).map(Arc::make_mut).ok_or(CoordinatorError::UnknownCampaign(id))
    }

    /// Fences also keep up with the clock, so that none is reused after the store has lost its
    /// last writes.
    pub(super) fn next_fence(&mut self, now: UnixMillis) -> Fence {
        self.last_fence = Fence((self.last_fence.0 + 1).max(now.0 * 1000));
        self.last_fence
    }
}
