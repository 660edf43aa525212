//! What a portal keeps beside its key: where it was last open, and who has earned a code.

use std::collections::BTreeSet;
use std::fs;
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
        let replace = || -> io::Result<()> {
            let mut file = NamedTempFile::new_in(self.path.with_file_name("."))?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.as_file().sync_all()?;
            Ok(file.persist(&self.path).map(drop)?)
        };
        if let Err(error) = replace() {
            tracing::warn!(
                "cannot write {}, so after a restart only testers' own browsers will have their codes: {error}",
                self.path.display()
            );
        }
    }
}
