//! A phone's storage, as the shell user sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) const STORAGE_BYTES: usize = 1 << 30;
const MAX_ENTRIES: usize = 10_000;
const MAX_PATH_BYTES: usize = 4096;
const WRITABLE: [&str; 2] = ["/data/local/tmp/", "/sdcard/"];
const SDCARD_ALIASES: [&str; 2] = ["/storage/emulated/0", "/storage/self/primary"];
const FORBIDDEN: [&str; 4] = ["/data/anr/", "/data/data/", "/data/system/", "/data/tombstones/"];
const FOLDERS: [&str; 8] =
    ["/", "/data", "/data/app", "/data/local", "/data/local/tmp", "/dev", "/sdcard", "/system"];
const FOLDER_MODE: u32 = 0o040_771;
const FILE_MODE: u32 = 0o100_666;
/// Every file's, since nothing depends on their times.
const TIME: u32 = 1_735_722_000;

/// In the C library's words.
#[derive(Clone, Copy, Debug, thiserror::Error, PartialEq, Eq)]
pub(crate) enum FileError {
    #[error("No such file or directory")]
    Missing,
    #[error("Permission denied")]
    Denied,
    #[error("Read-only file system")]
    ReadOnly,
    #[error("File exists")]
    Exists,
    #[error("Is a directory")]
    IsFolder,
    #[error("Not a directory")]
    NotFolder,
    #[error("No space left on device")]
    Full,
    #[error("File name too long")]
    TooLong,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Stat {
    pub mode: u32,
    pub size: u32,
    pub time: u32,
}

impl Stat {
    pub fn is_folder(self) -> bool {
        self.mode == FOLDER_MODE
    }
}

enum Entry {
    Folder,
    File(Arc<Vec<u8>>),
}

impl Entry {
    fn stat(&self) -> Stat {
        match self {
            Self::Folder => Stat { mode: FOLDER_MODE, size: 4096, time: TIME },
            Self::File(content) => Stat { mode: FILE_MODE, size: content.len() as u32, time: TIME },
        }
    }
}

/// By absolute path. The working directory is always the root.
pub(crate) struct Files(BTreeMap<String, Entry>);

impl Default for Files {
    fn default() -> Self {
        let mut entries = BTreeMap::from(FOLDERS.map(|path| (path.to_owned(), Entry::Folder)));
        entries.insert("/dev/null".to_owned(), Entry::File(Arc::default()));
        Self(entries)
    }
}

fn resolve(path: &str) -> Result<String, FileError> {
    if path.len() > MAX_PATH_BYTES {
        return Err(FileError::TooLong);
    }
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    let mut path = format!("/{}", parts.join("/"));
    if let Some(inside) = SDCARD_ALIASES.iter().find_map(|alias| path.strip_prefix(alias)) {
        path = format!("/sdcard{inside}");
    }
    let is_forbidden = FORBIDDEN.iter().any(|folder| format!("{path}/").starts_with(folder));
    if is_forbidden { Err(FileError::Denied) } else { Ok(path) }
}

fn writable(path: &str) -> Result<String, FileError> {
    match resolve(path)? {
        path if WRITABLE.iter().any(|folder| path.starts_with(folder)) => Ok(path),
        path if path.starts_with("/data") => Err(FileError::Denied),
        _ => Err(FileError::ReadOnly),
    }
}

fn parent(path: &str) -> &str {
    &path[..path.rfind('/').unwrap_or(0).max(1)]
}

impl Files {
    fn entry(&self, path: &str) -> Result<&Entry, FileError> {
        self.0.get(&resolve(path)?).ok_or(FileError::Missing)
    }

    pub fn stat(&self, path: &str) -> Result<Stat, FileError> {
        self.entry(path).map(Entry::stat)
    }

    pub fn are_same(&self, path: &str, other: &str) -> bool {
        resolve(path) == resolve(other)
    }

    pub fn read(&self, path: &str) -> Result<Arc<Vec<u8>>, FileError> {
        match self.entry(path)? {
            Entry::Folder => Err(FileError::IsFolder),
            Entry::File(content) => Ok(Arc::clone(content)),
        }
    }

    pub fn list(&self, folder: &str) -> Result<Vec<(String, Stat)>, FileError> {
        if !self.stat(folder)?.is_folder() {
            return Err(FileError::NotFolder);
        }
        let prefix = format!("{}/", resolve(folder)?.trim_end_matches('/'));
        let child = |(path, entry): (&String, &Entry)| {
            let name = path.strip_prefix(&prefix)?;
            (!name.is_empty() && !name.contains('/')).then(|| (name.to_owned(), entry.stat()))
        };
        Ok(self.0.iter().filter_map(child).collect())
    }

    pub fn free_bytes(&self) -> usize {
        STORAGE_BYTES.saturating_sub(self.0.values().map(|entry| entry.stat().size as usize).sum())
    }

    fn open(&mut self, path: &str, room: usize) -> Result<&mut Arc<Vec<u8>>, FileError> {
        let path = writable(path)?;
        if !self.stat(parent(&path))?.is_folder() {
            return Err(FileError::NotFolder);
        }
        if room > self.free_bytes() || self.0.len() >= MAX_ENTRIES {
            return Err(FileError::Full);
        }
        match self.0.entry(path).or_insert_with(|| Entry::File(Arc::default())) {
            Entry::Folder => Err(FileError::IsFolder),
            Entry::File(content) => Ok(content),
        }
    }

    pub fn write(&mut self, path: &str, content: Vec<u8>) -> Result<(), FileError> {
        self.open(path, content.len()).map(|file| *file = Arc::new(content))
    }

    pub fn append(&mut self, path: &str, more: &[u8]) -> Result<(), FileError> {
        self.open(path, more.len()).map(|file| Arc::make_mut(file).extend_from_slice(more))
    }

    /// Makes the missing folders first, as adbd does.
    pub fn push(&mut self, path: &str, content: Vec<u8>) -> Result<(), FileError> {
        self.make_folders(parent(&writable(path)?))?;
        self.write(path, content)
    }

    pub fn make_folders(&mut self, path: &str) -> Result<(), FileError> {
        if let Ok(stat) = self.stat(path) {
            return if stat.is_folder() { Ok(()) } else { Err(FileError::NotFolder) };
        }
        let path = writable(path)?;
        if self.0.len() >= MAX_ENTRIES {
            return Err(FileError::Full);
        }
        self.make_folders(parent(&path))?;
        self.0.insert(path, Entry::Folder);
        Ok(())
    }

    pub fn remove(&mut self, path: &str, is_recursive: bool) -> Result<(), FileError> {
        if self.stat(path)?.is_folder() && !is_recursive {
            return Err(FileError::IsFolder);
        }
        self.remove_as_system(&writable(path)?);
        Ok(())
    }

    pub fn write_as_system(&mut self, path: String, content: Arc<Vec<u8>>) {
        self.0.insert(parent(&path).to_owned(), Entry::Folder);
        self.0.insert(path, Entry::File(content));
    }

    pub fn remove_as_system(&mut self, path: &str) {
        let inside = format!("{path}/");
        self.0.retain(|other, _| other != path && !other.starts_with(&inside));
    }
}
