//! A session's changes that Redis has yet to acknowledge.

use std::collections::VecDeque;

use tapswarm_graph::{Change, Slot};

use crate::encoding::frame;

/// Beyond this the oldest changes are dropped. It holds the largest case, or over 1,000 steps.
const MAX_BYTES: usize = 512 * 1024;
/// Changes in one call, so that a backlog does not keep Redis from other phones.
const MAX_BATCH: usize = 512;

#[derive(Default)]
pub(crate) struct Outbox {
    /// The number of the oldest change that is held.
    first: u32,
    changes: VecDeque<Unsent>,
    bytes: usize,
}

pub(crate) struct Unsent {
    pub(crate) frame: Vec<u8>,
    pub(crate) tried: Option<Slot>,
}

impl Outbox {
    pub(crate) fn push(&mut self, change: &Change) {
        let frame = frame(change);
        let tried = if let Change::Moved(slot, _) = change { Some(*slot) } else { None };
        self.bytes += frame.len();
        self.changes.push_back(Unsent { frame, tried });
        while self.bytes > MAX_BYTES {
            self.drop_oldest(1);
        }
    }

    pub(crate) fn first(&self) -> u32 {
        self.first
    }

    /// The oldest changes, as many as one call takes.
    pub(crate) fn batch(&self) -> impl Iterator<Item = &Unsent> {
        self.changes.iter().take(MAX_BATCH)
    }

    pub(crate) fn fits_one_batch(&self) -> bool {
        self.changes.len() <= MAX_BATCH
    }

    pub(crate) fn acknowledge_batch(&mut self) {
        self.drop_oldest(self.changes.len().min(MAX_BATCH));
    }

    fn drop_oldest(&mut self, count: usize) {
        for change in self.changes.drain(..count) {
            self.bytes -= change.frame.len();
            self.first += 1;
        }
    }
}
