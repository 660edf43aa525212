//! The engine on a phone that has its own clock, measures code and has limits.

use serde_json::json;
use tapswarm_core::CodeMap;

use super::*;
use crate::ReplayOutcome;

/// One class, whose probe `n` stands for method `n` and line `n`.
pub(super) fn code_map() -> Arc<CodeMap> {
    let probes: Vec<_> = (0..8).map(|id| json!({"methods": [id], "lines": [id]})).collect();
    let map = json!({
        "version": 1,
        "packages": [{"name": "a.b", "methods": 8, "lines": 8}],
        "classes": [{"id": "0707070707070707", "name": "A", "probes": probes}],
    });
    Arc::new(CodeMap::parse(map.to_string().as_bytes()).unwrap())
}

pub(super) fn execution_data(hits: u8) -> Vec<u8> {
    [&[0x11][..], &[7; 8], &[0, 1, b'A', 8, hits]].concat()
}

fn covered_methods(ran: &Ran) -> Vec<Vec<usize>> {
    let methods = |record: &Record| match record {
        Record::Code(code) => Some(code.methods.below(8).flatten().collect()),
        _ => None,
    };
    ran.records.iter().filter_map(methods).collect()
}

#[tokio::test(start_paused = true)]
async fn pauses_pass_on_the_phones_clock_alone() {
    let (mut bench, began) = (Bench::on_jvm(8, [APP, Scene::Raw("<hierarchy/>")]), Instant::now());
    bench.run().await;
    assert_eq!(bench.phone.skipped, THROTTLE * 8 + crate::recovery::LOOK_AGAIN_AFTER);
    assert_eq!(began.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn only_new_coverage_is_recorded() {
    let script = [0b001, 0b001, 0b011, 0b010].map(Scene::Covering);
    let ran = Bench::on_jvm(50, script).run().await;
    assert_eq!(covered_methods(&ran), [[0], [1]]);
    assert_eq!(
        ran.records.iter().filter(|record| matches!(record, Record::Coverage(_))).count(),
        2
    );
}

#[tokio::test(start_paused = true)]
async fn what_triage_covers_does_not_count() {
    // The budget ends at the crash, and every later look is a replay's.
    let exploring = [Scene::Covering(0b1), Scene::Crashed(CrashKind::Java, "launcher")];
    let script = exploring.into_iter().chain([0b10, 0b100].map(Scene::Covering));
    let mut bench = Bench::on_jvm(100, script);
    bench.shard.lease.steps = Some(6);
    let ran = bench.run().await;
    assert!(bench.phone.script.is_empty(), "triage has looked at the phone");
    assert_eq!(covered_methods(&ran), [[0]]);
}

#[tokio::test(start_paused = true)]
async fn an_app_that_always_dies_of_a_limit_is_unfit_and_the_limit_is_named_without_secrets() {
    let mut bench = Bench::on_jvm(1000, (0..6).map(|_| Scene::Lacking("no libfoo for hunter22")));
    bench.shard.lease.secrets.0.insert("password".to_owned(), "hunter22".to_owned());
    let ran = bench.run().await;
    let detail = "the app closes whenever it starts, and it needs something that JVM phones lack: no libfoo for ${password}";
    assert_eq!(ran.end, ShardEnd { outcome: ShardOutcome::Unfit, detail: detail.to_owned() });
    let limits = ran.records.iter().filter(|record| matches!(record, Record::Unsupported(_)));
    assert_eq!(limits.count(), 6);
    assert!(!format!("{:?}", ran.records).contains("hunter22"));
}

#[test]
fn a_flood_of_long_limits_is_cut_in_number_and_length() {
    let limit = |number| Unsupported { error: format!("{number:<9000}"), location: None };
    let records = crate::trace::UnsupportedTally::default().tally((0..1000).map(limit).collect());
    assert_eq!(records.len(), 201);
    assert_eq!(records.iter().map(|record| record.occurrences).sum::<u64>(), 1000);
    assert_eq!(records.iter().map(|record| record.unsupported.error.len()).max(), Some(500));
}

#[tokio::test(start_paused = true)]
async fn a_replay_that_ends_in_a_limit_does_not_show_that_its_crash_is_fixed() {
    let replay = tapswarm_core::Replay {
        format: tapswarm_core::REPLAY_FORMAT,
        package: "a.b".parse().unwrap(),
        signature: Signature(7),
        kind: CrashKind::Java,
        error: String::new(),
        steps: Vec::new(),
        scripts: Vec::new(),
        happens_on: Vec::new(),
        not_on: Vec::new(),
    };
    let limit = Unsupported { error: "no libfoo".to_owned(), location: None };
    for (front, expected) in
        [(APP, ReplayOutcome::RanToEnd), (HOME, ReplayOutcome::MetLimit(limit.clone()))]
    {
        let mut phone = Bench::on_jvm(9, [front.clone(), front]).phone;
        phone.news.unsupported.push(limit.clone());
        let rules =
            CampaignRules::new(replay.package.clone(), &throttled(), Default::default(), None);
        let mut app = AppUnderTest::new(&mut phone, &prepared(), &rules, &Secrets::default());
        let outcome = crate::replay(&mut app, &replay, false, 1).await.unwrap().outcome;
        assert_eq!(outcome, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_jvm_phone_refuses_a_campaign_that_did_not_ask_for_one() {
    let mut bench = Bench::new(9, []);
    bench.phone.info.is_jvm = true;
    let end = bench.shard.run(&mut bench.phone, &services(&bench.link)).await;
    assert_eq!((end.outcome, bench.phone.acted_at.len()), (ShardOutcome::Unfit, 0));
    assert!(end.detail.contains("upgrade the coordinator"));
}

#[tokio::test(start_paused = true)]
async fn a_scripts_patience_runs_out_on_the_phones_clock() {
    let script =
        json!({"name": "log in", "steps": [{"tap": {"id": "a.b:id/slow"}, "timeout": "10s"}]});
    let mut file = tapswarm_steering::SteeringFile::default();
    file.steering.script.push(serde_json::from_value(script).unwrap());
    let rules = CampaignRules::new("a.b".parse().unwrap(), &throttled(), file, None);
    let began = Instant::now();
    for (looks, is_in_time) in [(30, true), (40, false)] {
        let slow = [Scene::Window("a.b", "a.b:id/slow")];
        let mut phone = Bench::on_jvm(9, (0..looks).map(|_| APP).chain(slow)).phone;
        let seen = AppUnderTest::new(&mut phone, &prepared(), &rules, &Secrets::default())
            .look(false)
            .await
            .map(drop);
        assert_eq!(seen.is_ok(), is_in_time, "{seen:?}");
    }
    assert_eq!(began.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn before_a_tester_the_phones_clock_follows_real_time() {
    let mut phone = Bench::on_jvm(9, []).phone;
    let mut pace = crate::people::Pace::of(&phone);
    for (real_ms, total_ms) in [(120, 120), (40, 160), (60_000, 1160)] {
        sleep(Duration::from_millis(real_ms)).await;
        pace.keep_up(&mut phone).await;
        assert_eq!(phone.skipped, Duration::from_millis(total_ms));
    }
}
