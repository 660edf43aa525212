//! Moves the fleet on: schedules, grants leases and ends campaigns.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::Serial;
use tapswarm_protocol::CampaignId;

use super::stock::{BARRED, DRAINED, Fit, OFFLINE, QUARANTINED, Stock};
use super::{Campaign, Fleet, UnixMillis};
use crate::schedule::{Demand, Plan, queue, schedule};
use crate::{Ending, Phase, Policy};

/// Hosts stop at a campaign's end by themselves; an order to stop follows only after this.
const OVERRUN: Duration = Duration::from_secs(2);
/// A host that is alive, but cannot hand a phone back or deliver, holds up a report this long.
const STOPPING_TIMEOUT: Duration = Duration::from_secs(300);

impl Fleet {
    pub(crate) fn advance(&mut self, policy: &Policy, now: UnixMillis) {
        let open: Vec<_> = self
            .campaigns
            .values()
            .filter(|campaign| campaign.phase < Phase::Reporting)
            .map(|campaign| campaign.id)
            .collect();
        for &id in &open {
            self.end_if_out_of_time(id, policy, now);
        }
        // Plans and leases change below, and the stock depends on neither.
        let hosts = self.hosts.clone();
        let stock = Stock::of(&hosts);
        self.plan(&stock, now);
        self.follow_plan(now);
        let planned = self.planned();
        for id in open {
            self.review(id, planned.get(&id).copied().unwrap_or(0), &stock, policy, now);
        }
    }

    fn end_if_out_of_time(&mut self, id: CampaignId, policy: &Policy, now: UnixMillis) {
        let Some(campaign) = self.campaigns.get_mut(&id).filter(|campaign| campaign.wants_phones())
        else {
            return;
        };
        let duration = campaign.spec.exploration.budget.duration;
        let limit = duration.unwrap_or(policy.max_duration) + OVERRUN;
        if campaign.started_at.is_some_and(|started| now.since(started) >= limit) {
            let note = if duration.is_some() {
                ""
            } else {
                "stopped at the fleet's limit on a campaign's length"
            };
            Arc::make_mut(campaign).end(Ending::Completed, note.to_owned(), now);
        }
    }

    /// The campaigns that wait to start, in the scheduler's order.
    pub(crate) fn queue(&self, now: UnixMillis) -> Vec<CampaignId> {
        let (ids, demands) = self.demands(now, |_| Vec::new());
        let planned = self.planned();
        let held = Vec::from_iter(ids.iter().map(|id| planned.get(id).copied().unwrap_or(0)));
        queue(&demands, &held).into_iter().map(|index| ids[index]).collect()
    }

    /// How many phones the plan gives each campaign.
    fn planned(&self) -> BTreeMap<CampaignId, usize> {
        let mut planned = BTreeMap::new();
        for id in self.hosts.values().flat_map(|host| host.plan.values()) {
            *planned.entry(*id).or_default() += 1;
        }
        planned
    }

    /// Of the campaigns that want phones, oldest first.
    fn demands(
        &self,
        now: UnixMillis,
        suits: impl Fn(&Campaign) -> Vec<bool>,
    ) -> (Vec<CampaignId>, Vec<Demand>) {
        let mut campaigns: Vec<_> =
            self.campaigns.values().filter(|campaign| campaign.wants_phones()).collect();
        campaigns.sort_by_key(|campaign| campaign.submitted_at);
        let demand = |campaign: &&Arc<Campaign>| Demand {
            team: campaigns
                .iter()
                .position(|other| other.spec.team == campaign.spec.team)
                .unwrap_or(0),
            priority: campaign.spec.priority,
            waited: now.since(campaign.short_since.unwrap_or(now)),
            has_started: campaign.has_started(),
            min: campaign.min_phones(),
            max: campaign.max_phones(),
            suits: suits(campaign),
        };
        (campaigns.iter().map(|it| it.id).collect(), campaigns.iter().map(demand).collect())
    }

    fn plan(&mut self, stock: &Stock<'_>, now: UnixMillis) {
        let (ids, demands) = self.demands(now, |campaign| stock.fit(campaign).suits());
        let index_of = BTreeMap::from_iter(ids.iter().enumerate().map(|(index, &id)| (id, index)));
        let previous: Plan = stock
            .phones()
            .map(|(host, phone)| index_of.get(host.plan.get(&phone.serial)?).copied())
            .collect();

        let mut owners = schedule(&demands, &previous).into_iter();
        for host in self.hosts.values_mut() {
            let planned = host.phones.keys().zip(&mut owners);
            let plan = Vec::from_iter(planned.filter_map(|(serial, it)| Some((serial, &ids[it?]))));
            if !host.plan.iter().eq(plan.iter().copied()) {
                let plan = plan.into_iter().map(|(serial, &id)| (serial.clone(), id)).collect();
                Arc::make_mut(host).plan = plan;
            }
        }
    }

