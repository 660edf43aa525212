//! The calls on the fleet's keys.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::Cause;
use tapswarm_protocol::{CampaignId, Name, Phase};
use tapswarm_redis::{KEY_PREFIX, Redis, RedisError, Script};
use tokio::sync::Mutex;
use uuid::Uuid;

use super::mirror::{Fetched, Mirror};
use super::records::{self, FORMAT};
use crate::fleet::{Campaign, Fleet, Pulse, Renewal, UnixMillis};
use crate::store::{CampaignStore, Search, Snapshot, StoreError, archive};

/// Keeps a reply well within its deadline, however many campaigns are kept.
const PAGE_RECORDS: usize = 200;
/// Heartbeats wait behind a reply, and an archived campaign can be large.
const PAGE_FIELDS: usize = 50;
/// A coordinator that is more commits behind compares the stamps of all records instead.
const JOURNAL_LENGTH: usize = 1024;

static COMMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("commit.lua")));
static LEAD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("lead.lua")));
static LOAD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("load.lua")));
static RENEW: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("renew.lua")));
static UNARCHIVE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("unarchive.lua")));

/// As `load.lua` describes it.
type Loaded = (u64, Option<u32>, String, Option<Vec<(String, String)>>, Vec<Fetched>);

pub struct RedisStore {
    /// One connection for all, since a second could stay on a primary that has been replaced.
    redis: Redis,
    mirror: Mutex<Mirror>,
    last_seen: parking_lot::Mutex<Snapshot>,
}

impl RedisStore {
    pub fn new(redis: Redis) -> Self {
        Self { redis, mirror: Mutex::default(), last_seen: Default::default() }
    }

    /// Only for a mirror that has no stale records.
    fn publish(&self, mirror: &Mirror, now: UnixMillis) -> Snapshot {
        let (fleet, stamps) = (mirror.fleet.clone(), mirror.stamps.clone());
        let snapshot = Snapshot { fleet, revision: mirror.revision, stamps, now };
        self.last_seen.lock().clone_from(&snapshot);
        snapshot
    }

    async fn read_fields(
        &self,
        hash: &str,
        fields: Vec<String>,
    ) -> Result<Vec<Option<String>>, StoreError> {
        let mut values = Vec::new();
        for page in fields.chunks(PAGE_FIELDS) {
            values.extend(
                self.redis.query::<Vec<_>>(redis::cmd("HMGET").arg(key(hash)).arg(page)).await?,
            );
        }
        Ok(values)
    }

    /// One round trip towards the current revision. Returns the time.
    async fn refresh(&self, mirror: &mut Mirror) -> Result<UnixMillis, StoreError> {
        let mut call = LOAD.on(&["records", "stamps", "journal"].map(key));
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
                format!("the fleet's revision in Redis, {revision:?}, is not a UUID").into(),
            )
        })?;
        match index {
            Some(index) => mirror.compare(revision, &index.into_iter().collect()),
            None => mirror.update(revision, fetched)?,
        }
        if mirror.fleet.is_format_1 != (format == Some(1)) {
            Arc::make_mut(&mut mirror.fleet).is_format_1 = format == Some(1);
        }
        Ok(UnixMillis(now))
    }
}

pub(super) fn key(name: &str) -> String {
    format!("{KEY_PREFIX}{{fleet}}:{name}")
}

