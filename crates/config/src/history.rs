//! Which history a campaign uses, and what it says there about its build.

use std::path::{Path, PathBuf};

use tapswarm_history::History;
use tapswarm_protocol::Origin;

use crate::attachments::digest;
use crate::{CampaignOptions, ConfigError};

/// As a baseline, it stands for the history that the campaign has anyway.
pub(crate) const THE_HISTORY: &str = "history";

/// An embedded campaign's history.
pub struct HistoryFile {
    pub history: History,
    /// It is not only read.
    pub records: bool,
    pub fingerprint: String,
}

impl CampaignOptions {
    pub(crate) fn is_baseline_a_history(&self) -> bool {
        self.baseline.as_ref().is_some_and(|path| {
            self.baseline == self.history
                || History::is_at(path)
                || (path == Path::new(THE_HISTORY) && !path.exists())
        })
    }

    pub fn open_history(&self) -> Result<Option<HistoryFile>, ConfigError> {
        let baseline = self.baseline.as_ref().filter(|path| History::is_at(path));
        let Some(path) = self.history.as_ref().or(baseline) else {
            return match self.is_baseline_a_history() {
                true => Err(ConfigError::invalid(
                    "`--baseline history` needs --history, unless a fleet runs the campaign",
                )),
                false => Ok(None),
            };
        };
        if baseline.is_some_and(|other| other.canonicalize().ok() != path.canonicalize().ok()) {
            return Err(ConfigError::invalid(
                "--baseline and --history name different history files; give one",
            ));
        }
        let records = self.history.is_some() && self.branch != Some(true);
        let history = match (records, path.exists()) {
            (true, _) => History::open(path),
            (false, true) => History::open_to_read(path),
            (false, false) => {
                tracing::warn!(
                    "the history {} does not exist, so every finding is new",
                    path.display()
                );
                History::temporary()
            }
        };
        let read = |apk: &PathBuf| {
            digest(apk).map_err(|error| ConfigError::Unreadable(apk.clone(), error))
        };
        Ok(Some(HistoryFile {
            history: history.map_err(|error| ConfigError::in_file(path, error))?,
            records,
            fingerprint: tapswarm_history::fingerprint(
                &self.apk.iter().map(read).collect::<Result<Vec<_>, _>>()?,
            ),
        }))
    }

    pub(crate) fn origin(&self) -> Origin {
        let named =
            [("--sim", &self.sim), ("--mapping", &self.mapping), ("--campaign", &self.file)];
        let named = named.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?)));
        let mut replay_flags = Vec::from_iter(self.uses_jvm().then(|| "--jvm".to_owned()));
        for (flag, path) in self.apk.iter().map(|apk| ("--apk", apk)).chain(named) {
            // A pipe cannot be read again.
            if let Some(path) = path.canonicalize().ok().filter(|path| path.is_file()) {
                replay_flags.extend([flag.to_owned(), path.display().to_string()]);
            }
        }
        replay_flags.extend((self.clear_data == Some(true)).then(|| "--clear-data".to_owned()));
        Origin { build: self.build.clone(), is_branch: self.branch == Some(true), replay_flags }
    }
}
