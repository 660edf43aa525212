//! Writing to the store: load, change, and commit unless another coordinator has written first.

use std::sync::Arc;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use tokio::sync::MutexGuard;
use tokio::time::sleep;

use super::Coordinator;
use crate::fleet::{Fleet, UnixMillis};
use crate::metrics::METRICS;
use crate::store::Snapshot;
use crate::{CoordinatorError, Phase, StoreError};

const WRITE_BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(1))
    .with_max_delay(Duration::from_millis(16))
    .with_jitter()
    .with_max_times(20);

/// The fleet as it is to become. This process writes nothing else meanwhile.
pub(super) struct Draft<'c> {
    pub(super) fleet: Fleet,
    pub(super) now: UnixMillis,
    base: Snapshot,
    coordinator: &'c Coordinator,
    pauses: ExponentialBackoff,
    _turn: MutexGuard<'c, ()>,
}

impl Coordinator {
    pub(super) async fn draft(&self) -> Result<Draft<'_>, StoreError> {
        let _turn = self.writing.lock().await;
        let base = self.store.load().await?;
        let (fleet, now, pauses) = (Fleet::clone(&base.fleet), base.now, WRITE_BACKOFF.build());
        Ok(Draft { fleet, now, base, coordinator: self, pauses, _turn })
    }

    /// Runs `change` on the latest state until its result is stored.
    pub(super) async fn update<T>(
        &self,
        change: impl Fn(&mut Fleet, UnixMillis) -> Result<T, CoordinatorError>,
    ) -> Result<T, CoordinatorError> {
        let mut draft = self.draft().await?;
        loop {
            let result = change(&mut draft.fleet, draft.now)?;
            if draft.commit().await? {
                return Ok(result);
            }
        }
    }
}

impl Draft<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.fleet.is_untouched_copy_of(&self.base.fleet)
    }

    /// Returns false if another coordinator has written first, and then starts over from that.
    ///
    /// A draft that changes nothing is committed too: what it rests on may be an earlier try's
    /// write, which no replica has yet.
    pub(super) async fn commit(&mut self) -> Result<bool, StoreError> {
        let store = &self.coordinator.store;
        if store.commit(&self.base, &self.fleet).await? {
            self.announce();
            return Ok(true);
        }
        let outrun = || {
            StoreError::Unreachable(
                "this write keeps conflicting with other coordinators' writes".into(),
            )
        };
        sleep(self.pauses.next().ok_or_else(outrun)?).await;
        self.base = store.load().await?;
        (self.fleet, self.now) = (Fleet::clone(&self.base.fleet), self.base.now);
        Ok(false)
    }

    fn announce(&self) {
        for (id, campaign) in &self.fleet.campaigns {
            let earlier = self.base.fleet.campaigns.get(id).map(Arc::as_ref);
            let is_back_from_archive = earlier.is_none() && campaign.phase == Phase::Finished;
            if is_back_from_archive {
                continue;
            }
            METRICS.note_change(earlier, campaign);
            if earlier.is_none_or(|earlier| earlier.phase != campaign.phase) {
                tracing::info!(campaign = %id, "campaign is {}", campaign.phase.into_str());
                if campaign.phase == Phase::Reporting {
                    self.coordinator.has_chores.notify_one();
                }
            }
        }
    }
}
