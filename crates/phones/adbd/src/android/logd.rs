//! The log's ring buffer.

use std::collections::VecDeque;
use std::sync::Arc;

use tapswarm_simulator::log::{Buffer, Record};
use tokio::sync::watch;

const MAX_RECORDS: usize = 4096;
/// logd cuts longer entries.
const MAX_MESSAGE_BYTES: usize = 4068;

#[derive(Default)]
pub(crate) struct Logd {
    /// With their sequence numbers.
    records: VecDeque<(u64, Arc<Record>)>,
    next: watch::Sender<u64>,
}

impl Logd {
    pub fn write(&mut self, record: Record) {
        // Android's Java loggers split a long report between its lines, so that none is cut.
        let mut rest = record.message.as_str();
        loop {
            let fits = &rest[..rest.floor_char_boundary(MAX_MESSAGE_BYTES)];
            let cut = fits.rfind('\n').filter(|_| fits.len() < rest.len());
            let (part, after) = rest.split_at(cut.map_or(fits.len(), |at| at + 1));
            self.push(Record { message: part.to_owned(), tag: record.tag.clone(), ..record });
            if after.is_empty() {
                return;
            }
            rest = after;
        }
    }

    fn push(&mut self, record: Record) {
        if self.records.len() == MAX_RECORDS {
            self.records.pop_front();
        }
        self.records.push_back((*self.next.borrow(), Arc::new(record)));
        self.next.send_modify(|next| *next += 1);
    }

    /// What came from `cursor` on, which then moves to the end.
    pub fn read(&self, cursor: &mut u64) -> Vec<Arc<Record>> {
        let start = self.records.partition_point(|(number, _)| number < cursor);
        *cursor = *self.next.borrow();
        self.records.range(start..).map(|(_, record)| Arc::clone(record)).collect()
    }

    pub fn changes(&self) -> watch::Receiver<u64> {
        self.next.subscribe()
    }

    pub fn clear(&mut self, buffers: &[Buffer]) {
        self.records.retain(|(_, record)| !buffers.contains(&record.buffer));
    }
}