impl From<RedisError> for StoreError {
    fn from(error: RedisError) -> Self {
        if error.is_full() {
            Self::Full(Cause::of(error))
        } else if error.is_passing() {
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
                return Ok(self.publish(&mirror, now));
            }
        }
    }

    fn last_seen(&self) -> Snapshot {
        self.last_seen.lock().clone()
    }

    async fn commit(&self, base: &Snapshot, next: &Fleet) -> Result<bool, StoreError> {
        let (revision, written) = (Uuid::now_v7(), records::difference(&base.fleet, next));
        let archived = Vec::from_iter(archive::leaving(&base.fleet, next));
        // All else must go on in a full Redis, or nothing could end the campaign that fills it.
        let has_submission = next.campaigns.values().any(|campaign| {
            campaign.phase != Phase::Finished && !base.fleet.campaigns.contains_key(&campaign.id)
        });
        let mut call =
            COMMIT.on(&["records", "stamps", "journal", "pulses", "archive", "index"].map(key));
        call.arg(base.revision.to_string()).arg(revision.to_string());
        call.arg(records::format_for(next)).arg(JOURNAL_LENGTH);
        call.arg(has_submission).arg(archived.len());
        for campaign in archived {
            call.arg(campaign.id.to_string()).arg(records::to_json(campaign));
            call.arg(archive::terms(campaign).join("\n"));
        }
        for (name, json) in &written {
            call.arg(name).arg(json.as_deref().unwrap_or_default());
        }
        let has_landed = self.redis.run_replicated(&call).await?;
        if has_landed {
            let mut mirror = self.mirror.lock().await;
            mirror.adopt(base.revision, revision, next, written);
            if mirror.revision == revision && mirror.stale.is_empty() {
                self.publish(&mirror, base.now);
            }
        }
        Ok(has_landed)
    }

    async fn renew(
        &self,
        base: &Snapshot,
        host: &Name,
        pulse: &Pulse,
        term: Duration,
    ) -> Result<Option<UnixMillis>, StoreError> {
        let name = records::name_of(host);
        let Some((record, stamp)) = base.fleet.hosts.get(host).zip(base.stamps.get(&name)) else {
            return Ok(None);
        };
        let mut call = RENEW.on(&["stamps", "pulses"].map(key));
        call.arg(name).arg(stamp).arg(record.expires_at.0).arg(pulse.instance.to_string());
        call.arg(pulse.sequence).arg(term.as_millis()).arg(records::to_json(pulse));
        Ok(self.redis.run_replicated::<Option<u64>>(&call).await?.map(UnixMillis))
    }

    /// One that cannot be read is none. The host's next heartbeat replaces it.
    async fn pulses(&self, hosts: &[Name]) -> Result<Vec<Renewal>, StoreError> {
        let stored =
            self.read_fields("pulses", hosts.iter().map(records::name_of).collect()).await?;
        let parse = |(host, text): (&Name, Option<String>)| {
            let mut words = text.as_ref()?.splitn(4, ' ');
            let expires_at = UnixMillis(words.next()?.parse().ok()?);
            let pulse = serde_json::from_str(words.last()?).ok()?;
            Some(Renewal { host: host.clone(), pulse, expires_at })
        };
        Ok(hosts.iter().zip(stored).filter_map(parse).collect())
    }

    async fn search_archive(&self, search: &Search) -> Result<Vec<CampaignId>, StoreError> {
        let (from, until) = (format!("[{}", search.from), format!("({}", search.until));
        let mut range = redis::cmd("ZRANGE");
        range.arg(key("index"));
        if search.is_descending {
            range.arg(until).arg(from).arg("BYLEX").arg("REV");
        } else {
            range.arg(from).arg(until).arg("BYLEX");
        }
        let terms: Vec<String> =
            self.redis.query(range.arg("LIMIT").arg(0).arg(search.limit)).await?;
        Ok(terms.iter().filter_map(|term| archive::id_in(term)).collect())
    }

    /// One that is damaged must not hide all the others.
    async fn read_archive(&self, ids: &[CampaignId]) -> Result<Vec<Campaign>, StoreError> {
        let stored =
            self.read_fields("archive", ids.iter().map(ToString::to_string).collect()).await?;
        let parse = |(id, json): (&CampaignId, Option<String>)| {
            let warn = |error: &_| tracing::warn!(campaign = %id, "its archived record is damaged: {error}");
            serde_json::from_str(&json?).inspect_err(warn).ok()
        };
        Ok(ids.iter().zip(stored).filter_map(parse).collect())
    }

    async fn remove_from_archive(&self, campaign: &Campaign) -> Result<(), StoreError> {
        let mut call = UNARCHIVE.on(&["archive", "index"].map(key));
        call.arg(campaign.id.to_string()).arg(archive::terms(campaign));
        Ok(self.redis.run(&call).await?)
    }

    async fn archive_size(&self) -> Result<usize, StoreError> {
        Ok(self.redis.query(redis::cmd("HLEN").arg(key("archive"))).await?)
    }

    /// Writes nothing, since the key never exists. Redis refuses it as it would any write.
    async fn probe(&self) -> Result<(), StoreError> {
        Ok(self.redis.query(redis::cmd("SET").arg(key("probe")).arg("").arg("XX")).await?)
    }

    async fn lead(&self, coordinator: Uuid, term: Duration) -> Result<bool, StoreError> {
        let mut call = LEAD.on(&[key("leader")]);
        call.arg(coordinator.to_string()).arg(term.as_millis());
        // Every coordinator asks each second, and so soon leaves a primary that has been replaced.
        Ok(self.redis.run_replicated(&call).await?)
    }

    async fn has_leader_of_0_1(&self) -> Result<bool, StoreError> {
        Ok(self.redis.query::<Option<String>>(redis::cmd("GET").arg(key("lead"))).await?.is_some())
    }
}
