//! An atlas as it is stored. Each entry stands alone, so the last writer of one can simply win.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tapswarm_core::MethodKey;

use super::{Landmark, Route, Site};

/// For each app. Those that were written longest ago go first.
pub const MAX_ATLAS_ENTRIES: usize = 40_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AtlasEntry {
    Screen(Landmark),
    Route(Box<Route>),
    Code { site: Site, methods: BTreeSet<MethodKey> },
}

/// Entries by their keys. One that is absent is to be removed.
pub type AtlasChanges = Vec<(String, Option<AtlasEntry>)>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<AtlasEntry>", into = "Vec<AtlasEntry>")]
pub struct StoredAtlas {
    /// By when each was written.
    entries: BTreeMap<u64, AtlasEntry>,
    written: BTreeMap<String, u64>,
}

impl AtlasEntry {
    pub fn key(&self) -> String {
        match self {
            Self::Screen(landmark) => format!("screen:{}", landmark.id()),
            Self::Route(route) => route.key().to_string(),
            Self::Code { site: Site { landmark, step: Some(step) }, .. } => {
                format!("code:{landmark}:{step}")
            }
            Self::Code { site, .. } => format!("code:{}", site.landmark),
        }
    }
}

impl StoredAtlas {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<AtlasEntry> {
        self.entries.values().cloned().collect()
    }

    pub fn apply(&mut self, changes: AtlasChanges) {
        for (key, entry) in changes {
            let now = self.entries.last_key_value().map_or(0, |(last, _)| last + 1);
            if let Some(earlier) = self.written.remove(&key) {
                self.entries.remove(&earlier);
            }
            if let Some(entry) = entry {
                self.written.insert(key, now);
                self.entries.insert(now, entry);
            }
            if self.entries.len() > MAX_ATLAS_ENTRIES
                && let Some((_, stalest)) = self.entries.pop_first()
            {
                self.written.remove(&stalest.key());
            }
        }
    }
}

impl From<Vec<AtlasEntry>> for StoredAtlas {
    fn from(entries: Vec<AtlasEntry>) -> Self {
        let mut stored = Self::default();
        stored.apply(entries.into_iter().map(|entry| (entry.key(), Some(entry))).collect());
        stored
    }
}

impl From<StoredAtlas> for Vec<AtlasEntry> {
    fn from(stored: StoredAtlas) -> Self {
        stored.entries.into_values().collect()
    }
}
