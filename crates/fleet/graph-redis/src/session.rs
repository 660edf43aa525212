//! One phone's access to a graph in Redis. Any call may be cancelled: nothing leaves the session
//! until Redis has acknowledged it.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_graph::{Change, GraphError, GraphSession, Knowledge, Membership, Replica, Slot};

use crate::campaign::{CampaignKeys, Exchange, unreachable};
use crate::encoding::{Writer, pack_knowledge};
use crate::graphs::Subscription;
use crate::outbox::Outbox;
use crate::reuse::{AppKeys, PAGE_BYTES};

pub(crate) struct RedisSession {
    membership: Membership,
    writer: Writer,
    keys: CampaignKeys,
    app: AppKeys,
    replica: Replica,
    /// Keeps the replica following, until the session leaves.
    presence: Option<Arc<Subscription>>,
    outbox: Outbox,
    exchanges: u64,
    is_fenced: bool,
    learned: Knowledge,
    /// Pages of `learned` keep their contents and numbers from one try at leaving to the next.
    unmerged_pages: VecDeque<Vec<u8>>,
    merged_pages: u32,
}

impl RedisSession {
    pub(crate) fn new(
        membership: Membership,
        writer: Writer,
        keys: CampaignKeys,
        app: AppKeys,
        replica: Replica,
        presence: Arc<Subscription>,
    ) -> Self {
        Self {
            membership,
            writer,
            keys,
            app,
            replica,
            presence: Some(presence),
            outbox: Outbox::default(),
            exchanges: 0,
            is_fenced: false,
            learned: Knowledge::default(),
            unmerged_pages: VecDeque::new(),
            merged_pages: 0,
        }
    }

    async fn send_batch(&mut self, wanted: &[Slot]) -> Result<Option<usize>, GraphError> {
        // Redis may have forgotten a revocation in a restart.
        if self.is_fenced {
            return Err(GraphError::Fenced);
        }
        self.exchanges += 1;
        let Self { membership, outbox, .. } = &*self;
        let (writer, ticket) = (self.writer, self.exchanges);
        let won = self.keys.exchange(Exchange { membership, writer, outbox, wanted, ticket }).await;
        self.is_fenced = won == Err(GraphError::Fenced);
        if won.is_ok() {
            self.outbox.acknowledge_batch();
        }
        won
    }
}

#[async_trait]
impl GraphSession for RedisSession {
    fn replica(&self) -> &Replica {
        &self.replica
    }

    fn record(&mut self, change: Change) {
        if self.is_fenced {
            return;
        }
        self.outbox.push(&change);
        if let Change::Moved(slot, destination) = &change {
            self.learned.add(slot.action, destination.activity(), 1);
        }
        self.replica.write().apply(change);
    }

    async fn exchange(&mut self, wanted: &[Slot]) -> Result<Option<usize>, GraphError> {
        while !self.outbox.fits_one_batch() {
            self.send_batch(&[]).await?;
        }
        // The replica knows of tries that Redis has yet to hear of, or has lost.
        let (positions, untried): (Vec<usize>, Vec<Slot>) = {
            let graph = self.replica.read();
            wanted.iter().copied().enumerate().filter(|&(_, slot)| graph.tries(slot) == 0).unzip()
        };
        Ok(self.send_batch(&untried).await?.and_then(|won| positions.get(won).copied()))
    }

    async fn leave(&mut self) -> Result<(), GraphError> {
        self.presence = None;
        self.exchange(&[]).await?;
        let packed = pack_knowledge(&mem::take(&mut self.learned));
        self.unmerged_pages.extend(packed.chunks(PAGE_BYTES).map(<[u8]>::to_vec));
        while let Some(page) = self.unmerged_pages.front() {
            self.app.merge(self.writer, self.merged_pages, page).await.map_err(unreachable)?;
            self.unmerged_pages.pop_front();
            self.merged_pages += 1;
        }
        Ok(())
    }
}
