//! One app's folder in the cache.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use tapswarm_core::{CodeMap, MAX_CODE_MAP_BYTES};
use tapswarm_device::Apk;

const CODE_FILE: &str = "app.jar";
const CLASSES_FILE: &str = "classes.jar";
const MAP_FILE: &str = "code.json";
/// What the translator writes.
pub(super) const OUTPUTS: [&str; 3] = [CODE_FILE, CLASSES_FILE, MAP_FILE];

/// It stays in the cache for as long as any process holds one of these.
#[derive(Debug)]
pub struct Translation {
    pub(crate) folder: PathBuf,
    pub(crate) apk: Apk,
    /// Copies, so that a new build in the original's place cannot part the code from its resources.
    pub(crate) apks: Vec<PathBuf>,
    pub(crate) map: Arc<CodeMap>,
    _lock: File,
}

impl Translation {
    pub(super) fn open(folder: &Path, apk: Apk, apk_count: usize) -> io::Result<Self> {
        let lock = File::open(folder)?;
        lock.try_lock_shared()?;
        // Eviction goes by this time. A cache that cannot be written is never evicted from.
        let _ = lock.set_modified(SystemTime::now());
        let apks = apk_copies(folder, apk_count);
        for file in apks.iter().chain(&OUTPUTS.map(|name| folder.join(name))) {
            file.metadata()?;
        }
        let mut json = Vec::new();
        File::open(folder.join(MAP_FILE))?.take(MAX_CODE_MAP_BYTES).read_to_end(&mut json)?;
        let map = CodeMap::parse(&json).map_err(io::Error::other)?;
        Ok(Self { folder: folder.to_owned(), apk, apks, map: Arc::new(map), _lock: lock })
    }

    /// All of the app's classes, with probes for coverage.
    pub(crate) fn code(&self) -> PathBuf {
        self.folder.join(CODE_FILE)
    }

    /// A jar of the app's own classes, as JaCoCo's tools need it beside the execution data.
    pub fn classes(&self) -> PathBuf {
        self.folder.join(CLASSES_FILE)
    }
}

pub(super) fn apk_copies(folder: &Path, count: usize) -> Vec<PathBuf> {
    (0..count).map(|index| folder.join(format!("{index}.apk"))).collect()
}
