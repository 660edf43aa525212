//! Empties the spool into the coordinator, in rounds.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use parking_lot::Mutex;
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{Connection, PROXY_SAFE_BYTES, is_too_large_for_proxy};
use tapswarm_core::Signature;
use tapswarm_protocol::{CampaignId, Discoveries, Fence, LeaseOrder};
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use tonic::{Code, Status};

use super::spool::{Backlog, Spool};
use crate::metrics::METRICS;

/// Each round costs an object for each campaign, and a lost disk loses what the last one missed.
const ROUND_EVERY: Duration = Duration::from_secs(5);
/// Gathers the shards that end together into one round.
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_millis(500))
    .with_jitter()
    .without_max_times();
const LEAST_BATCH_BYTES: u64 = 8 << 10;
const DELIVERY_DEADLINE: Duration = Duration::from_secs(30);

pub(super) struct Uploader {
    spool: Arc<Spool>,
    max_bytes: u64,
    undelivered_bytes: AtomicU64,
    /// Is halved whenever a proxy refuses a delivery for its size.
    batch_bytes: AtomicU64,
    /// Leases whose shards may still write.
    open: Mutex<BTreeSet<Fence>>,
    /// A round that starts after something was written delivers it. Rounds count from 1.
    rounds_started: AtomicU64,
    last_complete_round: watch::Sender<u64>,
    /// The round that delivers each crash.
    crashes: Mutex<BTreeMap<CampaignId, BTreeMap<Signature, u64>>>,
    hurry: Notify,
}

impl Uploader {
    pub(super) fn new(spool: Spool, max_bytes: u64) -> Self {
        Self {
            spool: Arc::new(spool),
            max_bytes,
            undelivered_bytes: AtomicU64::new(0),
            batch_bytes: AtomicU64::new(PROXY_SAFE_BYTES as u64),
            open: Mutex::default(),
            rounds_started: AtomicU64::new(0),
            last_complete_round: watch::Sender::new(0),
            crashes: Mutex::default(),
            hurry: Notify::new(),
        }
    }

    pub(super) fn open(&self, lease: &LeaseOrder) -> PathBuf {
        self.open.lock().insert(lease.fence);
        self.spool.folder(lease.campaign, lease.fence)
    }

    pub(super) async fn close(&self, lease: &LeaseOrder) {
        if self.open.lock().remove(&lease.fence) {
            let round = self.ask_for_round();
            let _ =
                self.last_complete_round.subscribe().wait_for(|&complete| complete >= round).await;
        }
    }

    pub(super) fn congestion(&self) -> Option<String> {
        (self.undelivered_bytes.load(Ordering::Relaxed) >= self.max_bytes).then(|| {
            format!("the host's spool holds {} MiB that it cannot deliver", self.max_bytes >> 20)
        })
    }

    /// So a crash that the coordinator has counted survives the loss of this host.
    pub(super) fn withhold_undelivered_crashes(&self, found: &mut [(CampaignId, Discoveries)]) {
        let (mut crashes, complete) = (self.crashes.lock(), *self.last_complete_round.borrow());
        crashes.retain(|known, _| found.iter().any(|(campaign, _)| campaign == known));
        for (campaign, discoveries) in found {
            let rounds = crashes.entry(*campaign).or_default();
            discoveries.crashes.retain(|&signature| {
                *rounds.entry(signature).or_insert_with(|| self.ask_for_round()) <= complete
            });
        }
    }

    fn ask_for_round(&self) -> u64 {
        let round = self.rounds_started.load(Ordering::SeqCst) + 1;
        self.hurry.notify_one();
        round
    }

    pub(super) async fn run(self: Arc<Self>, connection: Arc<Connection>) {
        METRICS.spool_limit.set(self.max_bytes as f64);
        loop {
            let warned = Once::new();
            let warn = |why: &Status, _| {
                warned.call_once(|| {
                    tracing::warn!(
                        "cannot deliver results, so they stay in the spool for now: {}",
                        why.message()
                    )
                });
            };
            let _ = (|| self.round(&connection)).retry(BACKOFF).notify(warn).await;
            if warned.is_completed() {
                tracing::info!("the spooled results have been delivered");
            }
            let _ = timeout(ROUND_EVERY, self.hurry.notified()).await;
            sleep(SHORTEST_PAUSE).await;
        }
    }

    async fn round(&self, connection: &Connection) -> Result<(), Status> {
        let round = self.rounds_started.fetch_add(1, Ordering::SeqCst) + 1;
        let backlogs = self.on_disk(Spool::survey).await?;
        self.note_undelivered(backlogs.values().map(Backlog::bytes).sum());
        for (campaign, mut backlog) in backlogs {
            self.send(campaign, &mut backlog, connection).await?;
            backlog.fences.retain(|fence| !self.open.lock().contains(fence));
            let remove = move |spool: &Spool| spool.remove_delivered(campaign, &backlog.fences);
            self.on_disk(remove).await?;
        }
        self.note_undelivered(0);
        self.last_complete_round.send_replace(round);
        Ok(())
    }

    fn note_undelivered(&self, bytes: u64) {
        self.undelivered_bytes.store(bytes, Ordering::Relaxed);
        METRICS.spool.set(bytes as f64);
    }

    async fn send(
        &self,
        campaign: CampaignId,
        backlog: &mut Backlog,
        connection: &Connection,
    ) -> Result<(), Status> {
        while !backlog.ranges.is_empty() {
            let batch_bytes = self.batch_bytes.load(Ordering::Relaxed);
            let batch = backlog.take(batch_bytes);
            let wanted = batch.clone();
            let request = self.on_disk(move |spool| spool.read(campaign, &wanted)).await?;
            let call =
                |transport| async { HostServiceClient::new(transport).deliver(request).await };
            match connection.call(DELIVERY_DEADLINE, call).await {
                Err(status) if status.code() == Code::NotFound => {
                    tracing::warn!("dropping results: {}", status.message());
                }
                Err(status) if is_too_large_for_proxy(&status) => {
                    self.batch_bytes
                        .store(LEAST_BATCH_BYTES.max(batch_bytes / 2), Ordering::Relaxed);
                    return Err(status);
                }
                answer => drop(answer?),
            }
            self.spool.acknowledge(batch);
        }
        Ok(())
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Spool) -> io::Result<T> + Send + 'static,
    ) -> Result<T, Status> {
        let spool = self.spool.clone();
        let result = spawn_blocking(move || work(&spool)).await.map_err(io::Error::from).flatten();
        result.map_err(|error| Status::unavailable(format!("cannot use the spool: {error}")))
    }
}
