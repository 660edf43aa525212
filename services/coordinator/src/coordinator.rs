//! Applies the fleet's transitions to the store.
//!
//! Any coordinator serves any request, since every write is conditional on what it read.

mod lead;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tapswarm_core::Serial;
use tapswarm_graph::GraphStore;
use tapswarm_protocol::{CampaignId, CampaignSpec, Fence, HostReport, Name, Orders};
use tokio::sync::{Mutex, Notify};
use tokio::time::sleep;
use uuid::Uuid;

use crate::fleet::{Fleet, UnixMillis};
use crate::metrics::METRICS;
use crate::store::Snapshot;
use crate::{
    Artifacts, CampaignStatus, CampaignStore, CoordinatorError, DeviceStatus, Phase, Policy,
    StoreError,
};

const WRITE_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(1))
    .with_max_delay(Duration::from_millis(16))
    .with_jitter()
    .with_max_times(20);

pub struct Coordinator {
    id: Uuid,
    policy: Policy,
    store: Arc<dyn CampaignStore>,
    graphs: Arc<dyn GraphStore>,
    artifacts: Arc<dyn Artifacts>,
    /// Keeps this process's own writes from conflicting.
    writing: Mutex<()>,
    has_chores: Notify,
    is_leading: AtomicBool,
}

impl Coordinator {
    /// `id` must differ from that of every other coordinator.
    pub fn new(
        id: Uuid,
        policy: Policy,
        store: Arc<dyn CampaignStore>,
        graphs: Arc<dyn GraphStore>,
        artifacts: Arc<dyn Artifacts>,
    ) -> Arc<Self> {
        Arc::new(Self {
            id,
            policy,
            store,
            graphs,
            artifacts,
            writing: Mutex::new(()),
            has_chores: Notify::new(),
            is_leading: AtomicBool::new(false),
        })
    }

    /// The campaign gets `id`, unless its team has submitted it with this `key` before.
    pub async fn submit(
        &self,
        id: CampaignId,
        key: &str,
        spec: &CampaignSpec,
    ) -> Result<CampaignStatus, CoordinatorError> {
        self.update(|fleet, now| {
            let id = fleet.submit(id, key, spec, &self.policy, now)?;
            fleet.advance(&self.policy, now);
            Ok(fleet.status(fleet.campaign(id)?, now))
        })
        .await
    }

    /// Its report still covers all that was done.
    pub async fn cancel(&self, id: CampaignId) -> Result<CampaignStatus, CoordinatorError> {
        self.update(|fleet, now| {
            fleet.cancel(id, now)?;
            fleet.advance(&self.policy, now);
            Ok(fleet.status(fleet.campaign(id)?, now))
        })
        .await
    }

    pub async fn set_drained(
        &self,
        host: &Name,
        phone: Option<&Serial>,
        is_drained: bool,
    ) -> Result<(), CoordinatorError> {
        self.update(|fleet, now| {
            fleet.set_drained(host, phone, is_drained).map(|()| fleet.advance(&self.policy, now))
        })
        .await
    }

    pub async fn sync(&self, report: &HostReport) -> Result<Orders, CoordinatorError> {
        self.update(|fleet, now| {
            if fleet.hear(report, &self.policy, now)? {
                fleet.advance(&self.policy, now);
            }
            Ok(fleet.orders(&report.host, &self.policy, now))
        })
        .await
    }

    pub async fn campaign(&self, id: CampaignId) -> Result<CampaignStatus, CoordinatorError> {
        let snapshot = self.store.load().await?;
        Ok(snapshot.fleet.status(snapshot.fleet.campaign(id)?, snapshot.now))
    }

    /// Every lease that the campaign was ever given, in rising order.
    pub(crate) async fn fences(&self, id: CampaignId) -> Result<Vec<Fence>, CoordinatorError> {
        Ok(self.store.load().await?.fleet.campaign(id)?.fences.clone())
    }

    /// Follows a delivery's arrival in the artifact store. If the report may have been begun
    /// without it, the report is built again.
    pub(crate) async fn note_delivery(&self, id: CampaignId) -> Result<(), CoordinatorError> {
        self.update(|fleet, _| {
            if fleet.campaign(id)?.phase >= Phase::Reporting {
                fleet.campaign_mut(id)?.late_deliveries += 1;
            }
            Ok(())
        })
        .await
    }

    /// The finished campaigns that the webhook has yet to tell of. Only the leader gets any.
    pub(crate) async fn owed_notices(&self) -> Result<Vec<CampaignStatus>, CoordinatorError> {
        if !self.is_leading.load(Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        let Snapshot { fleet, now, .. } = self.store.load().await?;
        let owing = fleet.campaigns.values().filter(|campaign| campaign.owes_notice);
        Ok(owing.map(|campaign| fleet.status(campaign, now)).collect())
    }

    pub(crate) async fn settle_notice(&self, id: CampaignId) -> Result<(), CoordinatorError> {
        self.update(|fleet, _| fleet.campaign_mut(id).map(|it| it.owes_notice = false)).await
    }

    /// Returns whether the store answers.
    pub(crate) async fn take_census(&self) -> bool {
        let loaded = self.store.load().await;
        loaded.iter().for_each(|snapshot| METRICS.take_census(&snapshot.fleet, snapshot.now));
        METRICS.store_up.set(loaded.is_ok());
        loaded.is_ok()
    }

    pub async fn devices(&self) -> Result<Vec<DeviceStatus>, CoordinatorError> {
        Ok(self.store.load().await?.fleet.devices(None))
    }

    pub(crate) async fn snapshot(&self) -> Result<Snapshot, CoordinatorError> {
        Ok(self.store.load().await?)
    }

    /// Runs `change` on the latest state until its result is stored.
    async fn update<T>(
        &self,
        change: impl Fn(&mut Fleet, UnixMillis) -> Result<T, CoordinatorError>,
    ) -> Result<T, CoordinatorError> {
        let _turn = self.writing.lock().await;
        for pause in WRITE_BACKOFF.build() {
            let base = self.store.load().await?;
            let mut next = base.fleet.clone();
            let result = change(&mut next, base.now)?;
            if next == base.fleet || self.store.commit(&base, &next).await? {
                self.announce(&base.fleet, &next);
                return Ok(result);
            }
            sleep(pause).await;
        }
        Err(StoreError::Unreachable("other coordinators keep writing first".into()).into())
    }

    fn announce(&self, before: &Fleet, after: &Fleet) {
        for (id, campaign) in &after.campaigns {
            let earlier = before.campaigns.get(id).map(Arc::as_ref);
            METRICS.note_change(earlier, campaign);
            if earlier.is_none_or(|earlier| earlier.phase != campaign.phase) {
                tracing::info!(campaign = %id, "campaign is {}", campaign.phase.into_str());
                if campaign.phase == Phase::Reporting {
                    self.has_chores.notify_one();
                }
            }
        }
    }
}
