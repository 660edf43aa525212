//! Each part of the fleet fails in mid-campaign, and the results pass the same audit.

use std::fs;

use serde_json::Value;
use tapswarm_core::trace::{EndReason, IncidentKind, Record};
use tapswarm_testkit::{Process, free_port, wait_until};

use super::audit::{audit, end, host, spent};
use super::harness::{Fleet, list, look_until, submission, text, wait_for_words};
use super::network::Network;
use crate::support::{Finished, Trace, count};

const SHORT_LEASE: &str = "--lease-ttl 2s";
const STEPS: u64 = 200;

/// Four phones at work: both of host `a`, and two of the four of host `b`.
struct Scene {
    id: String,
    a: Process,
    _b: Process,
    /// The campaign's status just before the fault.
    before: Value,
}

impl Scene {
    fn new(fleet: &Fleet, flags_of_a: &str) -> Self {
        let a = fleet.host("a", 2, flags_of_a);
        Self::around(fleet, a, fleet.submit(&format!("--phones 4 --steps {STEPS}")))
    }

    fn around(fleet: &Fleet, a: Process, id: String) -> Self {
        fleet.wait_for(&id, "a crash of `a` is counted", |it| count(&it["crashes"]) > 0);
        let _b = fleet.host("b", 4, "");
        fleet.wait_for_leases(&id, 4);
        wait_until("`b` explores", || {
            fleet.spool("b").iter().filter(|it| spent(it) > 5).count() > 1
        });
        Self { before: fleet.status(&id), id, a, _b }
    }
}

/// The replacements have been at work for longer than the audit puts down to clocks.
fn wait_until_b_has_taken_over(fleet: &Fleet) {
    fleet.wait_for_states("a", &["offline"; 2]);
    let is_well_under_way = |trace: &Trace| trace.header.shard >= 4 && spent(trace) > 40;
    look_until("`b` has taken over", || fleet.spool("b").into_iter().find(is_well_under_way));
}

/// For a host that cannot deliver, and so keeps its traces.
fn wait_until_phones_stop(fleet: &Fleet, host: &str) {
    look_until("the phones stop", || {
        let traces = fleet.spool(host);
        (!traces.is_empty() && traces.iter().all(|it| end(it).is_some())).then_some(())
    });
}

fn endings(traces: &[Trace], of: &str) -> Vec<Option<EndReason>> {
    traces.iter().filter(|it| host(it) == of).map(|it| end(it).map(|end| end.reason)).collect()
}

#[test]
fn a_killed_host_is_replaced_and_delivers_the_rest_when_it_starts_again() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let Scene { id, a, _b, before } = Scene::new(&fleet, "");
    drop(a);
    let after = fleet.status(&id);
    assert!(count(&after["crashes"]) >= count(&before["crashes"]));
    let traces = audit(&fleet, &after);
    assert!(endings(&traces, "a").contains(&None));

    let left = fleet.spool("a");
    let _a = fleet.host("a", 2, "");
    wait_until("the spool is delivered", || fleet.spool("a").is_empty());
    wait_until_reported(&fleet, &id, &left);
    audit(&fleet, &after);
}

/// Waits for a build of the results that has the whole of these traces.
fn wait_until_reported(fleet: &Fleet, id: &str, wanted: &[Trace]) {
    assert!(!wanted.is_empty());
    look_until("the report is built again", || {
        fleet.finish(id);
        let traces = fleet.desk.traces(id);
        let is_there = |wanted: &Trace| {
            traces.iter().any(|it| it.header == wanted.header && it.records == wanted.records)
        };
        wanted.iter().all(is_there).then_some(())
    });
}

#[test]
fn a_campaign_whose_only_host_delivers_after_its_end_gets_its_report_then() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let a = fleet.host("a", 1, "");
    break_artifacts(&fleet);
    let id = fleet.submit("--duration 4s");
    wait_until("steps are taken", || fleet.spool("a").iter().any(|it| spent(it) > 12));
    drop(a);
    mend_artifacts(&fleet);
    fleet.desk.run(&format!("watch {id}")).expect(3, &["no host delivered a trace"]);

    let left = fleet.spool("a");
    let _a = fleet.host("a", 1, "");
    let status = look_until("there is a report", || {
        Some(fleet.status(&id)).filter(|it| !it["verdict"].is_null())
    });
    assert_eq!((text(&status["ending"]), text(&status["note"])), ("completed", ""));
    wait_until_reported(&fleet, &id, &left);
}

