//! Probes, the metrics' token, the coordinator's figures and the JSON log.

use serde_json::Value;
use tapswarm_testkit::{free_port, wait_until};

use super::harness::{Fleet, look_until, wait_for_words};
use super::http::{get, metric};
use crate::support::{Desk, Finished};

const TOKEN: &str = "token-of-a-prometheus";

fn wait_for_probes(port: u16, alive: u16, ready: u16) {
    let probes = || ["/healthz", "/readyz"].map(|path| get(port, path, None).0);
    wait_until(&format!("the probes say {alive} and {ready}"), || probes() == [alive, ready]);
}

#[test]
fn a_service_is_ready_only_while_it_can_work_and_alive_throughout() {
    let (mut fleet, [first, second]) = (Fleet::new(), [(); 2].map(|()| free_port()));
    fleet.redis.kill();
    let _host =
        fleet.desk.spawn(&format!("host --sim mines.json --metrics-listen 127.0.0.1:{second}"));
    wait_for_probes(second, 200, 503);
    fleet.redis.restart();
    let _coordinator = fleet.coordinator(&format!("--metrics-listen 127.0.0.1:{first}"));
    for status in [200, 503, 200] {
        wait_for_probes(first, 200, status);
        wait_for_probes(second, 200, status);
        let is_up = Some(f64::from(status == 200));
        wait_until("the gauge follows", || metric(first, "tapswarm_store_up") == is_up);
        if status == 200 { fleet.redis.kill() } else { fleet.redis.restart() }
    }
    assert!(metric(second, r#"tapswarm_heartbeats_total{outcome="failed"}"#) > Some(0.0));
}

#[test]
fn metrics_take_their_token_and_bad_settings_are_refused() {
    let (desk, port) = (Desk::new(), free_port());
    // Nothing listens there, so the service goes on waiting for Redis.
    let service = format!("coordinator --redis redis://127.0.0.1:{}", free_port());
    let _service =
        desk.spawn(&format!("{service} --metrics-listen 127.0.0.1:{port} --metrics-token {TOKEN}"));
    wait_for_probes(port, 200, 503);
    for token in [None, Some(""), Some(&TOKEN[1..]), Some("a-token-that-nobody-was-given")] {
        assert_eq!(get(port, "/metrics", token).0, 401, "{token:?}");
    }
    assert!(
        get(port, "/metrics", Some(TOKEN)).1.contains(r#"tapswarm_build_info{role="coordinator""#)
    );

    let refuses =
        |flags: &str, status, words| desk.run(&format!("{service} {flags}")).expect(status, words);
    refuses(
        "--metrics-listen 0.0.0.0:0",
        2,
        &["TAPSWARM_METRICS_TOKEN", "--allow-anonymous-metrics"],
    );
    refuses("--metrics-token short", 2, &["--metrics-token needs 16"]);
    refuses("--otlp-endpoint collector:4318", 2, &["--otlp-endpoint takes a URL"]);
    refuses(&format!("--metrics-listen 127.0.0.1:{port}"), 3, &["cannot serve metrics on"]);
    desk.run("host --trace-ratio 1.5").expect(2, &["0 to 1"]);
}

#[test]
fn the_figures_follow_a_campaign_and_the_log_is_json_to_the_end() {
    let (fleet, [first, second]) = (Fleet::new(), [(); 2].map(|()| free_port()));
    let flags = |port| format!("--log-format json --metrics-listen 127.0.0.1:{port}");
    let coordinator = fleet.coordinator(&flags(first));
    let is = |series: &str, value: f64| {
        look_until(&format!("{series} is {value}"), || {
            metric(first, series).filter(|&it| it == value)
        });
    };
    let id = fleet.submit("--phones 2 --steps 60");
    is(r#"tapswarm_campaigns{phase="queued"}"#, 1.0);
    assert!(metric(first, "tapswarm_queue_longest_wait_seconds") > Some(0.0));
    let mut host = fleet.host("a", 2, &flags(second));
    let steps = fleet.finish(&id)["steps"].as_f64();
    assert_eq!(metric(second, r#"tapswarm_steps_total{strategy="fastbot"}"#), steps);
    assert!(metric(second, "tapswarm_claims_total") > Some(0.0));
    let [settling, settled] = ["sum", "count"].map(|part| {
        metric(second, &format!(r#"tapswarm_step_phase_seconds_{part}{{phase="settle"}}"#)).unwrap()
    });
    assert!(settling >= 0.04 * (settled - 2.0), "each step settles for the throttle");
    is(r#"tapswarm_phones{state="idle"}"#, 2.0);
    is("tapswarm_queue_wait_seconds_count", 1.0);
    is(r#"tapswarm_campaigns_ended_total{ending="completed"}"#, 1.0);
    is("tapswarm_leader", 1.0);
    is("tapswarm_leases_lapsed_total", 0.0);
    for page in [first, second].map(|port| get(port, "/metrics", None).1) {
        assert!(!page.contains(&id) && !page.contains("sim-"), "a label is unbounded: {page}");
    }

    wait_for_words(&mut host, "new crash");
    let failed = fleet.desk.run("host --log-format json --phones 2");
    coordinator.signal("TERM");
    let log = host.output() + &Finished::of(coordinator).output + &failed.output;
    let entries: Vec<Value> = log.lines().map(|it| serde_json::from_str(it).expect(it)).collect();
    assert!(entries.iter().all(|it| it["timestamp"].is_string() && it["message"].is_string()));
    assert!(entries.iter().any(|it| it["campaign"] == id.as_str()));
    assert_eq!(entries.last().unwrap()["level"], "ERROR");
}
