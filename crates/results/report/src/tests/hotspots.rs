//! Users' visits beside a campaign.

use serde_json::{Value, json};
use tapswarm_core::trace::{Outcome, Record};
use tapswarm_core::{Action, CrashKind};

use super::fixture::{Results, Trace, activity, ready};
use crate::Visits;

/// One step in aisle 0, three in aisle 1, and none in aisle 2.
fn walk(trace: Trace) -> Trace {
    trace.launch(0).tap(10).tap(11).tap(12).tap(0)
}

fn report(trace: Trace, table: &str) -> (Results, Value) {
    let results = Results::of([trace.finish()]);
    Visits::from_table(table).unwrap().keep(results.dir()).unwrap();
    results.write();
    let json = results.json();
    (results, json)
}

#[test]
fn the_rate_is_the_share_of_steps_on_the_activities_with_four_fifths_of_the_visits() {
    let table = "com.example.shop/.Aisle2Activity,50\n.Aisle0Activity,20\nAisle0Activity,10\n\
                 com.example.shop.Aisle1Activity,20\n<img src=x>,3";
    let (results, json) = report(walk(Trace::new("a")), table);
    let heat = |aisle, visits: u32, hotspot, steps: u32| {
        let (share, reached) = (f64::from(visits) / 100.0, steps > 0);
        json!({"activity": activity(aisle), "visits": visits, "share": share,
               "hotspot": hotspot, "reached": reached, "steps": steps})
    };
    let expected = json!({
        "visit_rate": 0.25,
        "activities": [heat(2, 50, true, 0), heat(0, 30, true, 1), heat(1, 20, false, 3)],
        "unreached": [activity(2)],
        "unmatched": {"<img src=x>": 3},
    });
    assert_eq!((&json["hotspots"], &json["warnings"]), (&expected, &json!([])));
    let page = results.text("report.html");
    assert!(page.contains(">25.0%<") && page.contains("not reached") && !page.contains("<img src"));
}

#[test]
fn activities_that_tie_with_the_last_hotspot_are_hot_too() {
    let table = ".Aisle2Activity,70\n.Aisle0Activity,15\n.Aisle1Activity,15";
    assert_eq!(report(walk(Trace::new("a")), table).1["hotspots"]["visit_rate"], 1.0);
}

#[test]
fn crashes_rank_by_heat_after_those_on_launch() {
    let trace = Trace::new("a").launch(0).crash(1, &[]).launch(0).crash(1, &[]);
    let trace = trace.launch(0).tap(10).crash(2, &[]).launch(0).tap(20).crash(3, &[]);
    let trace = trace.step(Action::Launch, Outcome::Crashed).logged(CrashKind::Java, 4, &[]);
    let (_, json) = report(trace, ".Aisle1Activity,5\n.Aisle2Activity,90");
    let crashes = json["crashes"].as_array().unwrap().iter();
    let ranked: Vec<_> = crashes.map(|it| json!([it["message"], it["heat"]["visits"]])).collect();
    let crash = |number, visits: Option<u32>| json!([format!("cart {number} is gone"), visits]);
    assert_eq!(ranked, [crash(4, None), crash(3, Some(90)), crash(2, Some(5)), crash(1, Some(0))]);
}

#[test]
fn visits_of_another_app_are_a_warning_and_no_rate() {
    for trace in [Trace::new("a"), Trace::unready("a").record(Record::Ready(ready(0..0)))] {
        let (results, json) = report(walk(trace), "org.other.Main,5\n.Settings,1");
        assert!(json["hotspots"]["visit_rate"].is_null());
        assert!(json["warnings"][0].as_str().unwrap().contains("such as \"org.other.Main\""));
        let page = results.text("report.html");
        assert!(page.contains("there is no visit rate") && !page.contains("id=\"hotspots\""));
    }
    let (_, json) = report(walk(Trace::new("a")), ".Renamed,30\n.Aisle1Activity,70");
    assert!(json["warnings"][0].as_str().unwrap().contains("leave out 30.0%"));
}

#[test]
fn without_the_apps_list_an_unseen_name_is_an_unreached_activity() {
    let trace = walk(Trace::unready("a").record(Record::Ready(ready(0..0))));
    let (_, json) = report(trace, ".Pay,90\n.Aisle1Activity,10\n(not set),1");
    assert_eq!(json["hotspots"]["unreached"], json!(["com.example.shop.Pay"]));
    assert_eq!(json["hotspots"]["unmatched"], json!({"(not set)": 1}));
}

#[test]
fn a_short_name_must_fit_one_activity_and_other_apps_do_not_count() {
    let mut declared = ready(0..3);
    declared.activities.extend(["a.Main", "b.Main", "c.ui.Pay", "ads.Ad"].map(str::to_owned));
    let trace = || walk(Trace::unready("a").record(Record::Ready(declared.clone())));
    let (_, json) = report(trace(), "Main,1\n.ui.Pay,9\ncom.example.shop/a.Main,9\nb.c/ads.Ad,2");
    assert_eq!(json["hotspots"]["unreached"], json!(["a.Main", "c.ui.Pay"]));
    assert_eq!(json["hotspots"]["unmatched"], json!({"Main": 1, "b.c/ads.Ad": 2}));
    let (_, json) = report(trace(), "com.example.release/a.Main,9");
    assert_eq!(json["hotspots"]["unreached"], json!(["a.Main"]));
}

#[test]
fn the_kept_file_has_a_version_and_a_damaged_one_is_a_warning() {
    let (results, _) = report(walk(Trace::new("a")), ".Aisle1Activity,5");
    let kept: Value = serde_json::from_str(&results.text("hotspots.json")).unwrap();
    assert_eq!(kept, json!({"format": 1, "visits": {".Aisle1Activity": 5}}));
    for (content, cause) in [
        ("{", "EOF"),
        (r#"{"format": 2}"#, "format 2"),
        (r#"{"format": 1, "visits": {"a": 18446744073709551615}}"#, "over the limit"),
    ] {
        results.put("hotspots.json", content);
        let warnings = results.write().warnings;
        assert!(warnings[0].starts_with("hotspots.json") && warnings[0].contains(cause));
        assert!(results.json()["hotspots"].is_null());
    }
}