#[test]
fn the_other_coordinator_takes_over_from_a_killed_leader() {
    let (mut fleet, second_port) = (Fleet::new(), free_port());
    let both = format!("127.0.0.1:{},127.0.0.1:{second_port}", fleet.port);
    fleet.desk.export("TAPSWARM_COORDINATOR", both);
    let mut leader = fleet.coordinator("");
    wait_for_words(&mut leader, "leading");
    let follower = fleet.coordinator_on(second_port, "");
    let scene = Scene::new(&fleet, "");
    drop(leader);
    let traces = audit(&fleet, &scene.before);
    assert!(follower.output().contains("leading"));
    assert_eq!(traces.len(), 4, "no lease is lost");
}

#[test]
fn a_waiting_client_outlasts_the_restart_of_a_lone_coordinator() {
    let fleet = Fleet::new();
    let coordinator = fleet.coordinator(SHORT_LEASE);
    let a = fleet.host("a", 2, "");
    let mut client =
        fleet.desk.spawn(&submission(&format!("--phones 4 --steps {STEPS} --wait --out waited")));
    let id = look_until("the campaign is listed", || {
        Some(text(&list(&fleet.desk.json("status --json")["campaigns"]).first()?["id"]).to_owned())
    });
    let scene = Scene::around(&fleet, a, id);
    drop(coordinator);
    wait_for_words(&mut client, "cannot reach a coordinator; retrying");
    wait_until_phones_stop(&fleet, "a");
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let traces = audit(&fleet, &scene.before);
    assert!(endings(&traces, "a").contains(&Some(EndReason::Released)));
    Finished::of(client).expect(1, &["waited/report.html"]);
    assert!(count(&fleet.desk.report("waited")["steps"]) >= 4 * (STEPS - 5));
}

#[test]
fn redis_is_killed_and_starts_again_from_its_append_only_file() {
    let mut fleet = Fleet::new();
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let scene = Scene::new(&fleet, "");
    fleet.redis.kill();
    wait_until_phones_stop(&fleet, "a");
    fleet.redis.restart();
    let after = look_until("the coordinator has Redis again", || {
        let finished = fleet.desk.run(&format!("status {} --json", scene.id));
        serde_json::from_str::<Value>(&finished.output).ok()
    });
    assert!(count(&after["crashes"]) >= count(&scene.before["crashes"]));
    let traces = audit(&fleet, &scene.before);
    let missed_the_graph = |record: &Record| matches!(record, Record::Incident(it) if it.kind == IncidentKind::GraphUnreachable);
    assert!(traces.iter().flat_map(|trace| &trace.records).any(missed_the_graph));
}

#[test]
fn a_host_that_is_frozen_past_its_lease_takes_no_step_when_it_thaws() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let scene = Scene::new(&fleet, "");
    scene.a.signal("STOP");
    wait_until_b_has_taken_over(&fleet);
    let frozen = fleet.spool("a");
    scene.a.signal("CONT");
    wait_until("`a` has delivered", || fleet.spool("a").is_empty());
    fleet.wait_for_phones("a", |phones| phones.iter().all(|it| it["state"] != "offline"));
    let traces = audit(&fleet, &scene.before);
    assert!(!frozen.is_empty());
    for then in frozen {
        let now = traces.iter().find(|it| it.header == then.header).expect("it is delivered");
        assert_eq!(end(now).map(|end| end.reason), Some(EndReason::Released));
        // A step is written once its outcome is known, so the one in hand follows.
        assert!(now.steps().count() <= then.steps().count() + 1);
    }
}

#[test]
fn a_host_that_is_cut_off_stops_its_phones_and_delivers_once_it_is_back() {
    let (fleet, network) = (Fleet::new(), Network::new());
    let _coordinator = fleet.coordinator(SHORT_LEASE);
    let (coordinator, redis) = (network.route(fleet.port), network.route(fleet.redis.port()));
    let scene = Scene::new(&fleet, &format!("--coordinator {coordinator} --redis redis://{redis}"));
    network.cut();
    wait_until_b_has_taken_over(&fleet);
    wait_until_phones_stop(&fleet, "a");
    let held = fleet.spool("a");
    network.mend();
    wait_until_reported(&fleet, &scene.id, &held);
    audit(&fleet, &scene.before);

    let again = fleet.submit("--label a --min-phones 2 --steps 20");
    audit(&fleet, &fleet.status(&again));
}

