//! The calls on the fleet's keys.

use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use redis::Script;
use tapswarm_core::Cause;
use tapswarm_redis::{KEY_PREFIX, Redis, RedisError};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::mirror::{Fetched, Mirror};
use super::records::{self, FORMAT};
use crate::fleet::{Fleet, UnixMillis};
use crate::store::{CampaignStore, Snapshot, StoreError};

/// Keeps a reply well within its deadline, however many campaigns are kept.
const PAGE_RECORDS: usize = 200;
/// A coordinator that is more commits behind compares the stamps of all records instead.
const JOURNAL_LENGTH: usize = 1024;

static COMMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("commit.lua")));
static LEAD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("lead.lua")));
static LOAD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("load.lua")));

/// As `load.lua` describes it.
type Loaded = (u64, Option<u32>, String, Option<Vec<(String, String)>>, Vec<Fetched>);

pub struct RedisStore {
    redis: Redis,
    keys: [String; 3],
    mirror: Mutex<Mirror>,
}

impl RedisStore {
    pub fn new(redis: Redis) -> Self {
        Self { redis, keys: ["records", "stamps", "journal"].map(key), mirror: Mutex::default() }
    }

    /// One round trip towards the current revision. Returns the time.
    async fn refresh(&self, mirror: &mut Mirror) -> Result<UnixMillis, StoreError> {
        let mut call = LOAD.key(&self.keys);
        call.arg(mirror.revision.to_string()).arg(PAGE_RECORDS);
        call.arg(mirror.stale.iter().take(PAGE_RECORDS).collect::<Vec<_>>());
        let (now, format, revision, index, fetched): Loaded = self.redis.run(&call).await?;
        if let Some(newer) = format.filter(|&format| format > FORMAT) {
            return Err(StoreError::Unreadable(format!(
                "a newer tapswarm has written format {newer} to Redis, and this one reads format {FORMAT}; upgrade this coordinator"
            ).into()));
        }
        let revision = revision.parse().map_err(|_| {
            StoreError::Unreadable(
                format!("its revision in Redis, {revision:?}, is not a UUID").into(),
            )
        })?;
        match index {
            Some(index) => mirror.compare(revision, &index.into_iter().collect()),
            None => mirror.update(revision, fetched)?,
        }
        Ok(UnixMillis(now))
    }
}

pub(super) fn key(name: &str) -> String {
    format!("{KEY_PREFIX}{{fleet}}:{name}")
}

impl From<RedisError> for StoreError {
    fn from(error: RedisError) -> Self {
        if error.is_passing() {
            Self::Unreachable(Cause::of(error))
        } else {
            Self::Unreadable(error.to_string().into())
        }
    }
}

#[async_trait]
impl CampaignStore for RedisStore {
    async fn load(&self) -> Result<Snapshot, StoreError> {
        let mut mirror = self.mirror.lock().await;
        loop {
            let now = self.refresh(&mut mirror).await?;
            if mirror.stale.is_empty() {
                return Ok(Snapshot {
                    fleet: mirror.fleet.clone(),
                    revision: mirror.revision,
                    now,
                });
            }
        }
    }

    async fn commit(&self, base: &Snapshot, next: &Fleet) -> Result<bool, StoreError> {
        let (revision, written) = (Uuid::now_v7(), records::difference(&base.fleet, next));
        let mut call = COMMIT.key(&self.keys);
        call.arg(base.revision.to_string()).arg(revision.to_string());
        call.arg(records::format_for(next)).arg(JOURNAL_LENGTH);
        for (name, json) in &written {
            call.arg(name).arg(json.as_deref().unwrap_or_default());
        }
        let has_landed = self.redis.run(&call).await?;
        if has_landed {
            self.mirror.lock().await.adopt(base.revision, revision, next, written);
        }
        Ok(has_landed)
    }

    async fn lead(&self, coordinator: Uuid, term: Duration) -> Result<bool, StoreError> {
        let mut call = LEAD.key(key("lead"));
        call.arg(coordinator.to_string()).arg(term.as_millis());
        Ok(self.redis.run(&call).await?)
    }
}
