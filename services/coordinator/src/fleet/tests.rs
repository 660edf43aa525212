//! The fleet's transitions, with hosts played by hand.

mod jvm;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapswarm_core::{Budget, DriverChoice, Exploration, Mode, PhoneInfo, Size, StrategyName};
use tapswarm_protocol::*;
use uuid::Uuid;

use super::{Fleet, Renewal, UnixMillis};
use crate::{CampaignStatus, CoordinatorError, Ending, Phase, Policy};

const SECOND: Duration = Duration::from_secs(1);

pub(crate) fn spec(min_phones: u32, max_phones: u32) -> CampaignSpec {
    let exploration = Exploration {
        mode: Mode::Collaborative,
        budget: Budget { duration: None, steps: Some(1000) },
        throttle: SECOND,
        seed: u64::MAX,
        driver: DriverChoice::Auto,
        clear_data: false,
        grant_permissions: true,
        screenshots: 0,
        ..Exploration::default()
    };
    CampaignSpec {
        min_phones,
        max_phones,
        ..CampaignSpec::new("a.b".parse().unwrap(), exploration)
    }
}

pub(crate) fn jvm_spec(max_phones: u32) -> CampaignSpec {
    CampaignSpec {
        selector: PhoneFilter { jvm: true, ..PhoneFilter::default() },
        ..spec(1, max_phones)
    }
}

#[derive(Default)]
pub(crate) struct World {
    pub(crate) fleet: Fleet,
    policy: Policy,
    now: UnixMillis,
    sequence: u64,
    pulses: BTreeMap<Name, Renewal>,
}

impl World {
    pub(crate) fn submit(&mut self, spec: &CampaignSpec) -> CampaignId {
        self.sequence += 1;
        let id = CampaignId(Uuid::from_u128(self.sequence.into()));
        self.fleet.submit(id, &id.to_string(), spec, &self.policy, self.now).unwrap();
        self.wait(Duration::ZERO);
        id
    }

    /// A host whose name starts with `jvm` has JVM phones.
    pub(crate) fn report(
        &mut self,
        host: &str,
        phones: usize,
        shards: Vec<ShardReport>,
    ) -> HostReport {
        let phone = |index| {
            let serial: tapswarm_core::Serial = format!("phone-{index}").parse().unwrap();
            let (model, abis) = ("Pixel 8".to_owned(), vec!["arm64-v8a".to_owned()]);
            let info = PhoneInfo {
                serial: serial.clone(),
                model,
                api_level: 34,
                abis,
                display: Size::default(),
                simulated_app: None,
                is_jvm: host.starts_with("jvm"),
            };
            PhoneReport {
                serial,
                info: Some(info),
                condition: Condition::Healthy,
                battery_percent: None,
                temperature_celsius: Some(30.1),
            }
        };
        self.sequence += 1;
        HostReport {
            host: host.parse().unwrap(),
            instance: Uuid::from_u128(1),
            sequence: self.sequence,
            labels: BTreeSet::new(),
            draining: false,
            leaving: false,
            phones: (0..phones).map(phone).collect(),
            shards,
            discoveries: Vec::new(),
        }
    }

    pub(crate) fn sync(
        &mut self,
        host: &str,
        phones: usize,
        shards: Vec<ShardReport>,
    ) -> Vec<LeaseOrder> {
        let report = self.report(host, phones, shards);
        self.take(&report).unwrap();
        self.fleet.orders(&report.host, &self.policy, self.now).leases
    }

    /// As a coordinator and its store do.
    fn take(&mut self, report: &HostReport) -> Result<(), CoordinatorError> {
        let (host, current) = (report.host.clone(), self.current());
        let is_live = current.hosts.get(&host).is_some_and(|it| self.now < it.expires_at);
        if let Some(pulse) = current.pulse_of(report).filter(|_| is_live) {
            let expires_at = self.now + self.policy.silence_limit();
            self.pulses.insert(host.clone(), Renewal { host, pulse, expires_at });
            return Ok(());
        }
        self.fleet.take_pulses(&Vec::from_iter(self.pulses.get(&host).cloned()), self.now);
        if self.fleet.hear(report, &self.policy, self.now)? {
            self.fleet.advance(&self.policy, self.now);
        }
        Ok(())
    }

