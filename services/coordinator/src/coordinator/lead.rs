//! The periodic work: scheduling, reports and expiry. The lead only keeps it from being done twice.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::Cause;
use tapswarm_protocol::CampaignId;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Coordinator;
use crate::fleet::Campaign;
use crate::metrics::METRICS;
use crate::{ArtifactError, CoordinatorError, Phase, ReportOrder, StoreError};

const TICK: Duration = Duration::from_secs(1);
const LEAD_TERM: Duration = Duration::from_secs(4);
/// Reports and expiries under way at once.
const MAX_CHORES: usize = crate::artifacts::REPORTS_AT_ONCE;

impl Coordinator {
    /// Competes for the lead, and does the periodic work while it has it.
    pub async fn run(self: Arc<Self>, shutdown: CancellationToken) {
        let (mut chores, mut was_leading) = (BTreeMap::new(), Ok(false));
        while !shutdown.is_cancelled() {
            let is_leading = self.tick(&mut chores).await.map_err(|error| error.to_string());
            match &is_leading {
                _ if is_leading == was_leading => {}
                Ok(true) => tracing::info!("leading"),
                Ok(false) => tracing::info!("following"),
                Err(why) => tracing::warn!("{why}"),
            }
            METRICS.leader.set(is_leading == Ok(true));
            self.is_leading.store(is_leading == Ok(true), Ordering::Relaxed);
            tapswarm_telemetry::pulse(is_leading.is_ok());
            was_leading = is_leading;
            shutdown.run_until_cancelled(timeout(TICK, self.has_chores.notified())).await;
        }
        tapswarm_telemetry::pulse(false);
        // If this fails, the lead lapses by itself.
        let _ = self.store.lead(self.id, Duration::ZERO).await;
    }

    async fn tick(
        self: &Arc<Self>,
        chores: &mut BTreeMap<CampaignId, JoinHandle<()>>,
    ) -> Result<bool, CoordinatorError> {
        if !self.store.lead(self.id, LEAD_TERM).await? {
            return Ok(false);
        }
        let (fleet, now) = self
            .update(|fleet, now| {
                fleet.advance(&self.policy, now);
                Ok((fleet.clone(), now))
            })
            .await?;
        chores.retain(|_, chore| !chore.is_finished());
        let due = fleet
            .campaigns
            .values()
            .filter(|campaign| campaign.needs_report())
            .map(|campaign| campaign.id);
        for id in due.chain(fleet.expired_campaigns(&self.policy, now)) {
            if chores.len() < MAX_CHORES && !chores.contains_key(&id) {
                chores.insert(id, tokio::spawn(self.clone().chore(fleet.campaign(id)?.clone())));
            }
        }
        for campaign in fleet.campaigns.values().filter(|campaign| !campaign.unrevoked.is_empty()) {
            self.revoke(campaign).await?;
        }
        Ok(true)
    }

    async fn revoke(&self, campaign: &Campaign) -> Result<(), CoordinatorError> {
        self.graphs.revoke(campaign.id, &campaign.unrevoked).await.map_err(unreachable)?;
        self.update(|fleet, _| {
            fleet
                .campaign_mut(campaign.id)?
                .unrevoked
                .retain(|fence| !campaign.unrevoked.contains(fence));
            Ok(())
        })
        .await
    }

    /// Both chores can be repeated, so a failed one is simply due again at a later tick.
    async fn chore(self: Arc<Self>, campaign: Campaign) {
        let done = if campaign.needs_report() {
            self.report(&campaign).await
        } else {
            self.expire(campaign.id).await
        };
        if let Err(error) = done {
            tracing::warn!(campaign = %campaign.id, "will try again: {error}");
            sleep(LEAD_TERM).await;
        }
    }

    async fn report(&self, campaign: &Campaign) -> Result<(), CoordinatorError> {
        self.graphs.retire(campaign.id).await.map_err(unreachable)?;
        let built = if campaign.has_started() {
            let began = Instant::now();
            let order = ReportOrder {
                campaign: campaign.id,
                spec: campaign.spec.without_secrets(),
                submitted_unix_ms: campaign.submitted_at.0,
                ending: campaign.for_report(),
            };
            let built = self.artifacts.build_report(&order).await;
            METRICS.reports.add_to(if built.is_ok() { "built" } else { "failed" }, 1);
            METRICS.report_time.time(began.elapsed());
            Some(built)
        } else {
            None
        };
        if let Some(Err(passing @ ArtifactError::Unavailable(_))) = built {
            return Err(passing.into());
        }
        let report = built.map(|built| built.map_err(|error| error.to_string()));
        self.update(|fleet, _| {
            let latest = fleet.campaign_mut(campaign.id)?;
            latest.owes_notice |= self.policy.has_webhook && latest.phase != Phase::Finished;
            latest.finish(report.clone(), campaign.late_deliveries);
            Ok(())
        })
        .await
    }

    async fn expire(&self, id: CampaignId) -> Result<(), CoordinatorError> {
        let apks_in_use = self.store.load().await?.fleet.apks_without(id);
        self.artifacts.expire(id, &apks_in_use).await?;
        self.graphs.forget(id).await.map_err(unreachable)?;
        self.update(|fleet, _| Ok(fleet.campaigns.remove(&id))).await.map(drop)
    }
}

fn unreachable(error: tapswarm_graph::GraphError) -> StoreError {
    StoreError::Unreachable(Cause::of(error))
}
