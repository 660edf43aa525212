//! The host's main loop: look at the rack, tell the coordinator, and do as it says.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::Serial;
use tapswarm_engine::{
    Campaign, HealthLimits, Link, LinkError, Services, Shard, ShardHandle, Stop,
};
use tapswarm_graph::GraphStore;
use tapswarm_mubot::Advisor;
use tapswarm_phone::{Connection, Rack};
use tapswarm_protocol::{
    Assignment, CampaignId, Condition, Fence, HostReport, LeaseOrder, Name, Orders, PhoneReport,
};
use tapswarm_relay::Relay;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::metrics::METRICS;
use crate::phone_task::{self, PhoneTaskHandle};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// Several heartbeats fit in a lease, however short it is.
const HEARTBEATS_PER_LEASE: u32 = 6;
/// Gathers the news of many phones into one report.
const NEWS_DELAY: Duration = Duration::from_millis(20);
/// A campaign should see the whole rack at once, but one hung phone must not hide the others.
const FIRST_PROBES: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct HostSettings {
    pub name: Name,
    pub labels: BTreeSet<Name>,
    /// The phones to offer; all of them if empty.
    pub serials: BTreeSet<Serial>,
    pub health: HealthLimits,
    /// Campaigns of different teams follow each other here: each phone is cleaned after its
    /// shard, and traces carry the host's name.
    pub is_shared: bool,
    /// How long a shutdown waits for phones to be handed back and results to be delivered.
    pub drain_timeout: Duration,
}

/// One implementation of each seam.
pub struct Backends {
    pub rack: Arc<dyn Rack>,
    pub graphs: Arc<dyn GraphStore>,
    /// Absent where no campaign can need one.
    pub advisor: Option<Arc<dyn Advisor>>,
    pub link: Arc<dyn Link>,
    pub relay: Arc<dyn Relay>,
}

pub struct Host {
    settings: HostSettings,
    rack: Arc<dyn Rack>,
    services: Services,
    instance: Uuid,
    sequence: u64,
    heartbeat: Duration,
    news: Arc<Notify>,
    tasks: BTreeMap<Serial, PhoneTaskHandle>,
    /// Attached, but in no state to be asked anything, and why.
    unusable: BTreeMap<Serial, String>,
    shards: BTreeMap<Fence, ShardHandle>,
    campaigns: BTreeMap<CampaignId, Arc<Campaign>>,
    highest_fence: Option<Fence>,
    rack_trouble: Option<String>,
    link_trouble: Option<String>,
}

impl Host {
    /// `instance` must differ from that of every other run under the same name.
    pub fn new(settings: HostSettings, instance: Uuid, backends: Backends) -> Self {
        tapswarm_engine::register_metrics();
        let Backends { rack, graphs, advisor, link, relay } = backends;
        let shared_host = settings.is_shared.then(|| settings.name.clone());
        Self {
            services: Services {
                graphs,
                advisor,
                link,
                relay,
                health: settings.health,
                shared_host,
            },
            settings,
            rack,
            instance,
            sequence: 0,
            heartbeat: HEARTBEAT,
            news: Arc::default(),
            tasks: BTreeMap::new(),
            unusable: BTreeMap::new(),
            shards: BTreeMap::new(),
            campaigns: BTreeMap::new(),
            highest_fence: None,
            rack_trouble: None,
            link_trouble: None,
        }
    }

    /// Works until `shutdown`, then drains. Fails only if the coordinator turns the host away at
    /// its first answer: later, a refusal is waited out like any outage.
    pub async fn run(mut self, shutdown: CancellationToken) -> Result<(), LinkError> {
        self.follow_rack().await;
        let probes = async {
            for task in self.tasks.values_mut() {
                let _ = task.report.wait_for(Option::is_some).await;
            }
        };
        let _ = timeout(FIRST_PROBES, probes).await;

        let mut was_admitted = false;
        while !shutdown.is_cancelled() {
            match shutdown.run_until_cancelled(self.sync(false, false)).await {
                Some(Err(refusal @ LinkError::Refused(_))) if !was_admitted => return Err(refusal),
                answer => was_admitted |= answer == Some(Ok(())),
            }
            shutdown.run_until_cancelled(self.pause()).await;
            self.follow_rack().await;
        }
        self.drain().await;
        Ok(())
    }

    async fn drain(&mut self) {
        self.shards.values().for_each(|shard| shard.stop(Stop::Released));
        let patience = self.settings.drain_timeout;
        let handing_back = async {
            while self.shards.values().any(|shard| !shard.has_ended()) {
                let _ = self.sync(true, false).await;
                self.pause().await;
            }
        };
        if timeout(patience, handing_back).await.is_err() {
            tracing::warn!("stopping before all results were delivered");
        }
        // If this is lost, the coordinator notices when the leases run out.
        let _ = self.sync(true, true).await;
    }

    async fn pause(&self) {
        if timeout(self.heartbeat, self.news.notified()).await.is_ok() {
            sleep(NEWS_DELAY).await;
        }
    }