    fn current(&self) -> Fleet {
        let mut fleet = self.fleet.clone();
        fleet.take_pulses(&Vec::from_iter(self.pulses.values().cloned()), self.now);
        fleet
    }

    fn wait(&mut self, duration: Duration) {
        self.now = self.now + duration;
        self.fleet.call_roll(
            &Vec::from_iter(self.pulses.values().cloned()),
            &self.policy,
            self.now,
        );
        self.fleet.advance(&self.policy, self.now);
    }

    fn status(&self, id: CampaignId) -> CampaignStatus {
        let fleet = self.current();
        fleet.status(fleet.campaign(id).unwrap(), self.now)
    }
}

fn running(lease: &LeaseOrder, steps: u64) -> ShardReport {
    ShardReport { fence: lease.fence, steps, end: None }
}

fn ended(lease: &LeaseOrder, steps: u64, outcome: ShardOutcome) -> ShardReport {
    ShardReport {
        end: Some(ShardEnd { outcome, detail: "the cause".to_owned() }),
        ..running(lease, steps)
    }
}

#[test]
fn a_campaign_grows_with_the_fleet_and_splits_its_phones_among_strategies() {
    let mut world = World::default();
    let strategies = [(StrategyName::Fastbot, 3), (StrategyName::Monkey, 1)]
        .map(|(strategy, weight)| StrategyShare { strategy, weight });
    let id = world.submit(&CampaignSpec { strategies: strategies.to_vec(), ..spec(3, 8) });
    assert_eq!(world.sync("a", 2, vec![]), []);
    assert_eq!(
        world.status(id).note,
        "waiting for phones: the campaign needs 3, and the fleet's phones are: 2 suitable"
    );
    let mut leases = world.sync("b", 9, vec![]);
    leases.extend(world.sync("a", 2, vec![]));
    assert_eq!(
        (
            leases.len(),
            leases.iter().filter(|lease| lease.strategy == StrategyName::Monkey).count()
        ),
        (8, 2)
    );
    assert_eq!((world.status(id).phase, world.status(id).note.as_str()), (Phase::Running, ""));
}

#[test]
fn a_silent_hosts_seat_moves_on_only_after_its_phone_has_stopped_and_its_fence_is_dead() {
    let mut world = World::default();
    let id = world.submit(&spec(1, 1));
    let lost = world.sync("a", 1, vec![]).remove(0);
    world.sync("a", 1, vec![running(&lost, 300)]);
    world.wait(world.policy.lease_ttl);
    assert_eq!(world.sync("b", 1, vec![]), []);
    world.wait(5 * SECOND);
    let heir = world.sync("b", 1, vec![]).remove(0);
    assert!(heir.fence > lost.fence && heir.shard != lost.shard && heir.steps == Some(700));
    assert_eq!(world.fleet.campaign(id).unwrap().unrevoked, [lost.fence]);

    assert_eq!(world.sync("a", 1, vec![ended(&lost, 1000, ShardOutcome::Spent)]), []);
    assert_eq!((world.status(id).phase, world.status(id).steps), (Phase::Running, 300));
    world.sync("b", 1, vec![ended(&heir, 700, ShardOutcome::Spent)]);
    let status = world.status(id);
    assert_eq!(
        (status.phase, status.ending, status.steps),
        (Phase::Reporting, Some(Ending::Completed), 1000)
    );
}

#[test]
fn an_outage_after_the_first_phone_has_finished_does_not_end_the_campaign() {
    for comes_back in [true, false] {
        let mut world = World::default();
        let id = world.submit(&spec(2, 2));
        let leases = world.sync("a", 2, vec![]);
        let progress = vec![ended(&leases[0], 1000, ShardOutcome::Spent), running(&leases[1], 400)];
        world.sync("a", 2, progress);
        world.wait(600 * SECOND);
        assert_eq!(world.status(id).phase, Phase::Running);
        if comes_back {
            assert_eq!(world.sync("a", 2, vec![])[0].steps, Some(600));
        } else {
            world.wait(world.policy.lease_ttl);
            assert_eq!(
                world.status(id).note,
                "1 of 2 phones stopped early and could not be replaced"
            );
        }
    }
}

