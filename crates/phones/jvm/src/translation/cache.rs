//! The translations on the disk, each named by the checksums of its APKs and of the translator.
//!
//! One translation is made at a time, by whoever locks the cache's folder. So an app is translated
//! once however many phones and processes want it, and the translator's memory is needed only once.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tapswarm_device::{Apk, PhoneSpec, unpack};
use tokio::task::spawn_blocking;

use super::entry::{OUTPUTS, apk_copies};
use super::{TranslateError, Translation, translator};
use crate::launcher::Launcher;
use crate::phone::API_LEVEL;
use crate::{checksum, folders};

const MAX_CACHE_BYTES: u64 = 4 << 30;
const WORK_FOLDER: &str = "unfinished";

pub(crate) struct Translations {
    launcher: Arc<Launcher>,
    root: PathBuf,
    /// So that phones share one code map.
    in_use: Mutex<HashMap<PathBuf, Weak<Translation>>>,
    /// So that a rack's phones do not each wait for the same failure.
    last_failure: Mutex<Option<(PathBuf, TranslateError)>>,
}

impl Translations {
    pub fn new(launcher: Arc<Launcher>) -> Self {
        let root = &launcher.settings.translations;
        let root = std::path::absolute(root).unwrap_or_else(|_| root.clone());
        Self { launcher, root, in_use: Mutex::default(), last_failure: Mutex::default() }
    }

    /// `announce` is called before a wait for the translator.
    pub async fn get(
        &self,
        files: &[PathBuf],
        announce: impl FnOnce(),
    ) -> Result<Arc<Translation>, TranslateError> {
        let (translator, paths) = (self.launcher.runtime.translator_checksum()?, files.to_vec());
        let read = move || {
            // No native library is ever loaded, so any ABI will do.
            let files =
                unpack(&paths, &PhoneSpec { api_level: API_LEVEL, ..PhoneSpec::default() })?;
            Apk::read(&files).map(|apk| (apk, name_of(&files, translator), files))
        };
        let (apk, name, files) =
            spawn_blocking(read).await.map_err(|error| self.unusable(error.into()))??;
        let folder = self.root.join(name.map_err(|cause| self.unusable(cause))?);
        if let Ok(translation) = self.open(&folder, &apk, files.len()).await {
            return Ok(translation);
        }
        announce();
        let _lock = folders::lock(&self.root).await.map_err(|cause| self.unusable(cause))?;
        if let Ok(translation) = self.open(&folder, &apk, files.len()).await {
            return Ok(translation);
        }
        if let Some((failed, error)) = &*self.last_failure.lock()
            && let Some(error) = error.lasting().filter(|_| *failed == folder)
        {
            return Err(error);
        }
        let made = self.make(&folder, &apk, &files).await;
        if let Some(error) = made.as_ref().err().and_then(TranslateError::lasting) {
            *self.last_failure.lock() = Some((folder, error));
        }
        folders::remove(&self.root.join(WORK_FOLDER)).map_err(|cause| self.unusable(cause))?;
        evict(&self.root, MAX_CACHE_BYTES).map_err(|cause| self.unusable(cause))?;
        made
    }

    async fn open(&self, folder: &Path, apk: &Apk, count: usize) -> io::Result<Arc<Translation>> {
        if let Some(translation) = self.in_use.lock().get(folder).and_then(Weak::upgrade) {
            return Ok(translation);
        }
        let (path, apk) = (folder.to_owned(), apk.clone());
        let opened = Arc::new(spawn_blocking(move || Translation::open(&path, apk, count)).await??);
        let mut in_use = self.in_use.lock();
        in_use.retain(|_, translation| translation.strong_count() > 0);
        let first = in_use.entry(folder.to_owned()).or_insert_with(|| Arc::downgrade(&opened));
        Ok(first.upgrade().unwrap_or(opened))
    }

    async fn make(
        &self,
        folder: &Path,
        apk: &Apk,
        files: &[PathBuf],
    ) -> Result<Arc<Translation>, TranslateError> {
        let unusable = |cause| self.unusable(cause);
        let work = self.root.join(WORK_FOLDER);
        let (entry, outputs) = (work.join("entry"), work.join("outputs"));
        [&work, folder].into_iter().try_for_each(folders::remove).map_err(unusable)?;
        fs::create_dir_all(&entry).map_err(unusable)?;
        let copies = apk_copies(&entry, files.len());
        for (file, copy) in files.iter().zip(&copies) {
            tokio::fs::copy(file, copy).await.map_err(unusable)?;
        }
        let translator = self.launcher.runtime.translator_checksum()?;
        if !folder.ends_with(name_of(&copies, translator).map_err(unusable)?) {
            return Err(TranslateError::Changed);
        }
        translator::translate(&self.launcher, apk, &copies, &outputs).await?;
        for name in OUTPUTS {
            let moved = fs::rename(outputs.join(name), entry.join(name));
            moved.map_err(|_| TranslateError::Failed(format!("wrote no {name}")))?;
        }
        fs::rename(entry, folder).map_err(unusable)?;
        let opened = self.open(folder, apk, files.len()).await;
        opened.map_err(|error| TranslateError::Failed(format!("wrote unusable output ({error})")))
    }

    fn unusable(&self, cause: io::Error) -> TranslateError {
        TranslateError::Cache { folder: self.root.clone(), cause }
    }
}

fn name_of(apks: &[PathBuf], translator: String) -> io::Result<String> {
    let mut sums = apks.iter().map(|apk| checksum::of_file(apk)).collect::<io::Result<Vec<_>>>()?;
    sums.push(translator);
    Ok(checksum::of_fields(sums.iter().map(String::as_bytes)))
}

/// Removes the translations that were used longest ago, but none that is in use.
fn evict(root: &Path, max_bytes: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        let files = fs::read_dir(entry.path()).into_iter().flatten().flatten();
        let bytes: u64 = files.flat_map(|file| file.metadata()).map(|file| file.len()).sum();
        entries.push((entry.metadata()?.modified()?, bytes, entry.path()));
    }
    entries.sort();
    let mut total: u64 = entries.iter().map(|(_, bytes, _)| bytes).sum();
    for (_, bytes, folder) in entries {
        let lock = File::open(&folder)?;
        if total > max_bytes && lock.try_lock().is_ok() {
            folders::remove(&folder)?;
            total -= bytes;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn the_longest_unused_go_first_and_one_in_use_stays() {
        let root = tempfile::tempdir().unwrap();
        let names = ["in use", "old", "recent", "new"];
        let mut handles = Vec::new();
        for (seconds, name) in (1..).zip(names) {
            fs::create_dir(root.path().join(name)).unwrap();
            fs::write(root.path().join(name).join("app.jar"), [0; 100]).unwrap();
            let handle = File::open(root.path().join(name)).unwrap();
            handle.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
            handles.push(handle);
        }
        handles[0].lock_shared().unwrap();
        evict(root.path(), 300).unwrap();
        assert_eq!(names.map(|name| root.path().join(name).exists()), [true, false, true, true]);
    }
}
