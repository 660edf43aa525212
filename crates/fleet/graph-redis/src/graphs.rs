//! The store, and what the sessions of one campaign share within a process.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::{Mutex, RwLock};
use tapswarm_core::Package;
use tapswarm_graph::{
    AtlasChanges, AtlasEntry, GraphError, GraphSession, GraphStore, Knowledge, MAX_ATLAS_ENTRIES,
    Membership, Replica,
};
use tapswarm_protocol::{CampaignId, Fence, Name};
use tapswarm_redis::{Redis, RedisError};
use tokio::sync::OnceCell;
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use crate::atlas::AtlasKeys;
use crate::campaign::{CampaignKeys, Exchange, unreachable};
use crate::encoding::{Writer, unpack_knowledge};
use crate::outbox::Outbox;
use crate::replica::Follower;
use crate::reuse::AppKeys;
use crate::session::RedisSession;

const DAY: Duration = Duration::from_secs(24 * 3600);

pub struct RedisGraphs {
    redis: Redis,
    pub(crate) limits: Limits,
    campaigns: Mutex<BTreeMap<CampaignId, Weak<Subscription>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How long a campaign's keys outlast their last use.
    pub(crate) campaign_lifetime: Duration,
    /// How long an app's counts and atlases outlast their last change.
    pub(crate) knowledge_lifetime: Duration,
    /// For each app. Those that were added to longest ago go first.
    pub(crate) max_counts: usize,
    pub(crate) max_atlas_entries: usize,
}

/// A process's part in a campaign. It ends with the last session.
pub(crate) struct Subscription {
    origin: u64,
    sessions: AtomicU32,
    reader: Redis,
    prior: OnceCell<Arc<Knowledge>>,
    /// The collaborative graph, and the end of the task that follows it.
    shared: OnceCell<(Replica, DropGuard)>,
}

impl RedisGraphs {
    pub fn new(redis: Redis) -> Self {
        let limits = Limits {
            campaign_lifetime: DAY,
            knowledge_lifetime: 90 * DAY,
            max_counts: 50_000,
            max_atlas_entries: MAX_ATLAS_ENTRIES,
        };
        Self { redis, limits, campaigns: Mutex::default() }
    }

    fn keys(&self, campaign: CampaignId) -> CampaignKeys {
        CampaignKeys::new(self.redis.clone(), campaign, self.limits.campaign_lifetime)
    }

    fn presence(&self, campaign: CampaignId) -> Arc<Subscription> {
        let mut campaigns = self.campaigns.lock();
        if let Some(presence) = campaigns.get(&campaign).and_then(Weak::upgrade) {
            return presence;
        }
        let presence = Arc::new(Subscription {
            // The half of the UUID that is not the time.
            origin: Uuid::now_v7().as_u64_pair().1,
            sessions: AtomicU32::new(0),
            reader: self.redis.dedicated(),
            prior: OnceCell::new(),
            shared: OnceCell::new(),
        });
        campaigns.retain(|_, presence| presence.strong_count() > 0);
        campaigns.insert(campaign, Arc::downgrade(&presence));
        presence
    }
}

impl Subscription {
    async fn follow(
        &self,
        stream: &str,
        replica: Replica,
    ) -> Result<(Replica, DropGuard), RedisError> {
        let mut follower = Follower::new(self.reader.clone(), stream, replica.clone(), self.origin);
        follower.catch_up().await?;
        let end = CancellationToken::new();
        tokio::spawn(end.clone().run_until_cancelled_owned(follower.follow()));
        Ok((replica, end.drop_guard()))
    }
}

async fn frozen_prior(keys: &CampaignKeys, app: &AppKeys) -> Result<Arc<Knowledge>, RedisError> {
    let mut packed = keys.freeze(None).await?;
    if packed.is_none() {
        packed = keys.freeze(Some(&app.recall().await?)).await?;
    }
    Ok(Arc::new(unpack_knowledge(&packed.unwrap_or_default())))
}

#[async_trait]
impl GraphStore for RedisGraphs {
    async fn join(&self, membership: &Membership) -> Result<Box<dyn GraphSession>, GraphError> {
        let (keys, presence) = (self.keys(membership.campaign), self.presence(membership.campaign));
        let app = AppKeys::new(self.redis.clone(), &membership.package, self.limits);
        let session = presence.sessions.fetch_add(1, Ordering::Relaxed);
        let writer = Writer { origin: presence.origin, session };
        // An empty exchange tells whether the fence holds.
        let outbox = &Outbox::default();
        keys.exchange(Exchange { membership, writer, outbox, wanted: &[], ticket: 0 }).await?;

        let prior = presence
            .prior
            .get_or_try_init(|| frozen_prior(&keys, &app))
            .await
            .map_err(unreachable)?;
        let mut replica = Arc::new(RwLock::new((membership.new_graph)(prior.clone())));
        if membership.partition().is_none() {
            let follow = || presence.follow(keys.stream(), replica);
            replica = presence.shared.get_or_try_init(follow).await.map_err(unreachable)?.0.clone();
        }
        Ok(Box::new(RedisSession::new(membership.clone(), writer, keys, app, replica, presence)))
    }

    async fn atlas(&self, team: &Name, app: &Package) -> Result<Vec<AtlasEntry>, GraphError> {
        // It can be megabytes, which must not hold up the phones' exchanges.
        let keys = AtlasKeys::new(self.redis.dedicated(), team, app, self.limits);
        keys.read().await.map_err(unreachable)
    }

    async fn change_atlas(
        &self,
        team: &Name,
        app: &Package,
        changes: AtlasChanges,
    ) -> Result<(), GraphError> {
        let keys = AtlasKeys::new(self.redis.clone(), team, app, self.limits);
        keys.change(changes).await.map_err(unreachable)
    }

    async fn revoke(&self, campaign: CampaignId, fences: &[Fence]) -> Result<(), GraphError> {
        self.keys(campaign).revoke(fences).await.map_err(unreachable)
    }

    async fn retire(&self, campaign: CampaignId) -> Result<(), GraphError> {
        self.keys(campaign).retire().await.map_err(unreachable)
    }

    async fn forget(&self, campaign: CampaignId) -> Result<(), GraphError> {
        self.keys(campaign).forget().await.map_err(unreachable)
    }
}
