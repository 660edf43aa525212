//! Keeps a replica up with its campaign's change stream.

use std::time::Duration;

use rustc_hash::FxHashMap;
use tapswarm_graph::Replica;
use tapswarm_redis::{Redis, RedisError};
use tokio::time::sleep;

use crate::encoding::{Entry, Writer};

const PAGE_ENTRIES: usize = 1000;
/// Well within a call's deadline.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// Lets entries gather, so that a busy campaign does not cost every host a read for every step.
const PAUSE: Duration = Duration::from_millis(20);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(250);

/// For each stream its name and entries; for each entry its id, and its fields and their values.
type Streams = Option<Vec<(String, Vec<(String, Vec<Vec<u8>>)>)>>;

pub(crate) struct Follower {
    redis: Redis,
    stream: String,
    /// Entry ids are times, so this stays valid when Redis restarts with fewer entries or none.
    cursor: String,
    replica: Replica,
    /// Changes of this origin were applied when they were recorded.
    origin: u64,
    /// Each writer's next number. A Redis that lost an entry takes it again from a writer that
    /// never got the reply.
    expected: FxHashMap<Writer, u64>,
}

impl Follower {
    pub(crate) fn new(redis: Redis, stream: &str, replica: Replica, origin: u64) -> Self {
        let (stream, cursor) = (stream.to_owned(), "0".to_owned());
        Self { redis, stream, cursor, replica, origin, expected: FxHashMap::default() }
    }

    pub(crate) async fn catch_up(&mut self) -> Result<(), RedisError> {
        while self.read_page(None).await? == PAGE_ENTRIES {}
        Ok(())
    }

    pub(crate) async fn follow(mut self) {
        let mut was_failing = false;
        loop {
            let outcome = self.read_page(Some(LONGEST_WAIT)).await;
            match &outcome {
                Ok(PAGE_ENTRIES) => {}
                Ok(_) => sleep(PAUSE).await,
                Err(error) => {
                    if !was_failing {
                        tracing::warn!("other hosts' discoveries are delayed: {error}");
                    }
                    sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
            was_failing = outcome.is_err();
        }
    }

    /// Returns the number of entries.
    async fn read_page(&mut self, wait: Option<Duration>) -> Result<usize, RedisError> {
        let mut read = redis::cmd("XREAD");
        read.arg("COUNT").arg(PAGE_ENTRIES).arg(wait.map(|wait| ("BLOCK", wait.as_millis())));
        read.arg("STREAMS").arg(&self.stream).arg(&self.cursor);
        let streams: Streams = self.redis.query(&read).await?;
        let mut count = 0;
        for (id, fields) in streams.into_iter().flatten().flat_map(|(_, entries)| entries) {
            if let Some(entry) = fields.get(1).and_then(|value| Entry::parse(value)) {
                self.apply(entry);
            }
            self.cursor = id;
            count += 1;
        }
        Ok(count)
    }

    fn apply(&mut self, entry: Entry<'_>) {
        if entry.writer.origin == self.origin {
            return;
        }
        let expected = self.expected.entry(entry.writer).or_default();
        let mut graph = self.replica.write();
        for (number, change) in (u64::from(entry.first)..).zip(entry.changes()) {
            if number >= *expected {
                *expected = number + 1;
                graph.apply(change);
            }
        }
    }
}
