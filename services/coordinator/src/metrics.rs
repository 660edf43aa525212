//! What a coordinator exports. docs/fleet/telemetry.md lists it.

use std::sync::LazyLock;
use std::time::Duration;

use strum::IntoEnumIterator;
use tapswarm_telemetry::{Counter, Gauge, Histogram, Scale};

use crate::fleet::{Campaign, Fleet, UnixMillis};
use crate::{DeviceState, Ending, Phase};

pub(crate) struct Metrics {
    phones: Gauge,
    hosts: Gauge,
    campaigns: Gauge,
    jvm_phones_wanted: Gauge,
    longest_wait: Gauge,
    queue_wait: Histogram,
    ended: Counter,
    lapsed: Counter,
    pub(crate) leader: Gauge,
    pub(crate) store_up: Gauge,
    pub(crate) reports: Counter,
    pub(crate) expiries: Counter,
    pub(crate) refusals: Counter,
    pub(crate) connections: Gauge,
    pub(crate) notices: Counter,
    pub(crate) report_time: Histogram,
    pub(crate) heartbeat_time: Histogram,
}

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    phones: Gauge::by("state", "tapswarm_phones", "The fleet's phones"),
    hosts: Gauge::by("state", "tapswarm_hosts", "The fleet's hosts"),
    campaigns: Gauge::by("phase", "tapswarm_campaigns", "The fleet's campaigns"),
    jvm_phones_wanted: Gauge::new(
        "tapswarm_jvm_phones_wanted",
        "The JVM phones that queued and running campaigns ask for",
    ),
    longest_wait: Gauge::new(
        "tapswarm_queue_longest_wait_seconds",
        "The age of the oldest queued campaign",
    ),
    queue_wait: Histogram::new(
        Scale::Long,
        "tapswarm_queue_wait_seconds",
        "From submission to the first lease",
    ),
    ended: Counter::by(
        "ending",
        &Vec::from_iter(Ending::iter().map(Into::into)),
        "tapswarm_campaigns_ended",
        "Campaigns whose exploring has ended",
    ),
    lapsed: Counter::new(
        "tapswarm_leases_lapsed",
        "Leases that expired because their host stopped reporting",
    ),
    leader: Gauge::new("tapswarm_leader", "1 while this coordinator does the periodic work"),
    store_up: Gauge::new("tapswarm_store_up", "1 while Redis answers and takes writes"),
    reports: Counter::by(
        "outcome",
        &["built", "failed"],
        "tapswarm_reports",
        "Attempts at a report",
    ),
    expiries: Counter::by(
        "outcome",
        &["deleted", "failed"],
        "tapswarm_expiries",
        "Attempts at deleting what has expired",
    ),
    refusals: Counter::by(
        "limit",
        &["connections", "descriptors", "rate"],
        "tapswarm_refusals",
        "Connections and calls that were turned away at a limit",
    ),
    connections: Gauge::new("tapswarm_connections", "This coordinator's open connections"),
    notices: Counter::by(
        "outcome",
        &["delivered", "retried", "dropped"],
        "tapswarm_webhook_notices",
        "Attempts at notifying the webhook of a finished campaign",
    ),
    report_time: Histogram::new(
        Scale::Long,
        "tapswarm_report_build_seconds",
        "The time that an attempt took",
    ),
    heartbeat_time: Histogram::new(
        Scale::Brief,
        "tapswarm_heartbeat_seconds",
        "The time to serve a heartbeat",
    ),
});

impl Metrics {
    pub(crate) fn take_census(&self, fleet: &Fleet, archived: usize, now: UnixMillis) {
        let racks = fleet.racks();
        for state in DeviceState::iter() {
            self.phones.set_for(state.into_str(), racks.iter().map(|rack| rack.count(state)).sum());
        }
        let online = racks.iter().filter(|rack| rack.is_online).count();
        self.hosts.set_for("online", online);
        let stopped = racks.iter().filter(|rack| rack.is_stopped).count();
        self.hosts.set_for("stopped", stopped);
        self.hosts.set_for("offline", racks.len() - online - stopped);
        let in_phase =
            |phase| fleet.campaigns.values().filter(move |campaign| campaign.phase == phase);
        for phase in Phase::iter() {
            let elsewhere = if phase == Phase::Finished { archived } else { 0 };
            self.campaigns.set_for(phase.into_str(), in_phase(phase).count() + elsewhere);
        }
        self.jvm_phones_wanted.set(fleet.jvm_phones_wanted() as f64);
        let longest =
            in_phase(Phase::Queued).map(|campaign| now.since(campaign.submitted_at)).max();
        self.longest_wait.set(longest.as_ref().map_or(0.0, Duration::as_secs_f64));
    }

    /// For a change that this coordinator has stored, so that the fleet counts each event once.
    pub(crate) fn note_change(&self, before: Option<&Campaign>, after: &Campaign) {
        if let Some(started) =
            after.started_at.filter(|_| !before.is_some_and(Campaign::has_started))
        {
            self.queue_wait.time(started.since(after.submitted_at));
        }
        if let Some(ending) = after.ending.filter(|_| before.is_none_or(|old| old.ending.is_none()))
        {
            self.ended.add_to(ending.into_str(), 1);
        }
        let known = before.map_or(0, |old| old.unrevoked.len());
        if after.unrevoked.len() > known {
            self.lapsed.add((after.unrevoked.len() - known) as u64);
        }
    }
}
