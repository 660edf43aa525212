//! What submitters and operators ask of the fleet.

use std::collections::BTreeSet;
use std::sync::Arc;

use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, CampaignSpec, Digest, Name};

use super::{Campaign, Fleet, UnixMillis};
use crate::{CoordinatorError, Ending, Phase, Policy};

impl Fleet {
    /// Returns `id`, or the campaign that the team has already submitted with `key`.
    pub(crate) fn submit(
        &mut self,
        id: CampaignId,
        key: &str,
        spec: &CampaignSpec,
        policy: &Policy,
        now: UnixMillis,
    ) -> Result<CampaignId, CoordinatorError> {
        spec.validate()?;
        if let Some(earlier) = self
            .campaigns
            .values()
            .find(|earlier| earlier.key == key && earlier.spec.team == spec.team)
        {
            return if earlier.spec.is_same_work_as(spec) {
                Ok(earlier.id)
            } else {
                Err(CoordinatorError::KeyReused(earlier.id))
            };
        }
        if spec.exploration.budget.duration.is_some_and(|duration| duration > policy.max_duration) {
            return Err(CoordinatorError::TooLong(policy.max_duration));
        }
        let open =
            self.campaigns.values().filter(|campaign| campaign.phase != Phase::Finished).count();
        if open >= policy.max_open_campaigns {
            return Err(CoordinatorError::QueueFull(open));
        }
        self.campaigns.insert(id, Arc::new(Campaign::new(id, key.to_owned(), spec.clone(), now)));
        Ok(id)
    }

    pub(crate) fn cancel(
        &mut self,
        id: CampaignId,
        now: UnixMillis,
    ) -> Result<(), CoordinatorError> {
        self.campaign_mut(id)?.end(Ending::Cancelled, String::new(), now);
        Ok(())
    }

    /// A phone that was drained by itself stays so when its host is undrained.
    pub(crate) fn set_drained(
        &mut self,
        name: &Name,
        phone: Option<&Serial>,
        is_drained: bool,
    ) -> Result<(), CoordinatorError> {
        let host = self
            .hosts
            .get_mut(name)
            .map(Arc::make_mut)
            .ok_or_else(|| CoordinatorError::UnknownHost(name.clone()))?;
        match phone {
            None => host.is_drained = is_drained,
            Some(serial)
                if !host.phones.contains_key(serial) && !host.drained_phones.contains(serial) =>
            {
                return Err(CoordinatorError::UnknownPhone(name.clone(), serial.clone()));
            }
            Some(serial) if is_drained => drop(host.drained_phones.insert(serial.clone())),
            Some(serial) => drop(host.drained_phones.remove(serial)),
        }
        Ok(())
    }

    pub(crate) fn apks_without(&self, id: CampaignId) -> BTreeSet<Digest> {
        let others = self.campaigns.values().filter(|campaign| campaign.id != id);
        others.flat_map(|campaign| campaign.spec.files()).collect()
    }

    /// Finished campaigns that have been kept long enough.
    pub(crate) fn expired_campaigns(&self, policy: &Policy, now: UnixMillis) -> Vec<CampaignId> {
        let has_expired = |campaign: &&Arc<Campaign>| {
            campaign.phase == Phase::Finished
                && campaign.ended_at.is_some_and(|ended| now.since(ended) >= policy.retention)
        };
        self.campaigns.values().filter(has_expired).map(|campaign| campaign.id).collect()
    }
}
