//! The fleet as clients see it.

use std::collections::BTreeSet;
use std::sync::Arc;

use tapswarm_core::Serial;
use tapswarm_protocol::Name;

use super::{Campaign, Fleet, Host, UnixMillis};
use crate::{CampaignStatus, DeviceState, DeviceStatus, Ending, Phase};

pub(crate) struct Rack {
    pub(crate) host: Name,
    pub(crate) labels: BTreeSet<Name>,
    pub(crate) is_online: bool,
    /// It is offline because it was told to shut down.
    pub(crate) is_stopped: bool,
    /// When it goes offline, unless a heartbeat comes.
    pub(crate) expires_at: UnixMillis,
    pub(crate) is_drained: bool,
    pub(crate) drained_phones: BTreeSet<Serial>,
    states: Vec<DeviceState>,
}

impl Rack {
    pub(crate) fn count(&self, state: DeviceState) -> usize {
        self.states.iter().filter(|&&each| each == state).count()
    }
}

impl Fleet {
    pub(crate) fn racks(&self) -> Vec<Rack> {
        let rack = |(name, host): (&Name, &Arc<Host>)| Rack {
            host: name.clone(),
            labels: host.labels.clone(),
            is_drained: host.is_drained,
            drained_phones: host.drained_phones.clone(),
            is_online: host.is_online,
            expires_at: host.expires_at,
            is_stopped: !host.is_online && host.is_shutting_down,
            states: host.states().map(|(_, state)| state).collect(),
        };
        self.hosts.iter().map(rack).collect()
    }

    /// Whether any record is of a JVM phone, or of a campaign for them.
    pub(crate) fn uses_jvm_phones(&self) -> bool {
        self.campaigns.values().any(|campaign| campaign.spec.selector.jvm)
            || self.hosts.values().any(|host| host.has_jvm_phones())
    }

    /// A campaign counts in full until its phones are back. A pool that shrank sooner could lose
    /// the phones that still work, and keep those that are done.
    pub(crate) fn jvm_phones_wanted(&self) -> usize {
        let open = self.campaigns.values().filter(|campaign| campaign.phase < Phase::Reporting);
        let on_jvm = open.filter(|campaign| campaign.spec.selector.jvm);
        on_jvm.map(|campaign| campaign.spec.max_phones as usize).sum()
    }

    pub(crate) fn status(&self, campaign: &Campaign, now: UnixMillis) -> CampaignStatus {
        let phones = campaign.seats.iter().filter(|seat| seat.is_taken).count();
        let leases = self.hosts.values().flat_map(|host| host.leases.values());
        let current = leases
            .filter(|lease| lease.campaign == campaign.id)
            .take(phones)
            .map(|lease| lease.steps);
        let steps = campaign
            .seats
            .iter()
            .map(|seat| seat.steps)
            .chain(current)
            .fold(0, u64::saturating_add);
        let until = campaign.ended_at.unwrap_or(now);
        let (summary, live) = (campaign.summary.as_ref(), &campaign.discoveries);
        let (ending, note) = match (campaign.ending, &campaign.report_failure) {
            (Some(Ending::Completed), Some(why)) => (Some(Ending::Failed), why),
            (ending, _) => (ending, &campaign.note),
        };
        CampaignStatus {
            id: campaign.id,
            spec: campaign.spec.without_secrets(),
            phase: campaign.phase,
            ending,
            note: campaign.report_delay(now).unwrap_or_else(|| note.clone()),
            submitted_unix_ms: campaign.submitted_at.0,
            elapsed: until.since(campaign.started_at.unwrap_or(until)),
            phones,
            steps: summary.map_or(steps, |summary| summary.steps),
            steps_planned: campaign
                .spec
                .exploration
                .budget
                .steps
                .map(|each| each.saturating_mul(campaign.seats.len() as u64)),
            states: summary.map_or(live.states, |summary| summary.states as u64),
            screens: summary.map_or(live.screens, |summary| summary.screens),
            activities_visited: summary
                .map_or(live.activities.len(), |summary| summary.activities_visited)
                as u64,
            activities_total: summary
                .map_or(live.activities_total, |summary| summary.activities_total as u64),
            crashes: summary.map_or(live.crashes.len(), |summary| summary.crashes.len()) as u64,
            summary: campaign.summary.clone(),
        }
    }

    /// Those of one host, or of all.
    pub(crate) fn devices(&self, only: Option<&Name>) -> Vec<DeviceStatus> {
        let mut devices = Vec::new();
        for (name, host) in
            self.hosts.iter().filter(|entry| only.is_none_or(|only| entry.0 == only))
        {
            for (phone, state) in host.states() {
                let campaign = host.leases.get(&phone.serial).map(|lease| lease.campaign);
                let labels = host.labels.iter().cloned().collect();
                devices.push(DeviceStatus {
                    host: name.clone(),
                    labels,
                    phone: phone.clone(),
                    state,
                    campaign,
                });
            }
        }
        devices
    }
}
