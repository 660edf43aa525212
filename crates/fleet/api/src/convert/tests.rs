//! No field is lost on the wire, so each one here differs from its default.

use std::fmt::Debug;
use std::time::Duration;

use tapswarm_core::{
    ActivityId, Budget, DriverChoice, Exploration, Mode, PhoneInfo, Signature, Size, StrategyName,
};
use tapswarm_protocol::*;
use uuid::Uuid;

use crate::{Malformed, v1};

const ID: CampaignId = CampaignId(Uuid::max());

fn survives<M, T>(value: T)
where
    M: From<T>,
    T: TryFrom<M, Error = Malformed> + Clone + Debug + PartialEq,
{
    assert_eq!(T::try_from(M::from(value.clone())), Ok(value));
}

fn secrets(name: &str) -> Secrets {
    Secrets([(name.to_owned(), "hush".to_owned())].into())
}

fn spec() -> CampaignSpec {
    CampaignSpec {
        package: "a.b".parse().unwrap(),
        apks: vec![Digest::from([1; 32])],
        kit: Some(Digest::from([2; 32])),
        mapping: Some(Digest::from([3; 32])),
        rechecks: Some(Digest::from([4; 32])),
        origin: tapswarm_protocol::Origin {
            build: "1.2".parse().ok(),
            is_branch: true,
            replay_flags: vec!["--jvm".to_owned()],
        },
        keyring: Keyring { shared: secrets("pin"), accounts: vec![secrets("user")] },
        exploration: Exploration {
            mode: Mode::Independent,
            budget: Budget { duration: Some(Duration::from_millis(1500)), steps: Some(7) },
            throttle: Duration::ZERO,
            waits_for_stillness: true,
            seed: u64::MAX,
            driver: DriverChoice::Shell,
            clear_data: true,
            grant_permissions: false,
            screenshots: 0,
            model: "shop-3:mubot".parse().unwrap(),
            likeliest: true,
            without: [tapswarm_core::SwarmPart::Forms].into(),
            triage: Some(30),
            motifs: vec!["text tap:submit tap:3,5 key:66".parse().unwrap()],
            motif_rate: Some(7),
        },
        strategies: vec![StrategyShare { strategy: StrategyName::Monkey, weight: 3 }],
        min_phones: 2,
        max_phones: 5,
        selector: PhoneFilter {
            serials: ["s".parse().unwrap()].into(),
            models: ["Pixel 8".to_owned()].into(),
            abis: ["x86".to_owned()].into(),
            labels: ["lab".parse().unwrap()].into(),
            min_api: Some(28),
            max_api: Some(34),
            simulated_only: true,
            jvm: false,
        },
        team: "pay".parse().unwrap(),
        priority: 0,
        queue_timeout: Duration::from_secs(9),
    }
}

fn phone() -> PhoneReport {
    PhoneReport {
        serial: "s".parse().unwrap(),
        info: Some(PhoneInfo {
            serial: "s".parse().unwrap(),
            model: "Pixel 8".to_owned(),
            api_level: 34,
            abis: vec!["x86".to_owned()],
            display: Size { width: 3, height: 4 },
            simulated_app: "a.b".parse().ok(),
            is_jvm: true,
        }),
        condition: Condition::Quarantined("hot".to_owned()),
        battery_percent: Some(0),
        temperature_celsius: Some(51.5),
    }
}

fn status() -> CampaignStatus {
    let crash = CrashSummary {
        kind: "anr".to_owned(),
        error: "slow".to_owned(),
        location: Some("a.b.C".to_owned()),
        occurrences: 2,
        folder: "crashes/x".to_owned(),
        muted: Some("known".to_owned()),
        is_advisory: true,
        replay: Some(ReplaySummary { steps: 4, attempts: 5, reproductions: 3 }),
    };
    let code = tapswarm_protocol::CodeSummary {
        methods_covered: 1,
        methods_total: 2,
        lines_covered: 3,
        lines_total: 4,
    };
    let score = SimulatorSummary {
        screens_seen: 1,
        screens_total: 2,
        crashes_triggered: 3,
        crashes_total: 4,
    };
    CampaignStatus {
        id: ID,
        spec: spec(),
        phase: Phase::Finished,
        ending: Some(Ending::Cancelled),
        note: "why".to_owned(),
        submitted_unix_ms: 1,
        elapsed: Duration::from_secs(2),
        phones: 3,
        steps: 4,
        steps_planned: Some(5),
        screens: 3,
        states: 6,
        activities_visited: 7,
        activities_total: 8,
        crashes: 9,
        summary: Some(Summary {
            baseline: None,
            history: Some(tapswarm_protocol::HistorySummary {
                build: "1.2".to_owned(),
                new: vec!["a".to_owned()],
                regressions: vec!["b".to_owned()],
                fixed: vec!["c".to_owned()],
                is_baseline: true,
            }),
            verdict: Verdict::CouldNotExplore { reason: "locked".to_owned() },
            steps: 1,
            screens: 3,
            states: 2,
            activities_visited: 3,
            activities_total: 4,
            findings: vec![crash.clone(); 2],
            crashes: vec![crash],
            simulator: Some(score),
            jvm: Some(tapswarm_protocol::JvmSummary { code: Some(code), unsupported: 5 }),
            warnings: vec!["cut".to_owned()],
        }),
    }
}

