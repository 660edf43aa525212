//! The state graph's seam: what memory and Redis both provide.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::RwLock;
use tapswarm_core::{Cause, Mode, Package};
use tapswarm_protocol::{CampaignId, Fence, Name};

use crate::{AtlasChanges, AtlasEntry, Change, Graph, Knowledge, Slot};

/// The copy of a graph that one process plans on. Reading it costs no round trip.
pub type Replica = Arc<RwLock<Graph>>;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum GraphError {
    /// Nothing is lost yet: a later exchange sends what this one could not.
    #[error("the shared graph is unreachable: {0}")]
    Unreachable(#[source] Cause),
    #[error("the lease has ended, so the shared graph refuses its writes")]
    Fenced,
    /// The replica has a gap for good. A new session starts from a snapshot.
    #[error("the host has fallen behind the shared graph, so the phone rejoins it from a snapshot")]
    LeftBehind,
}

/// Who joins which graph.
#[derive(Clone, Debug)]
pub struct Membership {
    pub campaign: CampaignId,
    pub package: Package,
    pub mode: Mode,
    pub fence: Fence,
    /// How long a claim holds if its action is never recorded.
    pub claim_ttl: Duration,
    /// Makes an empty replica, with the strategies' shared states in it.
    pub new_graph: fn(Arc<Knowledge>) -> Graph,
}

impl Membership {
    /// Tells a campaign's graphs apart: there is one for all, or one for each independent phone.
    pub fn partition(&self) -> Option<Fence> {
        (self.mode == Mode::Independent).then_some(self.fence)
    }
}

#[async_trait]
pub trait GraphStore: Send + Sync {
    /// The session's replica starts with all that the graph holds, and with what was known of the
    /// app when the campaign's first phone joined.
    async fn join(&self, membership: &Membership) -> Result<Box<dyn GraphSession>, GraphError>;

    /// A team's atlas of an app. It holds the app's words, so no other team shares it.
    async fn atlas(&self, team: &Name, app: &Package) -> Result<Vec<AtlasEntry>, GraphError>;

    async fn change_atlas(
        &self,
        team: &Name,
        app: &Package,
        changes: AtlasChanges,
    ) -> Result<(), GraphError>;

    /// Refuses every later write and claim under these fences.
    async fn revoke(&self, campaign: CampaignId, fences: &[Fence]) -> Result<(), GraphError>;

    /// Drops a finished campaign's graphs, and refuses its late writers. What it taught stays.
    async fn retire(&self, campaign: CampaignId) -> Result<(), GraphError>;

    /// Drops all that is left of a campaign, once it is too old to have late writers.
    async fn forget(&self, campaign: CampaignId) -> Result<(), GraphError>;
}

/// One phone's access to its graph.
#[async_trait]
pub trait GraphSession: Send {
    fn replica(&self) -> &Replica;

    /// Shows in the replica at once, and elsewhere after the next exchange at the latest.
    fn record(&mut self, change: Change);

    /// In one round trip: publishes what was recorded, then claims the first of `wanted` that
    /// nobody has tried or holds a claim on. Returns its position.
    async fn exchange(&mut self, wanted: &[Slot]) -> Result<Option<usize>, GraphError>;

    /// Publishes the rest, and adds what this session learned to what is known of the app.
    async fn leave(&mut self) -> Result<(), GraphError>;
}
