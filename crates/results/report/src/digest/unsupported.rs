//! What the app needed and JVM phones lack, over all phones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use tapswarm_core::Unsupported;
use tapswarm_core::trace::UnsupportedRecord;

use crate::words;

const MAX_DISTINCT: usize = 500;

#[derive(Default)]
pub struct Limits(BTreeMap<Unsupported, u64>);

/// Its texts are short single lines, free of control characters.
#[derive(Serialize)]
pub struct Limit<'c> {
    #[serde(flatten)]
    pub unsupported: &'c Unsupported,
    pub occurrences: u64,
}

impl Limits {
    pub fn add(&mut self, record: UnsupportedRecord) {
        let Unsupported { error, location } = record.unsupported;
        let mut limit = Unsupported {
            error: words::line(&error),
            location: location.as_deref().map(words::line),
        };
        if self.0.len() >= MAX_DISTINCT && !self.0.contains_key(&limit) {
            limit = Unsupported::others();
        }
        let occurrences = self.0.entry(limit).or_default();
        *occurrences = occurrences.saturating_add(record.occurrences);
    }

    pub fn count(&self) -> u64 {
        self.0.len() as u64
    }

    /// Most frequent first.
    pub fn ranked(&self) -> Vec<Limit<'_>> {
        let limit = |(unsupported, &occurrences)| Limit { unsupported, occurrences };
        let mut limits: Vec<_> = self.0.iter().map(limit).collect();
        limits.sort_by_key(|limit| Reverse(limit.occurrences));
        limits
    }
}
