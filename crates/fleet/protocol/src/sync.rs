//! The heartbeat: a host says how things are, and the coordinator how they should be.
//!
//! Both halves are complete statements, never changes, so a lost or repeated one does no harm.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_core::{ActivityId, PhoneInfo, Serial, Signature, StrategyName};
use uuid::Uuid;

use crate::{CampaignId, CampaignSpec, Fence, Name, Secrets};

/// Titles travel in every heartbeat, so they are few and short.
const MAX_TITLES: usize = 30;
const MAX_TITLE_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct HostReport {
    pub host: Name,
    /// New at each start, which tells a restart from a second process with the same name.
    pub instance: Uuid,
    /// Rises with each report, so that one that the network held back is ignored.
    pub sequence: u64,
    pub labels: BTreeSet<Name>,
    /// The host takes no new leases.
    pub draining: bool,
    /// This is the process's last report.
    pub leaving: bool,
    pub phones: Vec<PhoneReport>,
    pub shards: Vec<ShardReport>,
    pub discoveries: Vec<(CampaignId, Discoveries)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhoneReport {
    pub serial: Serial,
    /// Absent until the phone has answered once.
    pub info: Option<PhoneInfo>,
    pub condition: Condition,
    pub battery_percent: Option<u8>,
    pub temperature_celsius: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Healthy,
    /// Not offered until it recovers, and why.
    Quarantined(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardReport {
    pub fence: Fence,
    /// Spent under this lease.
    pub steps: u64,
    /// Set once the phone is free and its results are delivered.
    pub end: Option<ShardEnd>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardEnd {
    pub outcome: ShardOutcome,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShardOutcome {
    /// The steps or the time ran out.
    Spent,
    /// It was told to stop, or the lease ran out.
    Stopped,
    /// The phone broke down; it may do better after a rest.
    Failed,
    /// This app cannot be explored on this phone.
    Unfit,
}

/// What a campaign has found so far, for live progress. The report counts from traces instead.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Discoveries {
    /// In the largest graph: independent phones have one each.
    pub states: u64,
    /// On the host that has seen the most.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    pub screens: u64,
    pub activities: BTreeSet<ActivityId>,
    pub activities_total: u64,
    pub crashes: BTreeSet<Signature>,
    /// A line about each of the first crashes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub titles: BTreeMap<Signature, String>,
}

impl Discoveries {
    /// Returns whether the crash is new.
    pub fn add_crash(&mut self, signature: Signature, title: &str) -> bool {
        self.name(signature, title);
        self.crashes.insert(signature)
    }

    fn name(&mut self, signature: Signature, title: &str) {
        if self.titles.len() < MAX_TITLES {
            self.titles
                .entry(signature)
                .or_insert_with(|| title.chars().take(MAX_TITLE_CHARS).collect());
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.states = self.states.max(other.states);
        self.screens = self.screens.max(other.screens);
        self.activities.extend(&other.activities);
        self.activities_total = self.activities_total.max(other.activities_total);
        self.crashes.extend(&other.crashes);
        for (&signature, title) in other.titles.iter().filter(|(it, _)| other.crashes.contains(it))
        {
            self.name(signature, title);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Orders {
    /// The leases hold for this long from when the report was sent.
    pub lease_ttl: Duration,
    /// Every lease that the host holds. One that is not listed has ended.
    pub leases: Vec<LeaseOrder>,
    /// The campaign of every lease.
    pub campaigns: Vec<Assignment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeaseOrder {
    pub fence: Fence,
    pub campaign: CampaignId,
    pub serial: Serial,
    /// Numbers the campaign's leases from 0, and so selects this one's random draws.
    pub shard: u32,
    pub strategy: StrategyName,
    /// What is left of the budget that this phone takes on.
    pub steps: Option<u64>,
    /// The phone is to finish its step and be handed back.
    pub stop: bool,
    /// The campaign's secrets, and this phone's account.
    pub secrets: Secrets,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub id: CampaignId,
    pub spec: CampaignSpec,
    /// Since the campaign started. Hosts count on from it, so their clocks need not agree.
    pub elapsed: Duration,
    /// Absent on virtual time.
    pub started_unix_ms: Option<u64>,
    pub cancelled: bool,
}
