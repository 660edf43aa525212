//! Crashes that wait for a phone to replay and shorten them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tapswarm_core::{ActionId, CrashKind, Hasher, ReplayStep, Signature, StateId};

use crate::Slot;

/// A phone that has not reported on its case for this long is taken to be lost.
const SILENCE_MS: u64 = 10 * 60 * 1000;

/// A step, and the state that it was taken in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    pub state: StateId,
    pub step: Arc<ReplayStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    pub signature: Signature,
    pub kind: CrashKind,
    /// The steps before the crash, as far back as the launch or as room allows.
    pub footprints: Vec<Footprint>,
    /// All the steps since the launch.
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    /// At this time of the campaign, in milliseconds.
    Working(u64),
    /// Its phone ran out of budget, and another may do better.
    Dropped,
    Closed,
}

#[derive(Debug)]
struct File {
    signature: Signature,
    /// Absent until it arrives, and again once it is closed.
    case: Option<Arc<Case>>,
    /// Counts the phones that have taken it on.
    round: u32,
    progress: Progress,
}

#[derive(Debug, Default)]
pub struct Cases {
    files: Vec<File>,
    crew: i32,
}

/// A case that is free to take, by claiming its slot.
pub struct OpenCase {
    pub case: Arc<Case>,
    pub round: u32,
    pub slot: Slot,
}

impl Cases {
    pub fn has(&self, signature: Signature) -> bool {
        self.files.iter().any(|file| file.signature == signature)
    }

    /// How many phones are there to share the cases.
    pub fn crew(&self) -> usize {
        self.crew.max(1) as usize
    }

    /// Those that nobody has worked on come first.
    pub fn open(&self, now_ms: u64) -> Vec<OpenCase> {
        let is_free = |file: &&File| match file.progress {
            Progress::Working(at_ms) => now_ms > at_ms + SILENCE_MS,
            Progress::Dropped => true,
            Progress::Closed => false,
        };
        let offer = |file: &File| {
            let round = file.round + 1;
            let action = Hasher::new("case").number(file.signature.0).number(round.into());
            let slot = Slot { state: StateId(0), action: ActionId(action.finish()) };
            Some(OpenCase { case: file.case.clone()?, round, slot })
        };
        let mut open: Vec<_> = self.files.iter().filter(is_free).filter_map(offer).collect();
        open.sort_by_key(|it| it.round);
        open
    }

    pub(crate) fn file(&mut self, case: Arc<Case>) {
        let file = self.file_of(case.signature);
        if file.progress != Progress::Closed {
            file.case.get_or_insert(case);
        }
    }

    pub(crate) fn update(&mut self, signature: Signature, round: u32, progress: Progress) {
        let file = self.file_of(signature);
        if progress == Progress::Closed {
            (file.case, file.progress) = (None, progress);
        } else if round >= file.round && file.progress != Progress::Closed {
            (file.round, file.progress) = (round, progress);
        }
    }

    pub(crate) fn muster(&mut self, change: i8) {
        self.crew += i32::from(change);
    }

    fn file_of(&mut self, signature: Signature) -> &mut File {
        let position = self.files.iter().position(|file| file.signature == signature);
        let position = position.unwrap_or_else(|| {
            self.files.push(File { signature, case: None, round: 0, progress: Progress::Dropped });
            self.files.len() - 1
        });
        &mut self.files[position]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_free_again_when_its_phone_falls_silent_and_never_once_closed() {
        let (signature, mut cases) = (Signature(7), Cases::default());
        let case =
            Arc::new(Case { signature, kind: CrashKind::Java, footprints: Vec::new(), length: 0 });
        cases.file(case.clone());
        let first = cases.open(0).remove(0);
        cases.update(signature, first.round, Progress::Working(1000));
        assert!(cases.open(SILENCE_MS).is_empty());
        let second = cases.open(SILENCE_MS + 1001).remove(0);
        assert_ne!(second.slot, first.slot);
        // The first phone was only slow.
        cases.update(signature, first.round, Progress::Closed);
        cases.update(signature, second.round, Progress::Dropped);
        cases.file(case);
        assert!(cases.open(u64::MAX).is_empty());
    }
}
