//! One campaign, as a history takes it in.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tapswarm_core::{Hasher, Signature, Versioned};
use tapswarm_protocol::Digest;
use tapswarm_report::CampaignRecord;

use crate::HistoryError;
use crate::timeline::Evidence;

/// Of an entry, and of the SQLite file.
pub(crate) const FORMAT: u32 = 1;

/// What a campaign's traces cannot tell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Provenance {
    /// A later entry with the same id takes this one's place.
    pub id: String,
    pub submitted_unix_ms: u64,
    /// Tells apart two APKs with one label. Empty for an app that was already on the phones.
    pub fingerprint: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    format: u32,
    #[serde(flatten)]
    pub(crate) provenance: Provenance,
    #[serde(flatten)]
    pub(crate) record: CampaignRecord,
}

/// The same for the same APKs, in any order.
pub fn fingerprint(apks: &[Digest]) -> String {
    let sorted = BTreeSet::from_iter(apks.iter().map(Digest::to_string));
    let hash = sorted.iter().fold(Hasher::new("build"), |hash, digest| hash.text(digest));
    if apks.is_empty() { String::new() } else { format!("{:016x}", hash.finish()) }
}

impl Entry {
    pub fn new(provenance: Provenance, record: CampaignRecord) -> Self {
        Self { format: FORMAT, provenance, record }
    }

    pub fn parse(json: &[u8]) -> Result<Self, HistoryError> {
        match serde_json::from_slice(json)? {
            Versioned { format } if format > FORMAT => Err(HistoryError::NewerFormat(format)),
            Versioned { .. } => Ok(serde_json::from_slice(json)?),
        }
    }

    /// A finding that was seen is there, whatever its replay did.
    pub(crate) fn evidence(&self) -> BTreeMap<Signature, Evidence> {
        let lost = self.record.lost.iter().map(|&signature| (signature, Evidence::Lost));
        let gone = self.record.gone.iter().map(|&signature| (signature, Evidence::Gone));
        let seen = self.record.findings.iter().map(|it| (it.finding.signature, Evidence::Seen));
        let mut evidence = BTreeMap::new();
        evidence.extend(lost.chain(gone).chain(seen));
        evidence
    }
}
