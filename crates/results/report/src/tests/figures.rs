//! The figures in `report.json`.

use serde_json::json;
use tapswarm_core::trace::{End, EndReason, Incident, IncidentKind, Outcome, Record};
use tapswarm_core::{Action, SimulatorScore, SimulatorTotals, StrategyName};

use super::fixture::{Results, Trace, ready, tap};
use crate::{SimulatorSummary, Summary, words};

fn simulated(serial: &str, screens: &[&str], crashes: &[&str]) -> Trace {
    let names = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    let mut trace = Trace::unready(serial);
    trace.header.phone.simulated_app = Some(trace.header.package.clone());
    let mut ready = ready(0..3);
    ready.simulator = Some(SimulatorTotals { screens: 9, crashes: 2 });
    let score = SimulatorScore { screens: names(screens), crashes: names(crashes) };
    trace.record(Record::Ready(ready)).record(Record::Score(score))
}

fn incident(kind: IncidentKind) -> Record {
    Record::Incident(Incident { at_ms: 1500, kind, detail: "cable".to_owned() })
}

#[test]
fn report_json_keeps_its_keys() {
    let first = simulated("a", &["home", "cart"], &["pay"]).launch(0).tap(10).crash(7, &[]);
    let mut second = simulated("b", &["home", "help"], &[]).launch(0).tap(1);
    second.header.strategy = StrategyName::Monkey;
    second.header.host = Some("rack-1".to_owned());
    let second = second.record(incident(IncidentKind::PhoneLost)).end(EndReason::Failed, "gone");
    let results = Results::of([first.finish(), second]);
    let summary = results.write();

    insta::assert_snapshot!(results.text("report.json"));
    let score = SimulatorSummary {
        screens_seen: 3,
        screens_total: 9,
        crashes_triggered: 1,
        crashes_total: 2,
    };
    assert_eq!(summary.simulator, Some(score));
    let stored = serde_json::to_string(&summary).unwrap();
    assert_eq!(serde_json::from_str::<Summary>(&stored).unwrap(), summary);
}

#[test]
fn real_phones_have_no_simulator_key_and_a_launch_counts_five() {
    let results = Results::of([Trace::new("a").launch(0).tap(1).launch(0).finish()]);
    assert_eq!(results.write().steps, 11);
    assert_eq!(results.json().get("simulator"), None);
    assert!(!results.text("report.html").contains("were simulated"));
}

#[test]
fn an_undeclared_activity_never_lifts_visited_above_total() {
    let trace = Trace::new("a").launch(0).tap(10).tap(20).tap(50).finish();
    let summary = Results::of([trace]).write();
    assert_eq!((summary.activities_visited, summary.activities_total), (4, 4));

    let trace = Trace::unready("a").record(Record::Ready(ready(0..0))).launch(0).tap(1).finish();
    let results = Results::of([trace]);
    results.write();
    let activities = &results.json()["activities"];
    assert_eq!((&activities["total"], &activities["total_known"]), (&json!(1), &json!(false)));
}

#[test]
fn the_traces_of_one_phone_make_one_row() {
    let on = |host: &str, shard, strategy| {
        let mut trace = Trace::new("a").launch(0).tap(1).record(incident(IncidentKind::DumpFailed));
        (trace.header.host, trace.header.shard) = (Some(host.to_owned()), shard);
        trace.header.strategy = strategy;
        trace
    };
    let results = Results::of([
        on("east", 10, StrategyName::Monkey).finish(),
        on("east", 2, StrategyName::Fastbot).end(EndReason::Released, "drained"),
        on("west", 3, StrategyName::Fastbot),
    ]);
    results.write();
    let report = results.json();
    let rows: Vec<_> = (report["phones"].as_array().unwrap().iter())
        .map(|row| {
            json!([row["name"], row["steps"], row["strategy"], row["ended"], row["incidents"]])
        })
        .collect();
    assert_eq!(
        rows,
        [
            json!(["east/a", 12, "monkey", "budget", {"dump_failed": 2}]),
            json!(["west/a", 6, "fastbot", "unfinished", {"dump_failed": 1}]),
        ]
    );
    assert_eq!(report["strategies"], json!(["fastbot", "monkey"]));
}

#[test]
fn the_curve_is_bounded_and_exact_at_each_point() {
    let walk = |trace: Trace, state| trace.tap(state);
    // The second trace sees every state earlier than the first.
    let slow = (0..1000).fold(Trace::new("a").launch(0), walk).finish();
    let quick = (1..1000).fold(Trace::new("b").launch(0), walk).finish();
    let results = Results::of([slow, quick]);
    results.write();
    let report = results.json();
    let curve = report["coverage"].as_array().unwrap();
    assert!((100..=200).contains(&curve.len()), "{} points", curve.len());
    for point in curve {
        let seconds = point["at_ms"].as_u64().unwrap() / 1000;
        let states = seconds.min(1000);
        assert_eq!(point["states"], states);
        assert_eq!(point["activities"], states.div_ceil(10));
        assert_eq!(point["steps"], seconds + states + 8);
    }
    assert_eq!(curve.last().unwrap()["steps"], report["steps"]);
}

#[test]
fn absurd_times_do_no_harm() {
    let end = End { at_ms: u64::MAX, reason: EndReason::Budget, detail: String::new() };
    let mut trace = Trace::new("a").launch(0).tap(1).record(Record::End(end));
    trace.header.started_unix_ms = Some(u64::MAX);
    let results = Results::of([trace]);
    assert_eq!(results.write().steps, 6);
    assert_eq!(results.json()["duration_ms"], u64::MAX);
}

#[test]
fn a_way_leads_through_other_apps_but_not_through_a_crash() {
    let dialog = || Outcome::Foreign("com.android.permissioncontroller".to_owned());
    let trace = (Trace::new("a").step(Action::Launch, dialog()).tap(0))
        .step(tap(), dialog())
        .step_to(Action::Back, 1)
        .tap(1)
        .crash(7, &[])
        .step_to(Action::Back, 2);
    let results = Results::of([trace.finish()]);
    results.write();
    let data = results.page_data();
    let launches: Vec<_> = (0..3).map(|state| data["states"][state]["launch"].clone()).collect();
    assert_eq!(launches, [true, false, false]);
    let text = &data["transitions"][0][2];
    assert_eq!(data["transitions"], json!([[0, 1, text, 1]]));
    let text = &data["texts"][text.as_u64().unwrap() as usize];
    assert_eq!(text, "Tap Button \"Buy\", and return to the app");
}

#[test]
fn thousands_are_set_apart() {
    let numbers = [0, 999, 1000, 123_456, 1_234_567].map(words::number);
    assert_eq!(numbers, ["0", "999", "1,000", "123,456", "1,234,567"]);
}
