//! What the stages share.

use serde_json::json;

use super::*;

const LOGIN: Scene = Scene::Window("a.b", "a.b:id/sign_in");
const GREETING: Scene = Scene::Raw(
    r#"<hierarchy><node package="a.b" bounds="[0,0][100,200]"><node class="Button" text="hunter22"
    clickable="true" bounds="[10,20][30,40]"/></node></hierarchy>"#,
);

#[tokio::test(start_paused = true)]
async fn each_observation_is_parsed_once() {
    let steering = json!({
        "script": [
            {"name": "log in", "when": {"id": "sign_in"}, "steps": [{"tap": {"id": "sign_in"}}]},
            {"name": "never due", "when": {"id": "rate_us"}, "steps": [{"press": "back"}]},
        ],
        "avoid": [{"widget": {"id": "pay"}}, {"package": "browser"}],
        "invariant": [{"name": "no error", "never": {"id": "error"}}],
    });
    for steering in [json!({}), steering] {
        for strategy in StrategyName::AUTOMATED {
            let crash = Scene::Crashed(CrashKind::Java, "launcher");
            let looks =
                [LOGIN, LOGIN, APP, GREETING, BROWSER, Scene::Raw("Killed"), LOCKED, APP, crash];
            let mut bench = Bench::new(60, looks);
            bench.shard.lease.strategy = strategy.parse().unwrap();
            bench.shard.lease.secrets.0.insert("password".to_owned(), "hunter22".to_owned());
            let is_steered = steering != json!({});
            let steering = serde_json::from_value(steering.clone()).unwrap();
            let file = tapswarm_steering::SteeringFile { steering, ..Default::default() };
            let rules = CampaignRules::new("a.b".parse().unwrap(), &throttled(), file, None);
            assert!(bench.shard.campaign.rules.set(rules).is_ok());

            let before = PARSES.get();
            let ran = bench.run().await;
            // Rules read the greeting as it was shown, and all else reads it without its secret.
            assert_eq!(PARSES.get() - before, bench.phone.observations + 1, "{strategy}");
            let has = |is_wanted: fn(&Record) -> bool| ran.records.iter().any(is_wanted);
            assert!(has(|record| matches!(record, Record::Triage(replay) if replay.attempts > 0)));
            assert_eq!(has(|record| matches!(record, Record::Routine(_))), is_steered);
            assert!(format!("{:?}", ran.records).contains("${password}") || is_steered);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_trace_that_cannot_be_written_fails_its_shard() {
    let mut bench = Bench::new(100, [APP, APP, Scene::Crashed(CrashKind::Java, "launcher")]);
    fs::write(bench.link.0.path().join("pictures"), "a file in the folder's place").unwrap();
    let end = bench.run().await.end;
    assert_eq!(end.outcome, ShardOutcome::Failed);
    assert!(end.detail.starts_with("cannot write the trace"), "{}", end.detail);
    assert!(bench.shard.campaign.discoveries.lock().crashes.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_write_that_fails_at_the_very_end_fails_its_shard_too() {
    let script = json!({"name": "fails", "optional": true, "steps": [{"tap": {"id": "absent"}}]});
    let steering = serde_json::from_value(json!({"script": [script]})).unwrap();
    let file = tapswarm_steering::SteeringFile { steering, ..Default::default() };
    let mut bench = Bench::new(5, []);
    let rules = CampaignRules::new("a.b".parse().unwrap(), &throttled(), file, None);
    assert!(bench.shard.campaign.rules.set(rules).is_ok());
    fs::write(bench.link.0.path().join("pictures"), "in the way of the script's picture").unwrap();
    assert_eq!(bench.run().await.end.outcome, ShardOutcome::Failed);
}