#[test]
fn a_preempted_or_drained_phone_is_leased_again_only_once_it_is_handed_back() {
    let mut world = World::default();
    world.submit(&spec(1, 2));
    world.sync("a", 2, vec![]);
    let urgent = world.submit(&CampaignSpec { priority: 90, ..spec(1, 2) });
    let stopping: Vec<_> =
        world.sync("a", 2, vec![]).into_iter().filter(|lease| lease.stop).collect();
    assert_eq!((stopping.len(), world.status(urgent).phase), (1, Phase::Queued));
    let leases = world.sync("a", 2, vec![ended(&stopping[0], 10, ShardOutcome::Stopped)]);
    let moved = leases.iter().find(|lease| lease.campaign == urgent).unwrap();
    assert_eq!(moved.serial, stopping[0].serial);

    let host = "a".parse().unwrap();
    world.fleet.set_drained(&host, Some(&moved.serial), true).unwrap();
    world.wait(SECOND);
    assert_eq!(world.sync("a", 2, vec![ended(moved, 10, ShardOutcome::Stopped)]).len(), 1);
    world.fleet.set_drained(&host, Some(&moved.serial), false).unwrap();
    world.wait(SECOND);
    assert_eq!(world.sync("a", 2, vec![]).len(), 2);
}

#[test]
fn a_campaign_that_no_phone_suits_says_why_and_times_out() {
    let mut world = World::default();
    let selector = PhoneFilter { min_api: Some(35), ..PhoneFilter::default() };
    let id = world.submit(&CampaignSpec { selector, queue_timeout: 10 * SECOND, ..spec(1, 1) });
    assert_eq!(world.status(id).note, "waiting for phones: no host has offered a phone");
    world.sync("a", 3, vec![]);
    world.wait(10 * SECOND);
    let status = world.status(id);
    assert_eq!((status.phase, status.ending), (Phase::Reporting, Some(Ending::Failed)));
    assert_eq!(
        status.note,
        "gave up after 10s without phones: the campaign needs 1, and the fleet's phones are: 0 suitable, 3 with too low an API level"
    );
}

#[test]
fn a_broken_app_is_tried_on_a_few_phones_and_a_broken_phone_a_few_times() {
    for (phones, outcome) in [(50, ShardOutcome::Unfit), (1, ShardOutcome::Failed)] {
        let mut world = World::default();
        let id = world.submit(&spec(1, 1));
        let (mut leases, mut tries) = (world.sync("a", phones, vec![]), 0);
        while let Some(lease) = leases.pop() {
            leases = world.sync("a", phones, vec![ended(&lease, 0, outcome)]);
            tries += 1;
        }
        assert_eq!((tries, world.status(id).ending), (3, Some(Ending::Failed)));
        assert!(world.status(id).note.ends_with(": the cause)"), "{}", world.status(id).note);
    }
}

#[test]
fn a_host_that_never_hands_back_holds_up_a_report_for_a_limited_time() {
    let mut world = World::default();
    let id = world.submit(&spec(1, 1));
    world.sync("a", 1, vec![]);
    world.fleet.cancel(id, world.now);
    for _ in 0..30 {
        assert_eq!(world.status(id).phase, Phase::Stopping);
        world.wait(10 * SECOND);
        assert!(world.sync("a", 1, vec![]).iter().all(|lease| lease.stop));
    }
    assert_eq!((world.status(id).phase, world.sync("a", 1, vec![])), (Phase::Reporting, vec![]));
}

