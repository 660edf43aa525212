//! Counts visits in users' traces: each step on an activity's screen is one.

use std::fs;
use std::io::{self, BufReader};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tapswarm_core::trace::{Record, TRACES_FOLDER, TraceReader};

use super::tally::{open_plain, read_json};
use super::{Visits, VisitsError};

/// A recorded session in one JSON file.
#[derive(Deserialize)]
struct Session {
    package: String,
    steps: Vec<SessionStep>,
}

#[derive(Deserialize)]
struct SessionStep {
    activity: Option<String>,
}

impl Visits {
    pub fn is_trace(path: &Path) -> bool {
        has_extension(path, "jsonl") || has_extension(path, "json")
    }

    /// `path` is one trace, a folder of traces, or a results folder.
    pub fn from_traces(path: &Path) -> Result<Self, VisitsError> {
        let mut visits = Self::default();
        if !path.is_dir() {
            visits.add_trace(path)?;
            return visits.unless_empty();
        }
        let inner = path.join(TRACES_FOLDER);
        let entries = fs::read_dir(if inner.is_dir() { &inner } else { path })?;
        let mut files: Vec<_> =
            entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        // macOS leaves `._NAME` beside each file on a foreign disk.
        let name = |file: &Path| file.file_name().unwrap_or_default().display().to_string();
        files.retain(|file| Self::is_trace(file) && !name(file).starts_with('.'));
        files.sort();
        if files.is_empty() {
            return Err(VisitsError::NoTraces);
        }
        for file in files {
            let in_file =
                |cause| VisitsError::InFile { name: name(&file), source: Box::new(cause) };
            visits.add_trace(&file).map_err(in_file)?;
        }
        visits.unless_empty()
    }

    fn add_trace(&mut self, path: &Path) -> Result<(), VisitsError> {
        if has_extension(path, "json") {
            let Session { package, steps } = read_json(path)?;
            let mut activities = steps.iter().filter_map(|step| step.activity.as_deref());
            return activities.try_for_each(|activity| self.add_step(&package, activity));
        }
        let (header, records) = TraceReader::open(BufReader::new(open_plain(path)?))?;
        let mut activities = FxHashMap::default();
        for record in records {
            match record? {
                Record::Screen(screen) => {
                    activities.insert(screen.id, screen.activity);
                }
                Record::Step(step) => {
                    if let Some(activity) = step.from.and_then(|screen| activities.get(&screen)) {
                        self.add_step(header.package.as_str(), activity)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_step(&mut self, package: &str, activity: &str) -> Result<(), VisitsError> {
        match activity {
            "" => Ok(()),
            _ if activity.contains('/') => self.add(activity.to_owned(), 1),
            _ => self.add(format!("{package}/{activity}"), 1),
        }
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