    fn follow_plan(&mut self, now: UnixMillis) {
        for (name, mut host) in self.hosts.clone() {
            let is_misplaced = |serial: &Serial, campaign| host.plan.get(serial) != Some(&campaign);
            let misplaced = host.leases.iter().filter(|(serial, lease)| {
                !lease.is_stopping && is_misplaced(serial, lease.campaign)
            });
            for serial in misplaced.map(|(serial, _)| serial.clone()).collect::<Vec<_>>() {
                Arc::make_mut(&mut host)
                    .leases
                    .entry(serial)
                    .and_modify(|lease| lease.is_stopping = true);
            }
            let unleased = host.plan.iter().filter(|(serial, _)| !host.leases.contains_key(serial));
            for (serial, id) in
                unleased.map(|(serial, &id)| (serial.clone(), id)).collect::<Vec<_>>()
            {
                // A replacement waits until the phone that it replaces has given up its seat.
                if self.campaign(id).is_ok_and(Campaign::has_vacancy) {
                    let fence = self.next_fence(now);
                    let lease = self.campaign_mut(id).map(|campaign| campaign.grant(fence, now));
                    Arc::make_mut(&mut host).leases.extend(lease.map(|lease| (serial, lease)));
                }
            }
            self.hosts.insert(name, host);
        }
    }

    fn review(
        &mut self,
        id: CampaignId,
        planned: usize,
        stock: &Stock<'_>,
        policy: &Policy,
        now: UnixMillis,
    ) {
        let Ok(before) = self.campaign(id) else { return };
        let mut campaign = before.clone();
        let leased = campaign.seats.iter().filter(|seat| seat.is_taken).count();
        if campaign.wants_phones() {
            campaign.short_since =
                (planned < campaign.min_phones()).then(|| campaign.short_since.unwrap_or(now));
            campaign.idle_since =
                (planned + leased == 0).then(|| campaign.idle_since.unwrap_or(now));
            campaign.note.clear();
            if let Some(idle_since) = campaign.idle_since {
                let fit = stock.fit(&campaign);
                self.review_idle(&mut campaign, &fit, now.since(idle_since), policy, now);
            }
        }
        let is_overdue =
            campaign.ended_at.is_some_and(|ended| now.since(ended) >= STOPPING_TIMEOUT);
        if campaign.phase == Phase::Stopping && (leased == 0 || is_overdue) {
            campaign.phase = Phase::Reporting;
        }
        if campaign == *before {
            return;
        }
        if is_overdue {
            for (name, host) in &mut self.hosts {
                for (serial, lease) in
                    Arc::make_mut(host).leases.extract_if(.., |_, lease| lease.campaign == id)
                {
                    campaign.settle(name, &serial, &lease, None);
                }
            }
        }
        self.campaigns.insert(id, Arc::new(campaign));
    }

    /// A campaign without phones has finished, has failed, or waits and says what for.
    fn review_idle(
        &self,
        campaign: &mut Campaign,
        fit: &Fit<'_>,
        idle_for: Duration,
        policy: &Policy,
        now: UnixMillis,
    ) {
        let (suitable, obstacles) = fit.tally();
        if campaign.has_spent_a_seat() {
            let unspent = campaign.seats.iter().filter(|seat| !seat.is_spent).count();
            // After an outage of the coordinators or Redis, every host seems lost until it calls.
            if unspent > 0 && idle_for < policy.lease_ttl && obstacles.contains_key(OFFLINE) {
                campaign.note = "waiting for hosts to come back".to_owned();
                return;
            }
            let note = (unspent > 0).then(|| {
                format!(
                    "{unspent} of {} phones stopped early and could not be replaced",
                    campaign.seats.len()
                )
            });
            return campaign.end(Ending::Completed, note.unwrap_or_default(), now);
        }
        let may_come_back =
            [QUARANTINED, DRAINED, OFFLINE].iter().any(|passing| obstacles.contains_key(passing));
        if campaign.has_failed_everywhere()
            || (suitable == 0 && obstacles.contains_key(BARRED) && !may_come_back)
        {
            return campaign.end(
                Ending::Failed,
                format!("no phone could explore the app ({})", campaign.last_failure),
                now,
            );
        }
        let needed = if campaign.has_started() { 1 } else { campaign.min_phones() };
        let why = if suitable >= needed {
            "the suitable phones are busy with other campaigns, or reserved for campaigns ahead \
             in the queue"
                .to_owned()
        } else if campaign.spec.selector.jvm
            && !self.hosts.values().any(|host| host.has_jvm_phones())
        {
            "no host offers JVM phones; start one with `tapswarm host --jvm`".to_owned()
        } else if suitable == 0 && obstacles.is_empty() {
            "no host has offered a phone".to_owned()
        } else {
            let others: String =
                obstacles.iter().map(|(obstacle, count)| format!(", {count} {obstacle}")).collect();
            let complaint = obstacles.get(QUARANTINED).and_then(|_| fit.first_complaint());
            format!(
                "the campaign needs {needed}, and the fleet's phones are: {suitable} \
                 suitable{others}{}",
                complaint.map(|it| format!("; {it}")).unwrap_or_default()
            )
        };
        if idle_for >= campaign.spec.queue_timeout {
            let waited = humantime::format_duration(campaign.spec.queue_timeout);
            campaign.end(
                Ending::Failed,
                format!("gave up after {waited} without phones: {why}"),
                now,
            );
        } else {
            campaign.note = format!("waiting for phones: {why}");
        }
    }
}
