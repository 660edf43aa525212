//! From a crash in a campaign to `tapswarm replay`.

use std::fs;

use serde_json::{Value, json};
use tapswarm_core::trace::Record;
use tapswarm_testkit::Process;

use crate::models::{CLICKABLE, app, edge, leaf, node, row, screen};
use crate::over_adb::Lab;
use crate::support::{Desk, Finished, Trace, count, files};

/// A screen of buttons, from row `first` down: each one's name, and its edge without the bounds.
fn buttons(id: &str, first: i32, all: &[(&str, Value)]) -> Value {
    let (mut look, mut edges) = (String::new(), Vec::new());
    for (number, (name, effect)) in (first..).zip(all) {
        let attributes = format!(r#"resource-id="{name}" text="{name}" {CLICKABLE}"#);
        look += &node("Button", &attributes, row(number), "");
        let mut tap = edge("tap", row(number), id);
        effect.as_object().into_iter().flatten().for_each(|(key, it)| tap[key] = it.clone());
        edges.push(tap);
    }
    screen(id, id, &[look], edges)
}

/// Its one crash is three taps from the launch. `pay` is the last tap's edge.
fn store(first: i32, pay: Value) -> Value {
    let idle = |name| (name, json!({}));
    app(&[
        buttons(
            "home",
            first,
            &[("help", json!({"to": ["help"]})), ("shelf", json!({"to": ["shelf"]}))],
        ),
        buttons(
            "shelf",
            first,
            &[("coupon", json!({"sets": ["coupon"]})), ("cart", json!({"to": ["cart"]}))],
        ),
        buttons("cart", first, &[idle("wrap"), ("pay", pay)]),
        leaf("help"),
    ])
}

fn fatal() -> Value {
    json!({"to": ["@crash:pay"]})
}

/// Returns the one crash's entry in the report, and its steps in words.
fn find(desk: &Desk, app: &Value, flags: &str) -> (Value, Vec<String>) {
    desk.write("app.json", app.to_string());
    desk.run(&format!("run --sim app.json --seed 1 --without model --out out {flags}"))
        .expect(1, &[]);
    let report = desk.report("out");
    let [crash] = &report["crashes"].as_array().expect("a list")[..] else { panic!("{report}") };
    let file = desk.path("out").join(crash["replay_file"].as_str().expect("a replay file"));
    fs::copy(&file, desk.path("replay.json")).expect("it exists");
    let replay: Value = serde_json::from_slice(&fs::read(file).expect("it exists")).expect("JSON");
    let steps = replay["steps"].as_array().expect("a list").iter();
    (
        crash.clone(),
        steps.filter_map(|it| Some(it["selector"]["id"].as_str()?.to_owned())).collect(),
    )
}

#[test]
fn a_crash_is_cut_down_counted_and_written_out_without_taking_steps_from_exploring() {
    let desk = Desk::new();
    let (crash, steps) = find(&desk, &store(0, fatal()), "--steps 100");
    assert_eq!(steps, ["shelf", "cart", "pay"]);
    let keys =
        ["reproduced", "replay_steps", "replay_verdict", "replay_reproductions", "replay_attempts"];
    assert_eq!(json!(keys.map(|key| &crash[key])), json!([true, 3, "always", 5, 5]));
    let folder = files(&desk.path("out").join(crash["folder"].as_str().unwrap()));
    for name in ["maestro.yaml", "replay.txt", "replay-03.png"] {
        assert!(folder.contains_key(std::path::Path::new(name)), "no {name}");
    }
    let spent = desk.report("out")["steps"].clone();
    let (untried, _) = find(&desk, &store(0, fatal()), "--steps 100 --triage 0");
    assert_eq!(
        (&untried["reproduced"], &untried["occurrences"]),
        (&Value::Null, &crash["occurrences"])
    );
    assert_eq!(desk.report("out")["steps"], spent);
}

#[test]
fn the_tap_that_arms_a_crash_is_kept_and_a_flaky_crash_is_called_so() {
    let desk = Desk::new();
    let armed = store(0, json!({"to": ["@crash:pay"], "needs": ["coupon"]}));
    assert_eq!(find(&desk, &armed, "--steps 300").1, ["shelf", "coupon", "cart", "pay"]);
    let flaky = store(0, json!({"to": ["@crash:pay", "cart", "cart"]}));
    let (crash, steps) = find(&desk, &flaky, "--steps 300");
    assert_eq!((crash["replay_verdict"].as_str(), steps.len()), (Some("flaky"), 3));
    for seed in 1..=5 {
        desk.run(&format!("replay replay.json --sim app.json --seed {seed}")).expect(1, &[]);
    }
}

#[test]
fn a_crash_has_a_replay_though_the_trace_of_its_first_finder_is_lost() {
    let desk = Desk::new();
    find(&desk, &store(0, fatal()), "--phones 2 --steps 200 --triage 0 --strategy fastbot");
    let has_evidence = |it: &Record| matches!(it, Record::Crash(crash) if !crash.log.is_empty());
    let is_replay = |it: &Record| matches!(it, Record::Triage(_));
    let kept = |it: &Trace| (it.records.iter().any(has_evidence), it.records.iter().any(is_replay));
    assert_eq!(Vec::from_iter(desk.traces("out").iter().map(kept)), [(true, true); 2]);
}

#[test]
fn triage_stays_within_the_duration() {
    let desk = Desk::new();
    let (crash, _) = find(&desk, &store(0, fatal()), "--duration 10m --strategy monkey");
    assert_eq!(crash["replay_verdict"], "always");
    assert!(count(&desk.report("out")["duration_ms"]) <= 600_000);
}

#[test]
fn the_exit_status_tells_whether_the_crash_is_still_there() {
    let desk = Desk::new();
    find(&desk, &store(0, fatal()), "--steps 100");
    let gutted = app(&[buttons("home", 0, &[("shelf", json!({"to": ["shelf"]}))]), leaf("shelf")]);
    for (build, status, words) in [
        (store(6, fatal()), 1, "still there"),
        (store(0, json!({})), 0, "gone"),
        (store(0, json!({"to": ["@crash:other"]})), 3, "a different crash"),
        (gutted, 3, "no widget for step 2"),
    ] {
        desk.write("next.json", build.to_string());
        desk.run("replay replay.json --sim next.json").expect(status, &[words]);
    }
    desk.write("newer.json", r#"{"format": 3}"#);
    desk.run("replay newer.json --sim app.json").expect(2, &["upgrade"]);
    desk.run("replay app.json --sim app.json").expect(2, &["app.json is not a replay file"]);
}

#[test]
fn a_replay_works_through_adb_on_a_larger_screen_with_each_driver() {
    let desk = Desk::new();
    find(&desk, &store(0, fatal()), "--steps 100");
    let tablet = store(4, fatal()).to_string().replace("1080", "1600").replace("1920", "2560");
    desk.write("tablet.json", tablet);
    let lab = Lab::new(&desk, 1, "tablet.json");
    for driver in ["agent", "shell"] {
        let mut command =
            desk.command(&format!("replay replay.json --throttle 0s --driver {driver}"));
        Finished::of(Process::spawn(lab.adb.configure(&mut command))).expect(1, &["still there"]);
    }
}
