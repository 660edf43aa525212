//! The counts, and the file that keeps them in a results folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tapswarm_core::Versioned;

use super::VisitsError;
use crate::ReportError;

pub const HOTSPOTS_FILE: &str = "hotspots.json";
const FORMAT: u32 = 1;
const MAX_NAMES: usize = 10_000;
const MAX_NAME_BYTES: usize = 1000;
/// With [`MAX_NAMES`], a hundred times the sum still fits 64 bits.
const MAX_VISITS: u64 = 1_000_000_000_000;
const MAX_JSON_MIB: u64 = 256;

/// By each activity's name as it was given: only a campaign's traces tell which one is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visits(BTreeMap<String, u64>);

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    visits: BTreeMap<String, u64>,
}

impl Visits {
    /// Reads a [`HOTSPOTS_FILE`].
    pub fn load(path: &Path) -> Result<Self, VisitsError> {
        let mut visits = Self::default();
        for (name, count) in read_json::<Stored>(path)?.visits {
            visits.add(name, count)?;
        }
        visits.unless_empty()
    }

    /// From now on, every report that is built in `dir` has hotspots.
    pub fn keep(&self, dir: &Path) -> Result<(), ReportError> {
        let (path, aside) = (dir.join(HOTSPOTS_FILE), dir.join(format!(".{HOTSPOTS_FILE}")));
        let write = || -> io::Result<()> {
            let stored = Stored { format: FORMAT, visits: self.0.clone() };
            fs::write(&aside, serde_json::to_string_pretty(&stored)? + "\n")?;
            fs::rename(&aside, &path)
        };
        write().map_err(|source| ReportError::Write { path, source })
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(name, &count)| (name.as_str(), count))
    }

    pub(super) fn add(&mut self, name: String, count: u64) -> Result<(), VisitsError> {
        if name.len() > MAX_NAME_BYTES {
            return Err(VisitsError::OverLimit(MAX_NAME_BYTES as u64, "bytes in a name"));
        }
        if count == 0 {
            return Ok(());
        }
        let total = self.0.entry(name).or_default();
        *total = total.saturating_add(count);
        if *total > MAX_VISITS {
            return Err(VisitsError::OverLimit(MAX_VISITS, "visits to an activity"));
        }
        if self.0.len() > MAX_NAMES {
            return Err(VisitsError::OverLimit(MAX_NAMES as u64, "activities"));
        }
        Ok(())
    }

    pub(super) fn unless_empty(self) -> Result<Self, VisitsError> {
        if self.0.is_empty() { Err(VisitsError::NoVisits) } else { Ok(self) }
    }
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, VisitsError> {
    let (mut bytes, limit) = (Vec::new(), MAX_JSON_MIB << 20);
    if open_plain(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(VisitsError::OverLimit(MAX_JSON_MIB, "MiB"));
    }
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    match serde_json::from_str(&text)? {
        Versioned { format: FORMAT } => Ok(serde_json::from_str(&text)?),
        Versioned { format } => Err(VisitsError::Format(format)),
    }
}

/// Opening a named pipe would wait for ever.
pub(super) fn open_plain(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    File::open(path)
}
