//! What each phone did, over all the traces that it left.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_core::trace::{End, EndReason, Header, Incident, IncidentKind};
use tapswarm_core::{PhoneInfo, StrategyName};

const MAX_LISTED_INCIDENTS: usize = 20;

/// One trace's share of a phone's work.
pub struct Shard {
    pub file: String,
    pub number: u32,
    pub strategy: StrategyName,
    pub driver: Option<String>,
    pub steps: u64,
    /// From and to, apart from the times in which the phone was lost.
    pub at_work: Vec<(u64, u64)>,
    /// Absent when the process was killed, or still runs.
    pub end: Option<End>,
}

pub struct Phone {
    pub host: Option<String>,
    pub info: PhoneInfo,
    /// In the order of their numbers, and never empty once a trace has been read.
    pub shards: Vec<Shard>,
    pub crashes: u64,
    pub incident_counts: BTreeMap<IncidentKind, u64>,
    /// The first few.
    pub incidents: Vec<Incident>,
}

impl Phone {
    pub fn of(header: &Header) -> Self {
        Self {
            host: header.host.clone(),
            info: header.phone.clone(),
            shards: Vec::new(),
            crashes: 0,
            incident_counts: BTreeMap::new(),
            incidents: Vec::new(),
        }
    }

    /// `host/serial`, or the serial alone in an embedded run.
    pub fn name(&self) -> String {
        match &self.host {
            Some(host) => format!("{host}/{}", self.info.serial),
            None => self.info.serial.to_string(),
        }
    }

    pub fn add_shard(&mut self, shard: Shard) {
        self.shards.push(shard);
        self.shards.sort_by_key(|shard| shard.number);
    }

    pub fn add_incident(&mut self, incident: Incident) {
        *self.incident_counts.entry(incident.kind).or_default() += 1;
        let place = self.incidents.partition_point(|other| other.at_ms <= incident.at_ms);
        self.incidents.insert(place, incident);
        self.incidents.truncate(MAX_LISTED_INCIDENTS);
    }

    pub fn steps(&self) -> u64 {
        self.shards.iter().map(|shard| shard.steps).sum()
    }

    pub fn strategies(&self) -> BTreeSet<&'static str> {
        self.shards.iter().map(|shard| shard.strategy.into_str()).collect()
    }

    pub fn driver(&self) -> Option<&str> {
        self.shards.iter().rev().find_map(|shard| shard.driver.as_deref())
    }
}

impl Shard {
    pub fn ended(&self) -> &'static str {
        match self.end.as_ref().map(|end| end.reason) {
            Some(EndReason::Budget) => "budget",
            Some(EndReason::Interrupted) => "interrupted",
            Some(EndReason::Released) => "released",
            Some(EndReason::Failed) => "failed",
            None => "unfinished",
        }
    }

    pub fn has_failed(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.reason == EndReason::Failed)
    }

    pub fn end_detail(&self) -> Option<&str> {
        self.end.as_ref().map(|end| end.detail.as_str()).filter(|detail| !detail.is_empty())
    }
}
