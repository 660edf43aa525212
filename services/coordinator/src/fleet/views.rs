//! The fleet as clients see it.

use std::sync::Arc;

use super::{Campaign, Fleet, Host, UnixMillis};
use crate::{CampaignStatus, DeviceState, DeviceStatus, Ending};

pub(crate) struct Rack {
    pub(crate) is_online: bool,
    states: Vec<DeviceState>,
}

impl Rack {
    pub(crate) fn count(&self, state: DeviceState) -> usize {
        self.states.iter().filter(|&&it| it == state).count()
    }
}

impl Fleet {
    pub(crate) fn racks(&self) -> Vec<Rack> {
        let rack = |host: &Arc<Host>| Rack {
            is_online: host.is_online,
            states: host.phones.values().map(|phone| host.state(phone)).collect(),
        };
        self.hosts.values().map(rack).collect()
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
            note: note.clone(),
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
            activities_visited: summary
                .map_or(live.activities.len(), |summary| summary.activities_visited)
                as u64,
            activities_total: summary
                .map_or(live.activities_total, |summary| summary.activities_total as u64),
            crashes: summary.map_or(live.crashes.len(), |summary| summary.crashes.len()) as u64,
            summary: campaign.summary.clone(),
        }
    }

    pub(crate) fn devices(&self) -> Vec<DeviceStatus> {
        let mut devices = Vec::new();
        for (name, host) in &self.hosts {
            for phone in host.phones.values() {
                let campaign = host.leases.get(&phone.serial).map(|lease| lease.campaign);
                let labels = host.labels.iter().cloned().collect();
                devices.push(DeviceStatus {
                    host: name.clone(),
                    labels,
                    phone: phone.clone(),
                    state: host.state(phone),
                    campaign,
                });
            }
        }
        devices
    }
}
