//! Puts a campaign's traces together from deliveries, which may repeat and come in any order.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use tapswarm_api::{is_trace_path, v1};
use tapswarm_core::trace::{PICTURES_FOLDER, TRACES_FOLDER};

pub(super) struct Assembly {
    folder: PathBuf,
    /// For each file: the fence that it came under, and how many bytes have come.
    files: BTreeMap<String, (u64, u64)>,
}

impl Assembly {
    pub(super) fn new(results: &Path) -> io::Result<Self> {
        let folder = results.join(TRACES_FOLDER);
        fs::create_dir_all(folder.join(PICTURES_FOLDER))?;
        Ok(Self { folder, files: BTreeMap::new() })
    }

    pub(super) fn add(&mut self, delivery: v1::DeliverRequest) -> io::Result<()> {
        for v1::TracePart { fence, file } in delivery.parts {
            let Some(v1::FilePart { mut path, offset, data }) = file else { continue };
            if !is_trace_path(&path) {
                continue;
            }
            // A store that has lost its last writes can give two leases the same number.
            if self.files.get(&path).is_some_and(|&(owner, _)| owner != fence) {
                path = path.replace('.', &format!("-{fence}."));
            }
            let mut options = File::options();
            let file = options.create(true).write(true).open(self.folder.join(&path))?;
            file.write_all_at(&data, offset)?;
            self.files.entry(path).or_insert((fence, 0)).1 += data.len() as u64;
        }
        Ok(())
    }

    /// No file ends up longer than what was sent of it, whatever offsets came.
    pub(super) fn finish(self) -> io::Result<()> {
        for (path, (_, received)) in self.files {
            let file = File::options().write(true).open(self.folder.join(path))?;
            file.set_len(file.metadata()?.len().min(received))?;
        }
        Ok(())
    }
}