#[test]
fn a_connection_that_falls_silent_costs_no_lease() {
    let (fleet, network) = (Fleet::new(), Network::new());
    let _coordinator = fleet.coordinator("");
    let mut a = fleet.host("a", 1, &format!("--coordinator {}", network.route(fleet.port)));
    fleet.submit("--duration 1h");
    wait_until("steps are taken", || fleet.spool("a").iter().any(|it| spent(it) > 0));
    network.forget_connections();
    wait_for_words(&mut a, "reached the coordinator again");
    let [trace] = &fleet.spool("a")[..] else { panic!("the lease has changed") };
    assert_eq!((trace.header.shard, end(trace)), (0, None));
}

#[test]
fn sigterm_drains_a_host_and_no_step_is_lost_or_repeated() {
    let fleet = Fleet::new();
    let coordinator = fleet.coordinator("");
    let Scene { a, _b, before, .. } = Scene::new(&fleet, "");
    a.signal("TERM");
    Finished::of(a).expect(0, &["stopping"]);
    assert!(fleet.spool("a").is_empty());
    assert!(fleet.phones("a").iter().all(|it| it["state"] == "offline"));
    let traces = audit(&fleet, &before);
    assert_eq!(endings(&traces, "a"), [Some(EndReason::Released); 2]);
    assert!(traces.iter().map(spent).sum::<u64>() <= 4 * STEPS);
    coordinator.signal("TERM");
    Finished::of(coordinator).expect(0, &["stopping"]);
}

/// Puts a file where the folder was, which stops even the superuser.
fn break_artifacts(fleet: &Fleet) {
    fs::rename(fleet.desk.path("artifacts"), fleet.desk.path("away")).expect("it can be moved");
    fleet.desk.write("artifacts", "");
}

fn mend_artifacts(fleet: &Fleet) {
    fs::remove_file(fleet.desk.path("artifacts")).expect("it can be removed");
    fs::rename(fleet.desk.path("away"), fleet.desk.path("artifacts")).expect("it can be moved");
}

#[test]
fn phones_rest_while_the_spool_is_full_and_go_on_once_it_is_delivered() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    // Long stacks fill a spool of 1 MiB in a few crashes.
    let mut model: Value =
        serde_json::from_slice(&fs::read(fleet.desk.path("mines.json")).unwrap()).unwrap();
    for crash in model["crashes"].as_object_mut().unwrap().values_mut() {
        let frames = crash["frames"].as_array_mut().unwrap();
        frames.extend(
            (0..200).map(|line| format!("a.{}.run(A.java:{line})", "B".repeat(150)).into()),
        );
    }
    fleet.desk.write("mines.json", model.to_string());
    let _a = fleet.host("a", 2, "--max-spool-mib 1");
    break_artifacts(&fleet);
    let id = fleet.submit("--min-phones 2 --steps 150");
    let phones = fleet.wait_for_phones("a", |it| it.iter().all(|it| it["quarantine"].is_string()));
    assert!(text(&phones[0]["quarantine"]).contains("spool holds 1 MiB"), "{phones:?}");
    wait_until_phones_stop(&fleet, "a");
    assert_eq!(endings(&fleet.spool("a"), "a"), [Some(EndReason::Released); 2]);
    let resting = fleet.status(&id);
    assert_eq!((text(&resting["phase"]), count(&resting["crashes"])), ("running", 0));
    mend_artifacts(&fleet);
    let traces = audit(&fleet, &resting);
    assert!(traces.iter().map(spent).sum::<u64>() <= 300);
}

#[test]
fn a_fleet_goes_on_from_a_backup_of_redis() {
    let mut fleet = Fleet::new();
    let _services = (fleet.coordinator(SHORT_LEASE), fleet.host("a", 2, ""));
    let earlier = fleet.submit("--steps 20");
    let crashes = fleet.finish(&earlier)["crashes"].take();
    let running = fleet.submit("--phones 2 --steps 100");
    fleet.wait_for(&running, "a crash is counted", |it| count(&it["crashes"]) > 0);
    let backup = fleet.redis.backup();
    let found = count(&fleet.finish(&running)["crashes"]);
    let later = fleet.submit("--steps 20");
    fleet.finish(&later);

    fleet.redis.restart_from(&backup);
    look_until("Redis is back", || fleet.desk.run("status").status.eq(&0).then_some(()));
    fleet.desk.run(&format!("status {later}")).expect(2, &["no campaign"]);
    for id in [&earlier, &running] {
        fs::remove_dir_all(fleet.desk.path(id)).unwrap();
    }
    assert_eq!(fleet.finish(&earlier)["crashes"], crashes);
    let again = fleet.finish(&running);
    assert!(again["ending"] == "completed" && count(&again["crashes"]) >= found, "{again}");
    assert_eq!(fleet.finish(&fleet.submit("--steps 20"))["ending"], "completed");
}
