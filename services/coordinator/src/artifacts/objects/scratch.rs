//! Temporary folders that a killed coordinator does not leave behind for good.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

const PREFIX: &str = "tapswarm-scratch-";

/// Its lock, which ends with the process, tells other coordinators that it is in use.
pub(crate) struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    pub(crate) fn new(parent: &Path) -> io::Result<Self> {
        let folder = TempDir::with_prefix_in(PREFIX, parent)?;
        // Until it is locked, a coordinator that is just starting may sweep it.
        match File::open(&folder).and_then(|lock| lock.lock().map(|()| lock)) {
            _ if !fs::exists(&folder)? => Self::new(parent),
            lock => Ok(Self { folder, _lock: lock? }),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes those whose owners have died. What cannot be removed is another user's.
pub(crate) fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_what_a_dead_process_left() {
        let parent = TempDir::new().unwrap();
        let [alive, dead] = [(); 2].map(|()| Scratch::new(parent.path()).unwrap());
        let (left, unrelated) = (dead.folder.keep(), parent.path().join("unrelated"));
        fs::write(left.join("report.html"), "half").unwrap();
        fs::create_dir(&unrelated).unwrap();
        drop(dead._lock);
        sweep(parent.path());
        assert_eq!([alive.path(), &left, &unrelated].map(Path::exists), [true, false, true]);
    }
}
