//! What a portal keeps between its runs: where it was last open, and who has earned a code.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tapswarm_core::Versioned;
use tempfile::NamedTempFile;

use crate::TesterId;

const FORMAT: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    #[serde(skip)]
    path: PathBuf,
    format: u32,
    pub url: Option<String>,
    pub(crate) earned: BTreeSet<TesterId>,
}

impl Ledger {
    pub fn path_beside(key_file: &Path) -> PathBuf {
        key_file.with_added_extension("ledger")
    }

    /// It is empty if there is no such file.
    pub fn read(path: &Path) -> io::Result<Self> {
        let kept = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::default(),
            Err(error) => return Err(error),
            Ok(json) => match serde_json::from_slice(&json)? {
                Versioned { format: ..=FORMAT } => serde_json::from_slice(&json)?,
                Versioned { format } => {
                    return Err(io::Error::other(format!(
                        "it has format {format}; upgrade tapswarm"
                    )));
                }
            },
        };
        Ok(Self { path: path.to_owned(), format: FORMAT, ..kept })
    }

    /// A failure is only logged, since testers' browsers keep their codes too.
    pub fn save(&self) {
        if let Err(error) = self.add_to_file() {
            tracing::warn!(
                "cannot write {}: {error}. After a restart, only testers' own browsers will have their codes. Give --ledger-file a place that can be written",
                self.path.display()
            );
        }
    }

    /// Another portal with the same key may have added testers since this one read the file.
    fn add_to_file(&self) -> io::Result<()> {
        // The ledger itself is replaced, so a lock on it would not last.
        let turn = File::create(self.path.with_added_extension("lock"))?;
        turn.lock()?;
        let mut whole = Self { url: self.url.clone(), ..Self::read(&self.path)? };
        whole.earned.extend(&self.earned);
        let mut file = NamedTempFile::new_in(self.path.with_file_name("."))?;
        file.write_all(&serde_json::to_vec_pretty(&whole)?)?;
        file.as_file().sync_all()?;
        Ok(file.persist(&self.path).map(drop)?)
    }
}
