//! Measures a process against its caps. The kernel has no such limits for a process without
//! privileges: it cannot cap a folder's size, and it counts threads for each user.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, fs, io};

use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use walkdir::WalkDir;

const MEASURE_EVERY: Duration = Duration::from_millis(200);
/// A large folder is measured less often, so that measuring takes a fifth of a core at most.
const REST_FACTOR: u32 = 4;
const BLOCK_BYTES: u64 = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Caps {
    /// Resident or swapped, without mapped files.
    pub memory_mib: u64,
    pub disk_mib: u64,
    pub files: u64,
    pub threads: u64,
}

/// Each holds the cap that was broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BrokenCap {
    Memory(u64),
    Disk(u64),
    Files(u64),
    Threads(u64),
    /// What cannot be measured could hold anything.
    HiddenFiles,
}

#[derive(Clone, Debug)]
pub(crate) struct ResourceMeter {
    pub caps: Caps,
    /// The only one that the process can write to.
    pub folder: PathBuf,
}

impl ResourceMeter {
    pub async fn until_breach(&self, pid: u32) -> BrokenCap {
        loop {
            let began = Instant::now();
            if let Some(breach) = self.breach(pid).await {
                return breach;
            }
            sleep(MEASURE_EVERY.max(began.elapsed() * REST_FACTOR)).await;
        }
    }

    pub async fn breach(&self, pid: u32) -> Option<BrokenCap> {
        let meter = self.clone();
        spawn_blocking(move || meter.measure(pid).err()).await.ok()?
    }

    fn measure(&self, pid: u32) -> Result<(), BrokenCap> {
        let Caps { memory_mib, disk_mib, files, threads } = self.caps;
        let within = |used, cap, breach| if used > cap { Err(breach) } else { Ok(()) };
        let process = living_thread(pid);
        let status = fs::read(process.join("status")).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        let kib = ["RssAnon:", "RssShmem:", "VmSwap:"].map(|name| number(&status, name));
        within(kib.iter().sum(), memory_mib << 10, BrokenCap::Memory(memory_mib))?;
        within(number(&status, "Threads:"), threads, BrokenCap::Threads(threads))?;

        // A file that is deleted takes its space for as long as it is open.
        let open = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
        let deleted = open.filter_map(|entry| fs::metadata(entry.path()).ok()).filter(|file| {
            file.nlink() == 0 && self.folder.metadata().is_ok_and(|own| own.dev() == file.dev())
        });
        let mut blocks: u64 = deleted.map(|file| file.blocks()).sum();
        for (count, entry) in (0..).zip(WalkDir::new(&self.folder)) {
            within(count, files, BrokenCap::Files(files))?;
            match entry.and_then(|entry| entry.metadata()).map_err(io::Error::from) {
                Ok(file) => blocks += file.blocks(),
                Err(error) if has_moved(&error) => {}
                Err(_) => return Err(BrokenCap::HiddenFiles),
            }
        }
        within(blocks * BLOCK_BYTES, disk_mib << 20, BrokenCap::Disk(disk_mib))
    }
}

/// A process shows neither memory nor files once its first thread has ended, but the others do.
fn living_thread(pid: u32) -> PathBuf {
    let process = PathBuf::from(format!("/proc/{pid}"));
    let threads = fs::read_dir(process.join("task")).into_iter().flatten().flatten();
    let mut threads = threads.map(|thread| thread.path());
    threads.find(|thread| thread.join("exe").read_link().is_ok()).unwrap_or(process)
}

fn has_moved(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn number(status: &str, name: &str) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    value.and_then(|digits| digits.parse().ok()).unwrap_or(0)
}

impl BrokenCap {
    pub fn is_on_disk(self) -> bool {
        !matches!(self, Self::Memory(_) | Self::Threads(_))
    }
}

/// Follows a subject, as in `the app …`.
impl fmt::Display for BrokenCap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory(cap) => write!(f, "took more than {cap} MiB of memory"),
            Self::Disk(cap) => write!(f, "stored more than {cap} MiB"),
            Self::Files(cap) => write!(f, "stored more than {cap} files"),
            Self::Threads(cap) => write!(f, "ran more than {cap} threads"),
            Self::HiddenFiles => f.write_str("made a folder that cannot be measured"),
        }
    }
}