#[test]
fn campaigns_and_devices_survive() {
    survives::<v1::Campaign, _>(status());
    survives::<v1::Device, _>(DeviceStatus {
        host: "h".parse().unwrap(),
        labels: vec!["lab".parse().unwrap()],
        phone: phone(),
        state: DeviceState::Drained,
        campaign: Some(ID),
    });
}

#[test]
fn heartbeats_survive() {
    let end = ShardEnd { outcome: ShardOutcome::Unfit, detail: "old".to_owned() };
    let found = Discoveries {
        titles: [(Signature(7), "Oops at Cart.pay".to_owned())].into(),
        screens: 3,
        states: 1,
        activities: [ActivityId(u64::MAX)].into(),
        activities_total: 2,
        crashes: [Signature(3)].into(),
    };
    survives::<v1::SyncRequest, _>(HostReport {
        host: "h".parse().unwrap(),
        instance: Uuid::max(),
        sequence: 4,
        labels: ["lab".parse().unwrap()].into(),
        draining: true,
        leaving: true,
        phones: vec![phone()],
        shards: [None, Some(end)].map(|end| ShardReport { fence: Fence(5), steps: 6, end }).into(),
        discoveries: vec![(ID, found)],
    });
    survives::<v1::SyncResponse, _>(Orders {
        lease_ttl: Duration::from_secs(15),
        leases: vec![LeaseOrder {
            secrets: secrets("user"),
            fence: Fence(1),
            campaign: ID,
            serial: "s".parse().unwrap(),
            shard: 2,
            strategy: StrategyName::Monkey,
            steps: Some(0),
            stop: true,
        }],
        campaigns: vec![Assignment {
            id: ID,
            spec: spec(),
            elapsed: Duration::from_secs(3),
            started_unix_ms: Some(4),
            cancelled: true,
        }],
    });
}

#[test]
fn a_bare_spec_gets_the_defaults_and_bad_names_are_refused() {
    let bare = v1::CampaignSpec { package: "a.b".to_owned(), ..Default::default() };
    let exploration = Exploration { waits_for_stillness: true, ..Exploration::default() };
    let usual = CampaignSpec::new("a.b".parse().unwrap(), exploration);
    assert_eq!(bare.clone().try_into(), Ok(usual));
    let backwards = Some(prost_types::Duration { seconds: -1, nanos: 0 });
    for bad in [
        v1::CampaignSpec { team: "../x".to_owned(), ..bare.clone() },
        v1::CampaignSpec { apks: vec!["../../etc/passwd".to_owned()], ..bare.clone() },
        v1::CampaignSpec { mode: "solo".to_owned(), ..bare.clone() },
        v1::CampaignSpec { duration: backwards, ..bare.clone() },
    ] {
        assert!(CampaignSpec::try_from(bad).is_err());
    }
}

#[test]
fn a_jvm_campaign_is_submitted_with_a_driver_that_release_0_1_refuses_and_listed_without() {
    let mut jvm = spec();
    (jvm.selector.jvm, jvm.exploration.driver) = (true, DriverChoice::Auto);
    let submitted = v1::CampaignSpec::from(jvm.clone());
    assert!(submitted.driver.parse::<DriverChoice>().is_err());
    survives::<v1::CampaignSpec, _>(jvm.clone());

    let status = CampaignStatus { spec: jvm, ..status() };
    assert_eq!(v1::Campaign::from(status.clone()).spec.unwrap().driver, "auto");
    survives::<v1::Campaign, _>(status);
}
