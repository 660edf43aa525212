//! Traces on their way to the coordinator, as `CAMPAIGN.FENCE/` folders that shards write into.
//!
//! What has been acknowledged is not stored. After a restart everything is sent again, and since
//! each part names its offset, nothing counts twice.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tapswarm_api::{is_trace_path, v1};
use tapswarm_core::trace::PICTURES_FOLDER;
use tapswarm_protocol::{CampaignId, Fence};

/// The spool holds an empty file named `format-N`, which no crash can leave half written.
const FORMAT: u32 = 1;

/// Bytes of a file that the coordinator does not have yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct UnsentRange {
    pub(super) fence: Fence,
    pub(super) path: String,
    pub(super) start: u64,
    pub(super) end: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Backlog {
    /// Every lease that has a folder.
    pub(super) fences: Vec<Fence>,
    /// Pictures come before the trace that names them.
    pub(super) ranges: VecDeque<UnsentRange>,
}

pub(super) struct Spool {
    root: PathBuf,
    acknowledged: Mutex<BTreeMap<Fence, BTreeMap<String, u64>>>,
}

impl Spool {
    pub(super) fn open(root: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&root)?;
        let format_of = |(name, _): (String, u64)| name.strip_prefix("format-")?.parse().ok();
        let format: Option<u32> = entries(&root)?.into_iter().filter_map(format_of).max();
        if let Some(newer) = format.filter(|&format| format > FORMAT) {
            return Err(io::Error::other(format!(
                "it has spool format {newer}, and this tapswarm reads format {FORMAT}; upgrade this host"
            )));
        }
        File::create(root.join(format!("format-{FORMAT}")))?;
        Ok(Self { root, acknowledged: Mutex::default() })
    }

    pub(super) fn folder(&self, campaign: CampaignId, fence: Fence) -> PathBuf {
        self.root.join(format!("{campaign}.{fence}"))
    }

    pub(super) fn survey(&self) -> io::Result<BTreeMap<CampaignId, Backlog>> {
        let mut backlogs = BTreeMap::<_, Backlog>::new();
        for (name, _) in entries(&self.root)? {
            let Some((campaign, fence)) = name.split_once('.') else { continue };
            let (Ok(campaign), Ok(fence)) = (campaign.parse(), fence.parse().map(Fence)) else {
                continue;
            };
            let backlog = backlogs.entry(campaign).or_default();
            backlog.fences.push(fence);
            backlog.ranges.extend(self.unsent(campaign, fence)?);
        }
        Ok(backlogs)
    }

    fn unsent(&self, campaign: CampaignId, fence: Fence) -> io::Result<Vec<UnsentRange>> {
        let folder = self.folder(campaign, fence);
        // Traces are measured first, so every picture that they name is already there.
        let traces = entries(&folder)?;
        let pictures = entries(&folder.join(PICTURES_FOLDER))?.into_iter();
        let pictures = pictures.map(|(name, size)| (format!("{PICTURES_FOLDER}/{name}"), size));
        let acknowledged = self.acknowledged.lock();
        let range = |(path, end): (String, u64)| {
            let start =
                acknowledged.get(&fence).and_then(|files| files.get(&path)).map_or(0, |sent| *sent);
            (is_trace_path(&path) && start < end).then_some(UnsentRange { fence, path, start, end })
        };
        Ok(pictures.chain(traces).filter_map(range).collect())
    }

    pub(super) fn read(
        &self,
        campaign: CampaignId,
        batch: &[UnsentRange],
    ) -> io::Result<v1::DeliverRequest> {
        let mut parts = Vec::new();
        for UnsentRange { fence, path, start, end } in batch {
            let mut data = vec![0; (end - start) as usize];
            File::open(self.folder(campaign, *fence).join(path))?
                .read_exact_at(&mut data, *start)?;
            let file = v1::FilePart { path: path.clone(), offset: *start, data: data.into() };
            parts.push(v1::TracePart { fence: fence.0, file: Some(file) });
        }
        Ok(v1::DeliverRequest { campaign: campaign.to_string(), parts })
    }

    pub(super) fn acknowledge(&self, batch: Vec<UnsentRange>) {
        let mut acknowledged = self.acknowledged.lock();
        for UnsentRange { fence, path, end, .. } in batch {
            acknowledged.entry(fence).or_default().insert(path, end);
        }
    }

    /// Of these leases, which write no more, removes those that have nothing left to send.
    pub(super) fn remove_delivered(
        &self,
        campaign: CampaignId,
        closed: &[Fence],
    ) -> io::Result<()> {
        for &fence in closed {
            if self.unsent(campaign, fence)?.is_empty() {
                fs::remove_dir_all(self.folder(campaign, fence))?;
                self.acknowledged.lock().remove(&fence);
            }
        }
        Ok(())
    }
}

impl Backlog {
    pub(super) fn bytes(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    /// Takes up to `room` bytes off the front, each stretch costing a little for its name.
    pub(super) fn take(&mut self, mut room: u64) -> Vec<UnsentRange> {
        let mut batch = Vec::new();
        while let Some(first) = self.ranges.front_mut().filter(|_| room > 0) {
            let end = first.end.min(first.start + room);
            room = room.saturating_sub(end - first.start + first.path.len() as u64);
            batch.push(UnsentRange { end, ..first.clone() });
            first.start = end;
            self.ranges.pop_front_if(|rest| rest.start == rest.end);
        }
        batch
    }
}

/// Names and sizes. What is renamed or removed meanwhile, or never existed, is left out.
fn entries(folder: &Path) -> io::Result<Vec<(String, u64)>> {
    let listing = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing?,
    };
    let mut found = Vec::new();
    for entry in listing {
        let entry = entry?;
        match entry.metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            facts => found.push((entry.file_name().display().to_string(), facts?.len())),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_new_bytes_are_sent_with_pictures_first_and_all_again_after_a_restart() {
        let (root, id) = (tempfile::tempdir().unwrap(), CampaignId(uuid::Uuid::max()));
        let spool = Spool::open(root.path().to_owned()).unwrap();
        let folder = spool.folder(id, Fence(7));
        fs::create_dir_all(folder.join("pictures")).unwrap();
        fs::write(folder.join("0-a.jsonl"), "one\n").unwrap();
        fs::write(folder.join("pictures/1.png"), "x".repeat(25)).unwrap();
        fs::write(folder.join("pictures/2.png.partial"), "half").unwrap();
        let send_all = |spool: &Spool| {
            let (mut backlog, mut sent) =
                (spool.survey().unwrap().remove(&id).unwrap(), Vec::new());
            while !backlog.ranges.is_empty() {
                let batch = backlog.take(20);
                let files =
                    spool.read(id, &batch).unwrap().parts.into_iter().flat_map(|it| it.file);
                sent.extend(files.map(|it| format!("{}@{}+{}", it.path, it.offset, it.data.len())));
                spool.acknowledge(batch);
            }
            sent.join(" ")
        };
        let pictures = "pictures/1.png@0+20 pictures/1.png@20+5";
        assert_eq!(send_all(&spool), format!("{pictures} 0-a.jsonl@0+1 0-a.jsonl@1+3"));
        fs::write(folder.join("0-a.jsonl"), "one\ntwo\n").unwrap();
        assert_eq!(send_all(&spool), "0-a.jsonl@4+4");
        assert!(send_all(&Spool::open(root.path().to_owned()).unwrap()).starts_with(pictures));
    }
}
