//! The calls on one campaign's keys.

use std::sync::LazyLock;
use std::time::Duration;

use redis::{Script, ScriptInvocation};
use tapswarm_core::Cause;
use tapswarm_graph::{GraphError, Membership, Slot};
use tapswarm_protocol::{CampaignId, Fence};
use tapswarm_redis::{KEY_PREFIX, Redis, RedisError};

use crate::encoding::{Writer, pack_slots};
use crate::outbox::Outbox;

/// About as many steps. Only a host that joins later misses older ones.
const MAX_STREAM_ENTRIES: u32 = 1_000_000;

macro_rules! script {
    ($file:literal) => {
        LazyLock::new(|| {
            Script::new(concat!(include_str!("lua/campaign.lua"), include_str!($file)))
        })
    };
}

static EXCHANGE: LazyLock<Script> = script!("lua/exchange.lua");
static FORGET: LazyLock<Script> = script!("lua/forget.lua");
static FREEZE: LazyLock<Script> = script!("lua/freeze.lua");
static RETIRE: LazyLock<Script> = script!("lua/retire.lua");
static REVOKE: LazyLock<Script> = script!("lua/revoke.lua");

pub(crate) struct CampaignKeys {
    redis: Redis,
    keys: [String; 4],
    /// How long the keys outlast their last use.
    lifetime: Duration,
}

pub(crate) struct Exchange<'a> {
    pub(crate) membership: &'a Membership,
    pub(crate) writer: Writer,
    pub(crate) outbox: &'a Outbox,
    pub(crate) wanted: &'a [Slot],
    /// Differs for each of a writer's exchanges.
    pub(crate) ticket: u64,
}

pub(crate) fn unreachable(error: RedisError) -> GraphError {
    GraphError::Unreachable(Cause::of(error))
}

impl CampaignKeys {
    pub(crate) fn new(redis: Redis, campaign: CampaignId, lifetime: Duration) -> Self {
        let key = |name| format!("{KEY_PREFIX}graph:{{{campaign}}}:{name}");
        Self { redis, keys: ["state", "prior", "slots", "changes"].map(key), lifetime }
    }

    pub(crate) fn stream(&self) -> &str {
        &self.keys[3]
    }

    /// Publishes the outbox's next batch, and returns the position of the slot that exchange claims.
    pub(crate) async fn exchange(
        &self,
        exchange: Exchange<'_>,
    ) -> Result<Option<usize>, GraphError> {
        let partition = exchange.membership.partition().map(|fence| fence.0.to_be_bytes().to_vec());
        let mut call = self.call(&EXCHANGE);
        call.arg(exchange.membership.fence.0)
            .arg(exchange.writer.to_bytes())
            .arg(exchange.outbox.first());
        call.arg(partition.unwrap_or_default());
        call.arg(pack_slots(exchange.outbox.batch().filter_map(|change| change.tried)));
        call.arg(pack_slots(exchange.wanted.iter().copied()));
        call.arg(exchange.membership.claim_ttl.as_millis())
            .arg(exchange.ticket)
            .arg(MAX_STREAM_ENTRIES);
        for change in exchange.outbox.batch() {
            call.arg(&change.frame);
        }
        let answer: isize = self.redis.run(&call).await.map_err(unreachable)?;
        Ok(usize::try_from(answer).map_err(|_| GraphError::Fenced)?.checked_sub(1))
    }

    /// The campaign's packed prior. If exchange has none yet, `offer` becomes exchange.
    pub(crate) async fn freeze(&self, offer: Option<&[u8]>) -> Result<Option<Vec<u8>>, RedisError> {
        self.redis.run(self.call(&FREEZE).arg(offer)).await
    }

    pub(crate) async fn revoke(&self, fences: &[Fence]) -> Result<(), RedisError> {
        let fences: Vec<_> = fences.iter().map(|fence| fence.0).collect();
        self.redis.run(self.call(&REVOKE).arg(fences)).await
    }

    pub(crate) async fn retire(&self) -> Result<(), RedisError> {
        self.redis.run(&self.call(&RETIRE)).await
    }

    pub(crate) async fn forget(&self) -> Result<(), RedisError> {
        self.redis.run(&self.call(&FORGET)).await
    }

    fn call(&self, script: &'static Script) -> ScriptInvocation<'static> {
        let mut call = script.key(&self.keys);
        call.arg(self.lifetime.as_millis());
        call
    }
}
