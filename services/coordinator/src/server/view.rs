//! The fleet at one moment, as one caller may see it.

use std::sync::Arc;

use tapswarm_protocol::{CampaignId, CampaignStatus, DeviceStatus, Name};

use super::access::Caller;
use crate::CoordinatorError;
use crate::fleet::{Campaign, Fleet, Rack, UnixMillis};
use crate::store::Snapshot;

pub(super) struct View<'c> {
    caller: &'c Caller,
    snapshot: Snapshot,
}

impl<'c> View<'c> {
    pub(super) fn new(caller: &'c Caller, snapshot: Snapshot) -> Self {
        Self { caller, snapshot }
    }

    pub(super) fn fleet_mut(&mut self) -> &mut Fleet {
        Arc::make_mut(&mut self.snapshot.fleet)
    }

    /// Another team's campaign does not exist, as far as the caller can tell.
    pub(super) fn campaign(&self, id: CampaignId) -> Result<&Campaign, CoordinatorError> {
        let campaign = self.snapshot.fleet.campaign(id)?;
        let is_seen = self.caller.sees(&campaign.spec.team);
        is_seen.then_some(campaign).ok_or(CoordinatorError::UnknownCampaign(id))
    }

    /// Of an expired campaign the team is unknown, so only a caller without one may know of it.
    pub(super) fn may_know(&self, id: CampaignId) -> bool {
        self.caller.team.is_none() || self.campaign(id).is_ok()
    }

    pub(super) fn status(&self, campaign: &Campaign) -> CampaignStatus {
        self.snapshot.fleet.status(campaign, self.snapshot.now)
    }

    /// Newest first, as their ids sort.
    pub(super) fn campaigns(&self) -> impl Iterator<Item = &Campaign> {
        let newest_first = self.snapshot.fleet.campaigns.values().rev().map(Arc::as_ref);
        newest_first.filter(|campaign| self.caller.sees(&campaign.spec.team))
    }

    pub(super) fn queue(&self) -> impl Iterator<Item = &Campaign> {
        let ids = self.snapshot.fleet.queue(self.snapshot.now);
        ids.into_iter().filter_map(|id| self.campaign(id).ok())
    }

    /// By the store's clock.
    pub(super) fn now(&self) -> UnixMillis {
        self.snapshot.now
    }

    pub(super) fn racks(&self) -> Vec<Rack> {
        self.snapshot.fleet.racks()
    }

    /// Those of one host, or of all.
    pub(super) fn devices(&self, host: Option<&Name>) -> Vec<DeviceStatus> {
        let mut devices = self.snapshot.fleet.devices(host);
        for device in &mut devices {
            device.campaign.take_if(|id| !self.may_know(*id));
        }
        devices
    }
}
