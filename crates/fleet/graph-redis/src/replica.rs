//! Keeps a replica up with its campaign's change stream.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use tapswarm_graph::{Graph, GraphError, Replica};

use crate::campaign::{Batch, CampaignKeys, PAGE_ENTRIES, Reply, Stored, unreachable};
use crate::encoding::{Entry, EntryId, Writer};
use crate::outbox::Outbox;
use crate::snapshot::{Progress, Snapshot};

#[derive(Clone)]
pub(crate) struct Follower {
    pub(crate) replica: Replica,
    pub(crate) cursor: EntryId,
    /// Its changes were applied when they were recorded.
    own: Writer,
    /// A writer that never got its reply sends the same changes again.
    progress: Progress,
    /// It has started without a snapshot that it needed, and so must not write one.
    is_partial: bool,
}

impl Follower {
    /// Starts from the latest snapshot, and reads the stream to its end.
    pub(crate) async fn join(
        keys: &CampaignKeys,
        own: Writer,
        new_graph: impl Fn() -> Graph,
    ) -> Result<Self, GraphError> {
        let outrun = || GraphError::Unreachable("it changes faster than it can be read".into());
        let start = match keys.read_snapshot().await.map_err(unreachable)? {
            Stored::Nothing => Some(((new_graph(), Progress::default()), EntryId::default())),
            Stored::Snapshot(it) => it.restore(new_graph()).ok().zip(Some(it.cursor)),
            Stored::Replaced => return Err(outrun()),
            Stored::Unreadable => None,
        };
        let is_partial = start.is_none();
        let ((graph, progress), cursor) = start.unwrap_or_else(|| {
            tracing::warn!(
                "this host's phones lack the campaign's older discoveries, since the state \
                 graph's snapshot is damaged or from a newer release"
            );
            ((new_graph(), Progress::default()), EntryId::default())
        });
        let replica = Arc::new(RwLock::new(graph));
        let mut follower = Self { replica, cursor, own, progress, is_partial };
        loop {
            let (nothing, cursor) = (Batch::default(), Some(follower.cursor));
            let reply = keys.exchange(&nothing, cursor).await.map_err(unreachable)?;
            follower.follow(&reply).map_err(|_| outrun())?;
            if reply.entries.len() < PAGE_ENTRIES {
                return Ok(follower);
            }
        }
    }

    pub(crate) fn follow(&mut self, reply: &Reply) -> Result<(), GraphError> {
        if self.cursor < reply.trimmed && !self.is_partial {
            return Err(GraphError::LeftBehind);
        }
        for (id, bytes) in &reply.entries {
            if let Some(entry) = Entry::parse(bytes).filter(|entry| entry.writer != self.own) {
                self.apply(entry);
            }
            self.cursor = *id;
        }
        Ok(())
    }

    fn apply(&mut self, entry: Entry<'_>) {
        let expected = self.progress.entry(entry.writer).or_default();
        let mut graph = self.replica.write();
        for (number, change) in (u64::from(entry.first)..).zip(entry.changes()) {
            if number >= *expected {
                *expected = number + 1;
                graph.apply(change);
            }
        }
    }

    pub(crate) fn into_snapshot(mut self, outbox: &Mutex<Outbox>) -> Option<Snapshot> {
        // A change enters the outbox and the replica under the outbox's lock.
        let outbox = outbox.lock();
        let graph = self.replica.read();
        self.progress.insert(self.own, outbox.end().into());
        drop(outbox);
        (!self.is_partial).then(|| Snapshot::of(&graph, &self.progress, self.cursor))
    }
}
