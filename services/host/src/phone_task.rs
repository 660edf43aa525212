//! The one task that owns a phone: it probes the phone while idle and runs its shards in turn, so
//! two leases can never drive it at once.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::Serial;
use tapswarm_engine::{Services, Shard};
use tapswarm_phone::{Health, Phone, PhoneError, Rack};
use tapswarm_protocol::{Condition, PhoneReport, ShardEnd, ShardOutcome};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;

const PROBE_HEALTHY_EVERY: Duration = Duration::from_secs(30);
const PROBE_QUARANTINED_EVERY: Duration = Duration::from_secs(5);
/// A lease that was lost in a partition can still be winding down when the next arrives.
const WAITING_SHARDS: usize = 4;

/// The worker's end of a phone task. Dropping it ends the phone task, after its current shard.
pub(crate) struct PhoneTaskHandle {
    pub(crate) shards: mpsc::Sender<Shard>,
    /// Empty until the first probe is over.
    pub(crate) report: watch::Receiver<Option<PhoneReport>>,
}

struct PhoneTask {
    serial: Serial,
    rack: Arc<dyn Rack>,
    services: Services,
    phone: Option<Box<dyn Phone>>,
    is_resting: bool,
    report: watch::Sender<Option<PhoneReport>>,
    news: Arc<Notify>,
}

/// `news` is notified whenever the coordinator should hear of something before the next heartbeat.
pub(crate) fn spawn(
    serial: Serial,
    rack: Arc<dyn Rack>,
    services: Services,
    news: Arc<Notify>,
) -> PhoneTaskHandle {
    let (shards, queue) = mpsc::channel(WAITING_SHARDS);
    let (sender, report) = watch::channel(None);
    tokio::spawn(
        PhoneTask { serial, rack, services, phone: None, is_resting: false, report: sender, news }
            .run(queue),
    );
    PhoneTaskHandle { shards, report }
}

impl PhoneTask {
    async fn run(mut self, mut queue: mpsc::Receiver<Shard>) {
        self.probe().await;
        loop {
            let pause = if self.complaint().is_none() {
                PROBE_HEALTHY_EVERY
            } else {
                PROBE_QUARANTINED_EVERY
            };
            match timeout(pause, queue.recv()).await {
                Ok(Some(shard)) => self.run_shard(shard).await,
                Ok(None) => return,
                Err(_) => self.probe().await,
            }
        }
    }

    async fn run_shard(&mut self, shard: Shard) {
        let end = match (self.complaint(), &mut self.phone) {
            (None, Some(phone)) => tokio::select! {
                biased;
                end = shard.run(phone.as_mut(), &self.services) => end,
                never = follow_health(shard.health.subscribe(), &self.report) => never,
            },
            (complaint, _) => {
                ShardEnd { outcome: ShardOutcome::Stopped, detail: complaint.unwrap_or_default() }
            }
        };
        // The phone's condition is settled first, so that it is not leased again on stale news.
        if end.outcome == ShardOutcome::Failed {
            self.publish(Some(end.detail.clone()), Health::default());
            self.phone = None;
        } else {
            self.probe().await;
        }
        let (link, news) = (self.services.link.clone(), self.news.clone());
        tokio::spawn(async move {
            shard.finish(end, link.as_ref()).await;
            news.notify_one();
        });
    }

    async fn probe(&mut self) {
        match self.read_health().await {
            Ok(health) => {
                let complaint = self.services.health.complaint(health, self.is_resting);
                self.is_resting = complaint.is_some();
                self.publish(complaint, health);
            }
            Err(error) => {
                self.phone = None;
                self.publish(Some(error.to_string()), Health::default());
            }
        }
    }

    async fn read_health(&mut self) -> Result<Health, PhoneError> {
        let phone = match self.phone.take() {
            Some(phone) => phone,
            None => self.rack.open(&self.serial).await?,
        };
        self.phone.insert(phone).health().await
    }

    fn complaint(&self) -> Option<String> {
        match &self.report.borrow().as_ref()?.condition {
            Condition::Healthy => None,
            Condition::Quarantined(why) => Some(why.clone()),
        }
    }

    fn publish(&self, complaint: Option<String>, health: Health) {
        let previous = self.report.borrow().clone();
        match (&complaint, self.complaint()) {
            (Some(why), None) => tracing::warn!(phone = %self.serial, "quarantined: {why}"),
            (None, Some(_)) => tracing::info!(phone = %self.serial, "back from quarantine"),
            _ => {}
        }
        let condition = complaint.map_or(Condition::Healthy, Condition::Quarantined);
        if previous.as_ref().is_none_or(|previous| previous.condition != condition) {
            self.news.notify_one();
        }
        self.report.send_replace(Some(PhoneReport {
            serial: self.serial.clone(),
            info: self
                .phone
                .as_ref()
                .map(|phone| phone.info().clone())
                .or(previous.and_then(|report| report.info)),
            condition,
            battery_percent: health.battery_percent,
            temperature_celsius: health.temperature_celsius,
        }));
    }
}

/// A phone is not probed while it explores, so its report takes the shard's readings.
async fn follow_health(
    mut readings: watch::Receiver<Health>,
    report: &watch::Sender<Option<PhoneReport>>,
) -> ! {
    while readings.changed().await.is_ok() {
        let Health { battery_percent, temperature_celsius } = *readings.borrow();
        report.send_modify(|report| {
            *report = report.take().map(|old| PhoneReport {
                battery_percent,
                temperature_celsius,
                ..old
            });
        });
    }
    std::future::pending().await
}
