//! Folders that a stranger's code writes to, and locks that end with their process.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use tokio::time::{sleep, timeout};

const SCRATCH_PREFIX: &str = "tapswarm-jvm-";
const OWNER_ONLY: u32 = 0o700;
const LOCK_RETRY_PAUSE: Duration = Duration::from_millis(100);
/// Longer than any one holder's own deadlines.
const LOCK_PATIENCE: Duration = Duration::from_secs(2 * 3600);

pub(crate) fn user_cache() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(|| ".cache".into()).join("tapswarm")
}

/// Makes the folder if need be, and waits until no other task or process holds it.
pub(crate) async fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::open(folder)?;
    let take = async {
        loop {
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => sleep(LOCK_RETRY_PAUSE).await,
                taken => return taken.map_err(io::Error::from),
            }
        }
    };
    let late =
        |_| io::Error::new(io::ErrorKind::TimedOut, "another tapswarm process keeps it locked");
    timeout(LOCK_PATIENCE, take).await.map_err(late)??;
    Ok(lock)
}

/// Removes a tree whose writer has ended, whatever its depth and its folders' modes, and follows no
/// link. `fs::remove_dir_all` stops at an unreadable folder, and recurses once for each level.
pub(crate) fn remove(root: &Path) -> io::Result<()> {
    match root.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        Ok(metadata) if !metadata.is_dir() => return fs::remove_file(root),
        Err(error) => return Err(error),
        Ok(_) => {}
    }
    let open_up = |folder: &Path| fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY));
    open_up(root)?;
    // Each folder moves up here before it is emptied, so no path grows long.
    let flat = tempfile::tempdir_in(root)?.keep();
    let (mut waiting, mut moved) = (vec![root.to_owned()], 0_u64);
    while let Some(folder) = waiting.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
            } else if entry.path() != flat {
                moved += 1;
                let place = flat.join(moved.to_string());
                open_up(&entry.path())?;
                fs::rename(entry.path(), &place)?;
                waiting.push(place);
            }
        }
    }
    fs::remove_dir_all(root)
}

/// A folder among the temporary files, which ends when it is dropped. If its process is killed
/// first, the next one to be made removes it.
#[derive(Debug)]
pub(crate) struct Scratch {
    folder: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::new_in(&std::path::absolute(env::temp_dir())?)
    }

    fn new_in(parent: &Path) -> io::Result<Self> {
        // It is locked before it gets the name by which another process would take it for stale.
        let mut builder = tempfile::Builder::new();
        builder.prefix(".tapswarm").permissions(Permissions::from_mode(OWNER_ONLY));
        let unnamed = builder.tempdir_in(parent)?;
        let lock = File::open(unnamed.path())?;
        lock.try_lock()?;
        let owner = lock.metadata()?.uid();
        let unique = unnamed.path().file_name().unwrap_or_default().to_string_lossy();
        let folder = parent.join(unique.replacen(".tapswarm", SCRATCH_PREFIX, 1));
        fs::rename(unnamed.path(), &folder)?;
        remove_stale(parent, owner);
        Ok(Self { folder, _lock: lock })
    }

    /// For the confined program, which can thus reach nothing of the lock.
    pub fn inside(&self) -> PathBuf {
        self.folder.join("home")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.folder) {
            tracing::warn!("cannot remove {}: {error}", self.folder.display());
        }
    }
}

fn remove_stale(parent: &Path, owner: u32) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
            && entry.metadata().is_ok_and(|facts| facts.is_dir() && facts.uid() == owner);
        if is_ours
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            drop(Scratch { folder: entry.path(), _lock: lock });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_stale_folder_goes_whatever_it_holds_and_nothing_else_does() {
        let parent = tempfile::tempdir().unwrap();
        let (outside, stale) =
            (parent.path().join("outside"), parent.path().join("tapswarm-jvm-x"));
        fs::create_dir(&outside).unwrap();
        fs::write(outside.join("kept"), "").unwrap();
        symlink(&outside, parent.path().join("tapswarm-jvm-link")).unwrap();
        fs::create_dir_all(stale.join("deep")).unwrap();
        symlink(&outside, stale.join("deep/link")).unwrap();
        // Far beyond the longest path that the kernel takes.
        for _ in 0..2000 {
            fs::create_dir(stale.join("above")).unwrap();
            fs::rename(stale.join("deep"), stale.join("above/deep")).unwrap();
            fs::rename(stale.join("above"), stale.join("deep")).unwrap();
        }
        fs::set_permissions(stale.join("deep"), Permissions::from_mode(0o000)).unwrap();

        let first = Scratch::new_in(parent.path()).unwrap();
        let second = Scratch::new_in(parent.path()).unwrap();
        assert!(!stale.exists() && first.folder.exists() && outside.join("kept").exists());
        drop((first, second));
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 2);
    }
}
