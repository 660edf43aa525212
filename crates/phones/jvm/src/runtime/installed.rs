//! The folder that `tapswarm jvm fetch` fills, and the stamps that say what it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::program::PROGRAMS;
use super::{Program, RUNNER, RuntimeError, TRANSLATOR};
use crate::checksum;

pub(super) const STAMP_FILE: &str = "stamp.json";
const STAMP_VERSION: u32 = 1;

/// Written last into a program's folder.
#[derive(Serialize, Deserialize)]
struct Stamp {
    version: u32,
    /// The checksum of the sources that it was made from.
    sources: String,
    /// The checksum of each file, by its path inside the folder.
    files: BTreeMap<PathBuf, String>,
}

#[derive(Debug)]
pub(crate) struct Runtime {
    pub(super) root: PathBuf,
}

impl Runtime {
    /// Takes the stamps at their word.
    pub fn open(root: &Path) -> Result<Self, RuntimeError> {
        let runtime = Self::at(root)?;
        runtime.check_stamps()?;
        Ok(runtime)
    }

    pub(super) fn at(root: &Path) -> Result<Self, RuntimeError> {
        let root = std::path::absolute(root).map_err(|_| RuntimeError::Missing(root.to_owned()))?;
        // One ends an entry of a class path, and the other the path of an agent.
        if root.to_string_lossy().contains([':', '=']) {
            return Err(RuntimeError::UnfitPath(root));
        }
        Ok(Self { root })
    }

    pub fn folder(&self, program: &Program) -> PathBuf {
        self.root.join(program.name)
    }

    pub fn check_stamps(&self) -> Result<(), RuntimeError> {
        PROGRAMS.iter().try_for_each(|program| self.stamp(program).map(drop))
    }

    /// Reads every file, and returns how many there are.
    pub fn check_files(&self) -> Result<usize, RuntimeError> {
        PROGRAMS.iter().map(|program| self.check_files_of(program)).sum()
    }

    pub(super) fn check_files_of(&self, program: &Program) -> Result<usize, RuntimeError> {
        let files = self.stamp(program)?.files;
        for (path, expected) in &files {
            let path = self.folder(program).join(path);
            if checksum::of_file(&path).ok().as_ref() != Some(expected) {
                return Err(RuntimeError::Damaged(path));
            }
        }
        Ok(files.len())
    }

    /// Android's own classes, against which an app's are translated.
    pub fn platform_jar(&self) -> Result<PathBuf, RuntimeError> {
        let folder = self.folder(&RUNNER).join("platform");
        let jar = fs::read_dir(&folder).into_iter().flatten().flatten().next();
        jar.map(|jar| jar.path()).ok_or(RuntimeError::Damaged(folder))
    }

    /// Changes whenever an APK might be translated differently.
    pub fn translator_checksum(&self) -> Result<String, RuntimeError> {
        let platform = self.platform_jar()?;
        let platform = platform.file_name().unwrap_or_default().as_encoded_bytes();
        Ok(checksum::of_fields([self.stamp(&TRANSLATOR)?.sources.as_bytes(), platform]))
    }

    fn stamp(&self, program: &Program) -> Result<Stamp, RuntimeError> {
        let folder = self.folder(program);
        let json = fs::read(folder.join(STAMP_FILE));
        let json = json.map_err(|_| RuntimeError::Missing(self.root.clone()))?;
        let is_current =
            |stamp: &Stamp| stamp.version == STAMP_VERSION && stamp.sources == program.checksum();
        serde_json::from_slice(&json).ok().filter(is_current).ok_or(RuntimeError::Stale(folder))
    }
}

pub(super) fn write_stamp(program: &Program, folder: &Path) -> io::Result<()> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if let (true, Ok(inside)) = (path.is_file(), path.strip_prefix(folder)) {
            files.insert(inside.to_owned(), checksum::of_file(&path)?);
        }
    }
    let stamp = Stamp { version: STAMP_VERSION, sources: program.checksum(), files };
    fs::write(folder.join(STAMP_FILE), serde_json::to_vec_pretty(&stamp)?)
}
