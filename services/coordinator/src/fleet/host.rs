//! A host's record. Leases are keyed by phone, so no phone can have two.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, Condition, Fence, Name, PhoneReport};
use uuid::Uuid;

use super::UnixMillis;
use crate::DeviceState;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Host {
    pub(super) instance: Uuid,
    pub(super) sequence: u64,
    pub(super) is_online: bool,
    /// When its leases lapse unless it reports again. Its phones stop earlier, by their own clock.
    pub(super) expires_at: UnixMillis,
    pub(super) labels: BTreeSet<Name>,
    pub(super) is_shutting_down: bool,
    pub(super) is_drained: bool,
    pub(super) drained_phones: BTreeSet<Serial>,
    pub(super) phones: BTreeMap<Serial, PhoneReport>,
    /// Where the scheduler wants each phone. A phone follows once its present lease has ended.
    pub(super) plan: BTreeMap<Serial, CampaignId>,
    pub(super) leases: BTreeMap<Serial, Lease>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Lease {
    pub(super) fence: Fence,
    pub(super) campaign: CampaignId,
    pub(super) seat: usize,
    pub(super) shard: u32,
    /// As last reported.
    pub(super) steps: u64,
    pub(super) is_stopping: bool,
}

impl Host {
    pub(super) fn state(&self, phone: &PhoneReport) -> DeviceState {
        if self.leases.contains_key(&phone.serial) {
            DeviceState::Leased
        } else {
            self.availability(phone)
        }
    }

    pub(super) fn has_jvm_phones(&self) -> bool {
        self.phones.values().any(|phone| phone.info.as_ref().is_some_and(|info| info.is_jvm))
    }

    /// The phone's state, leases aside.
    pub(super) fn availability(&self, phone: &PhoneReport) -> DeviceState {
        if !self.is_online {
            DeviceState::Offline
        } else if self.is_drained
            || self.is_shutting_down
            || self.drained_phones.contains(&phone.serial)
        {
            DeviceState::Drained
        } else if phone.condition != Condition::Healthy {
            DeviceState::Quarantined
        } else {
            DeviceState::Idle
        }
    }
}
