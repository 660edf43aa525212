//! Graphs in this process's memory, for an embedded campaign.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::Package;
use tapswarm_protocol::{CampaignId, Fence, Name};

use crate::{
    AtlasChanges, AtlasEntry, Change, GraphError, GraphSession, GraphStore, Knowledge,
    KnowledgeFile, Membership, Replica, Slot, StoredAtlas,
};

pub struct MemoryGraphs {
    clock: fn() -> Instant,
    campaigns: Mutex<BTreeMap<CampaignId, Arc<Mutex<CampaignGraphs>>>>,
    apps: Mutex<BTreeMap<Package, Arc<Mutex<Knowledge>>>>,
    atlases: Mutex<BTreeMap<(Name, Package), StoredAtlas>>,
}

#[derive(Default)]
struct CampaignGraphs {
    prior: Option<Arc<Knowledge>>,
    replicas: BTreeMap<Option<Fence>, Replica>,
    claims: FxHashMap<(Option<Fence>, Slot), Instant>,
    revoked: FxHashSet<Fence>,
    is_retired: bool,
}

impl CampaignGraphs {
    fn admit(&self, fence: Fence) -> Result<(), GraphError> {
        if self.is_retired || self.revoked.contains(&fence) {
            Err(GraphError::Fenced)
        } else {
            Ok(())
        }
    }
}

impl MemoryGraphs {
    /// Claims run out by `clock`.
    pub fn new(clock: fn() -> Instant) -> Self {
        Self {
            clock,
            campaigns: Mutex::default(),
            apps: Mutex::default(),
            atlases: Mutex::default(),
        }
    }

    pub fn set_knowledge(&self, team: &Name, package: &Package, knowledge: KnowledgeFile) {
        *self.app(package).lock() = knowledge.counts;
        self.atlases.lock().insert((team.clone(), package.clone()), knowledge.atlas);
    }

    pub fn knowledge(&self, team: &Name, package: &Package) -> KnowledgeFile {
        let atlas = self.atlases.lock().get(&(team.clone(), package.clone())).cloned();
        KnowledgeFile { counts: self.app(package).lock().clone(), atlas: atlas.unwrap_or_default() }
    }

    fn app(&self, package: &Package) -> Arc<Mutex<Knowledge>> {
        self.apps.lock().entry(package.clone()).or_default().clone()
    }

    fn campaign(&self, id: CampaignId) -> Arc<Mutex<CampaignGraphs>> {
        self.campaigns.lock().entry(id).or_default().clone()
    }
}

#[async_trait]
impl GraphStore for MemoryGraphs {
    async fn join(&self, membership: &Membership) -> Result<Box<dyn GraphSession>, GraphError> {
        let (app, campaign) = (self.app(&membership.package), self.campaign(membership.campaign));
        let replica = {
            let mut graphs = campaign.lock();
            graphs.admit(membership.fence)?;
            let prior = graphs.prior.get_or_insert_with(|| Arc::new(app.lock().clone())).clone();
            let new_replica = || Arc::new(RwLock::new((membership.new_graph)(prior)));
            graphs.replicas.entry(membership.partition()).or_insert_with(new_replica).clone()
        };
        let member = membership.clone();
        Ok(Box::new(MemorySession { app, campaign, replica, member, clock: self.clock }))
    }

    async fn atlas(&self, team: &Name, app: &Package) -> Result<Vec<AtlasEntry>, GraphError> {
        let atlases = self.atlases.lock();
        Ok(atlases.get(&(team.clone(), app.clone())).map(StoredAtlas::entries).unwrap_or_default())
    }

    async fn change_atlas(
        &self,
        team: &Name,
        app: &Package,
        changes: AtlasChanges,
    ) -> Result<(), GraphError> {
        self.atlases.lock().entry((team.clone(), app.clone())).or_default().apply(changes);
        Ok(())
    }

    async fn revoke(&self, campaign: CampaignId, fences: &[Fence]) -> Result<(), GraphError> {
        self.campaign(campaign).lock().revoked.extend(fences);
        Ok(())
    }

    async fn retire(&self, campaign: CampaignId) -> Result<(), GraphError> {
        *self.campaign(campaign).lock() =
            CampaignGraphs { is_retired: true, ..CampaignGraphs::default() };
        Ok(())
    }

    async fn forget(&self, campaign: CampaignId) -> Result<(), GraphError> {
        self.campaigns.lock().remove(&campaign);
        Ok(())
    }
}

struct MemorySession {
    app: Arc<Mutex<Knowledge>>,
    campaign: Arc<Mutex<CampaignGraphs>>,
    replica: Replica,
    member: Membership,
    clock: fn() -> Instant,
}

#[async_trait]
impl GraphSession for MemorySession {
    fn replica(&self) -> &Replica {
        &self.replica
    }

    fn record(&mut self, change: Change) {
        let mut graphs = self.campaign.lock();
        if graphs.admit(self.member.fence).is_err() {
            return;
        }
        if let Change::Moved(slot, destination) = change {
            graphs.claims.remove(&(self.member.partition(), slot));
            self.app.lock().add(slot.action, destination.activity(), 1);
        }
        self.replica.write().apply(change);
    }

    async fn exchange(&mut self, wanted: &[Slot]) -> Result<Option<usize>, GraphError> {
        let mut graphs = self.campaign.lock();
        graphs.admit(self.member.fence)?;
        let (graph, now) = (self.replica.read(), (self.clock)());
        let is_unclaimed = |slot: Slot| {
            graphs.claims.get(&(self.member.partition(), slot)).is_none_or(|&expiry| expiry <= now)
        };
        let won = wanted.iter().position(|&slot| graph.tries(slot) == 0 && is_unclaimed(slot));
        if let Some(position) = won {
            graphs
                .claims
                .insert((self.member.partition(), wanted[position]), now + self.member.claim_ttl);
        }
        Ok(won)
    }

    async fn leave(&mut self) -> Result<(), GraphError> {
        self.campaign.lock().admit(self.member.fence)
    }
}