    async fn follow_rack(&mut self) {
        let listing = self.rack.list().await;
        log_change(
            &mut self.rack_trouble,
            listing.as_ref().err().map(ToString::to_string),
            "the rack",
        );
        let mut ready = BTreeSet::new();
        self.unusable.clear();
        for attached in listing.unwrap_or_default() {
            if !self.settings.serials.is_empty()
                && !self.settings.serials.contains(&attached.serial)
            {
                continue;
            }
            match attached.connection {
                Connection::Ready => ready.insert(attached.serial),
                Connection::Unusable(why) => self.unusable.insert(attached.serial, why).is_none(),
            };
        }
        // A shard waits for its phone by itself, so a busy phone task stays even if the phone is gone.
        let busy: BTreeSet<_> = self
            .shards
            .values()
            .filter(|shard| !shard.has_ended())
            .map(ShardHandle::serial)
            .collect();
        self.tasks.retain(|serial, task| {
            !task.shards.is_closed() && (ready.contains(serial) || busy.contains(serial))
        });
        for serial in ready {
            self.tasks.entry(serial).or_insert_with_key(|serial| {
                phone_task::spawn(
                    serial.clone(),
                    self.rack.clone(),
                    self.services.clone(),
                    self.news.clone(),
                )
            });
        }
    }

    async fn sync(&mut self, draining: bool, leaving: bool) -> Result<(), LinkError> {
        let report = self.report(draining, leaving);
        let sent = Instant::now();
        let answer = self.services.link.sync(report).await;
        METRICS.heartbeats.add_to(if answer.is_ok() { "answered" } else { "failed" }, 1);
        tapswarm_telemetry::pulse(answer.is_ok() && !draining);
        log_change(
            &mut self.link_trouble,
            answer.as_ref().err().map(ToString::to_string),
            "the coordinator",
        );
        self.obey(answer?, sent, draining);
        Ok(())
    }

    fn report(&mut self, draining: bool, leaving: bool) -> HostReport {
        self.sequence += 1;
        // Shards are read before phones: a phone task settles its phone's condition before its shard ends.
        let shards = self.shards.values().map(ShardHandle::report).collect();
        let mut phones: Vec<_> =
            self.tasks.values().filter_map(|task| task.report.borrow().clone()).collect();
        if let Some(why) = self.services.link.congestion() {
            phones
                .iter_mut()
                .for_each(|phone| phone.condition = Condition::Quarantined(why.clone()));
        }
        let unkept = self.unusable.iter().filter(|(serial, _)| !self.tasks.contains_key(serial));
        phones.extend(unkept.map(|(serial, why)| PhoneReport {
            serial: serial.clone(),
            info: None,
            condition: Condition::Quarantined(why.clone()),
            battery_percent: None,
            temperature_celsius: None,
        }));
        HostReport {
            host: self.settings.name.clone(),
            instance: self.instance,
            sequence: self.sequence,
            labels: self.settings.labels.clone(),
            draining,
            leaving,
            phones,
            shards,
            discoveries: self
                .campaigns
                .iter()
                .map(|(&id, campaign)| (id, campaign.found_so_far()))
                .collect(),
        }
    }

    fn obey(&mut self, orders: Orders, sent: Instant, draining: bool) {
        let Orders { lease_ttl, leases, campaigns } = orders;
        self.heartbeat = HEARTBEAT.min(lease_ttl / HEARTBEATS_PER_LEASE);
        let expiry = sent + lease_ttl;
        let held: BTreeSet<_> = leases.iter().map(|lease| lease.fence).collect();
        self.shards.retain(|fence, shard| {
            if !held.contains(fence) {
                shard.revoke();
            }
            held.contains(fence) || !shard.has_ended()
        });
        self.campaigns.retain(|id, campaign| {
            let assignment = campaigns.iter().find(|assignment| assignment.id == *id);
            assignment.inspect(|assignment| campaign.set_clock(assignment)).is_some()
        });

        let highest_before = self.highest_fence;
        self.highest_fence = highest_before.max(held.last().copied());
        for lease in leases {
            let Some(assignment) =
                campaigns.iter().find(|assignment| assignment.id == lease.campaign)
            else {
                continue;
            };
            let (fence, is_stopped) = (lease.fence, lease.stop || draining);
            if !self.shards.contains_key(&fence) {
                // A store restored from an older copy can list a lease that has already been run.
                let is_fresh = Some(fence) > highest_before;
                self.start(lease, assignment, expiry, is_fresh && !is_stopped);
            }
            let Some(shard) = self.shards.get(&fence) else { continue };
            shard.renew(expiry);
            if is_stopped {
                shard.stop(if assignment.cancelled { Stop::Cancelled } else { Stop::Released });
            }
        }
    }

    fn start(
        &mut self,
        lease: LeaseOrder,
        assignment: &Assignment,
        expiry: Instant,
        should_run: bool,
    ) {
        let campaign = self
            .campaigns
            .entry(assignment.id)
            .or_insert_with(|| Arc::new(Campaign::new(assignment)));
        let (fence, task) = (lease.fence, self.tasks.get(&lease.serial));
        let (shard, handle) = Shard::new(lease, campaign.clone(), expiry);
        // A shard that is dropped unrun reports that it has stopped.
        if let Some(task) = task.filter(|_| should_run) {
            let _ = task.shards.try_send(shard);
        }
        self.shards.insert(fence, handle);
    }
}

/// Logs trouble when it starts, changes or ends, and not at every heartbeat.
fn log_change(known: &mut Option<String>, trouble: Option<String>, with: &str) {
    match &trouble {
        Some(why) if *known != trouble => tracing::warn!("cannot reach {with}: {why}"),
        None if known.is_some() => tracing::info!("reached {with} again"),
        _ => {}
    }
    *known = trouble;
}