#[test]
fn submissions_are_idempotent_by_key_and_limited() {
    let (mut fleet, now) = (Fleet::default(), UnixMillis(0));
    let policy = Policy { max_open_campaigns: 1, ..Policy::default() };
    let mut submit = |id, key, spec: &CampaignSpec| {
        fleet.submit(CampaignId(Uuid::from_u128(id)), key, spec, &policy, now)
    };
    let first = submit(1, "build-7", &spec(1, 1)).unwrap();
    assert_eq!(submit(2, "build-7", &spec(1, 1)).unwrap(), first);
    assert!(matches!(submit(3, "build-7", &spec(1, 2)), Err(CoordinatorError::KeyReused(_))));
    assert!(matches!(submit(4, "build-8", &spec(1, 1)), Err(CoordinatorError::QueueFull(1))));
    assert!(matches!(submit(5, "build-8", &spec(2, 1)), Err(CoordinatorError::InvalidSpec(_))));
    let mut endless = spec(1, 1);
    endless.exploration.budget.duration = Some(policy.max_duration + SECOND);
    assert!(matches!(submit(6, "build-8", &endless), Err(CoordinatorError::TooLong(_))));
}

#[test]
fn a_hosts_name_has_one_holder_and_its_reports_one_order() {
    let mut world = World::default();
    let delayed = world.report("a", 1, vec![]);
    world.sync("a", 1, vec![]);
    let twin = HostReport { instance: Uuid::from_u128(2), ..world.report("a", 1, vec![]) };
    assert!(matches!(
        world.fleet.hear(&delayed, &world.policy, world.now),
        Err(CoordinatorError::StaleReport)
    ));
    assert!(matches!(
        world.fleet.hear(&twin, &world.policy, world.now),
        Err(CoordinatorError::NameInUse(_))
    ));
    world.wait(20 * SECOND);
    assert!(world.fleet.hear(&twin, &world.policy, world.now).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, cases: 200, ..ProptestConfig::default() })]

    /// A host believes in a lease until it ends it or the lease's time has passed since its last
    /// report. Whatever happens, the coordinator never contradicts such a belief.
    #[test]
    fn no_phone_or_seat_is_ever_leased_twice(events in prop::collection::vec((0..8u8, 0..3usize, 0..12u64), 1..80)) {
        let mut world = World::default();
        let mut beliefs: BTreeMap<usize, (UnixMillis, Vec<LeaseOrder>)> = BTreeMap::new();
        let mut ids = Vec::new();
        for (event, host, amount) in events {
            let name = format!("host-{host}");
            match event {
                0 => ids.push(world.submit(&CampaignSpec { priority: amount as u32, ..spec(1 + host as u32, 4) })),
                1 => world.wait(SECOND * amount as u32),
                2 => ids.get(host).into_iter().for_each(|&id| world.fleet.cancel(id, world.now)),
                3 => drop(world.fleet.set_drained(&name.parse().unwrap(), None, amount % 3 == 0)),
                _ => {
                    let (since, held) = beliefs.remove(&host).unwrap_or_default();
                    let outcomes = [ShardOutcome::Spent, ShardOutcome::Failed, ShardOutcome::Stopped];
                    let has_lapsed = world.now.since(since) >= world.policy.lease_ttl;
                    let ends = |lease: &LeaseOrder| has_lapsed || (lease.fence.0 + amount).is_multiple_of(if lease.stop { 2 } else { 5 });
                    let shard = |lease| if ends(lease) { ended(lease, amount, outcomes[amount as usize % 3]) } else { running(lease, amount) };
                    let orders = world.sync(&name, 3, held.iter().map(shard).collect());
                    for kept in held.iter().filter(|lease| !ends(lease)) {
                        let on_its_phone: Vec<_> = orders.iter().filter(|it| it.serial == kept.serial).map(|it| it.fence).collect();
                        prop_assert_eq!(on_its_phone, [kept.fence]);
                    }
                    beliefs.insert(host, (world.now, orders));
                }
            }
            let leases = world.fleet.hosts.values().flat_map(|host| host.leases.values());
            let seats: BTreeMap<_, _> = leases.clone().map(|lease| ((lease.campaign, lease.seat), lease.fence)).collect();
            prop_assert_eq!(seats.len(), leases.count());
            let believed = beliefs.values().filter(|(since, _)| world.now.since(*since) < world.policy.lease_ttl);
            for lease in believed.flat_map(|(_, held)| held) {
                prop_assert!(seats.values().any(|&fence| fence == lease.fence));
            }
            prop_assert!(ids.iter().all(|&id| world.status(id).phones <= 4));
        }
    }
}
