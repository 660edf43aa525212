//! Applies the fleet's transitions to the store.
//!
//! Any coordinator serves any request, since every write is conditional on what it read.

mod draft;
mod expiry;
mod lead;
mod looking;

use std::slice;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tapswarm_core::Serial;
use tapswarm_graph::GraphStore;
use tapswarm_protocol::{CampaignId, CampaignSpec, HostReport, Name, Orders};
use tokio::sync::{Mutex, Notify};
use uuid::Uuid;

pub(crate) use self::looking::Focus;
use crate::store::{Search, Snapshot};
use crate::{Artifacts, CampaignStatus, CampaignStore, CoordinatorError, Phase, Policy};

pub struct Coordinator {
    id: Uuid,
    pub(crate) policy: Policy,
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
        let mut draft = self.draft().await?;
        loop {
            // The next tick puts one that is found back into the archive.
            self.recall_found(&mut draft.fleet, &Search::with_key(&spec.team, key)).await?;
            let id = draft.fleet.submit(id, key, spec, &self.policy, draft.now)?;
            draft.fleet.advance(&self.policy, draft.now);
            if draft.commit().await? {
                drop(draft);
                return self.campaign(id).await;
            }
        }
    }

    /// Its report still covers all that was done.
    pub async fn cancel(&self, id: CampaignId) -> Result<CampaignStatus, CoordinatorError> {
        self.update(|fleet, now| {
            fleet.cancel(id, now);
            fleet.advance(&self.policy, now);
            Ok(())
        })
        .await?;
        self.campaign(id).await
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

    pub(crate) async fn remove(
        &self,
        host: &Name,
        phone: Option<&Serial>,
    ) -> Result<(), CoordinatorError> {
        self.update(|fleet, _| fleet.remove(host, phone)).await
    }

    pub async fn sync(&self, report: &HostReport) -> Result<Orders, CoordinatorError> {
        if let Some(orders) = self.take_pulse(&self.store.last_seen(), report).await? {
            return Ok(orders);
        }
        // Another coordinator may have changed the host's record.
        if let Some(orders) = self.take_pulse(&self.store.load().await?, report).await? {
            return Ok(orders);
        }
        let mut draft = self.draft().await?;
        loop {
            let (fleet, now) = (&mut draft.fleet, draft.now);
            fleet.take_pulses(&self.store.pulses(slice::from_ref(&report.host)).await?, now);
            if fleet.hear(report, &self.policy, now)? {
                fleet.advance(&self.policy, now);
            }
            if draft.commit().await? {
                return Ok(draft.fleet.orders(&report.host, &self.policy, now));
            }
        }
    }

    /// Serves a routine heartbeat in one round trip, with no lock and no new revision. An old
    /// snapshot will do, since a host's orders change only when its record does.
    async fn take_pulse(
        &self,
        base: &Snapshot,
        report: &HostReport,
    ) -> Result<Option<Orders>, CoordinatorError> {
        let Some(pulse) = base.fleet.pulse_of(report) else { return Ok(None) };
        let now = self.store.renew(base, &report.host, &pulse, self.policy.silence_limit()).await?;
        Ok(now.map(|now| base.fleet.orders(&report.host, &self.policy, now)))
    }

    /// Follows a delivery's arrival in the artifact store. If the report may have been begun
    /// without it, the report is built again.
    pub(crate) async fn note_delivery(&self, id: CampaignId) -> Result<(), CoordinatorError> {
        if self.store.load().await?.fleet.campaign(id).is_ok_and(|it| it.phase < Phase::Reporting) {
            return Ok(());
        }
        let mut draft = self.draft().await?;
        loop {
            self.recall(&mut draft.fleet, &[id]).await?;
            draft.fleet.campaign_mut(id)?.late_deliveries += 1;
            if draft.commit().await? {
                return Ok(());
            }
        }
    }

    pub(crate) async fn settle_notice(&self, id: CampaignId) -> Result<(), CoordinatorError> {
        self.update(|fleet, _| fleet.campaign_mut(id).map(|it| it.owes_notice = false)).await
    }
}
