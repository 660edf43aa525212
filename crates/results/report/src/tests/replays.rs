//! What triage records become.

use serde_json::{Value, json};
use tapswarm_core::trace::{Picture, Record, TriageRecord};
use tapswarm_core::{
    Action, ActionKind, RelativePoint, Replay, ReplayStep, ScreenId, Signature, WidgetLocator,
};

use super::fixture::{HOSTILE, Results, Trace};
use crate::ReplaySummary;

const FOLDER: &str = "crashes/java-0000000000000007";

fn step(kind: ActionKind) -> ReplayStep {
    ReplayStep {
        kind,
        selector: None,
        at: Some(RelativePoint(5000, 5000)),
        to: None,
        text: None,
        key: None,
        activity: "com.example.shop.Cart".to_owned(),
        words: kind.to_string(),
        screen: None,
    }
}

fn on(kind: ActionKind, id: &str, text: &str) -> ReplayStep {
    let selector = WidgetLocator {
        id: id.to_owned(),
        text: text.to_owned(),
        index: 1,
        ..WidgetLocator::default()
    };
    ReplayStep { selector: Some(selector), words: format!("{kind} {text}"), ..step(kind) }
}

fn taps(count: usize) -> Vec<ReplayStep> {
    vec![on(ActionKind::Tap, "", "Buy"); count]
}

fn triage(steps: Vec<ReplayStep>, reproduced: u32, attempts: u32) -> TriageRecord {
    TriageRecord {
        at_ms: 9000,
        signature: Signature(7),
        steps,
        screens: Vec::new(),
        pictures: Vec::new(),
        original_steps: 40,
        attempts,
        reproduced,
        is_complete: attempts >= 5,
    }
}

fn phone(serial: &str, records: impl IntoIterator<Item = TriageRecord>) -> Trace {
    let trace = Trace::new(serial).launch(0).tap(1).crash(7, &[]);
    records.into_iter().map(Record::Triage).fold(trace, Trace::record).finish()
}

fn written(traces: impl IntoIterator<Item = Trace>) -> Results {
    let results = Results::of(traces);
    results.put_picture("p.png", 4, 8);
    assert_eq!(results.write().warnings, [""; 0]);
    results
}

#[test]
fn each_tally_has_its_verdict() {
    for (reproduced, attempts, expected) in [
        (5, 5, json!([true, 3, "always"])),
        (2, 5, json!([true, 3, "flaky"])),
        (0, 5, json!([false, null, "never"])),
        (0, 0, json!([null, null, "untried"])),
        (9, 5, json!([true, 3, "always"])),
    ] {
        let results = written([phone("a", [triage(taps(3), reproduced, attempts)])]);
        let crash = &results.json()["crashes"][0];
        let seen = json!([crash["reproduced"], crash["replay_steps"], crash["replay_verdict"]]);
        assert_eq!(seen, expected);
        assert!(results.path(crash["replay_file"].as_str().unwrap()).is_file());
    }
}

#[test]
fn an_untried_replay_is_the_first_that_was_found() {
    let found = |count, at_ms| TriageRecord { at_ms, ..triage(taps(count), 0, 0) };
    let traces = [("a", found(0, 7000)), ("b", found(3, 6000)), ("c", found(1, 8000))];
    let results = written(traces.map(|(serial, record)| phone(serial, [record])));
    let file = results.text(&format!("{FOLDER}/replay.json"));
    assert_eq!(serde_json::from_str::<Replay>(&file).unwrap().steps, taps(3));
}

#[test]
fn the_best_steps_are_shown_and_their_attempts_add_up_by_phone() {
    // This phone replays a crash that only later traces hold.
    let helper = Trace::new("a").launch(0).record(Record::Triage(triage(taps(3), 1, 2))).finish();
    let others = [triage(taps(1), 0, 0), triage(taps(2), 0, 5), triage(taps(9), 1, 1)];
    let best = [triage(taps(3), 4, 5), triage(taps(3), 1, 1)];
    let results = written([helper, phone("b", others), phone("c", best)]);

    let replay = ReplaySummary { steps: 3, attempts: 8, reproductions: 6 };
    assert_eq!(results.write().crashes[0].replay, Some(replay));
    let device = |name, reproductions, attempts| json!({"name": name, "model": "Pixel 8", "api_level": 34, "attempts": attempts, "reproductions": reproductions});
    let devices = json!([device("a", 1, 2), device("c", 5, 6)]);
    assert_eq!(results.json()["crashes"][0]["replay_devices"], devices);
    let standing = "Flaky: reproduces 6 of 8 on a (Pixel 8, API 34: 1 of 2), c (Pixel 8";
    let command = format!("tapswarm replay {FOLDER}/replay.json");
    for file in ["report.html", "junit.xml", &format!("{FOLDER}/replay.txt")] {
        let text = results.text(file);
        // The page's command holds the steps, so that it works wherever it is pasted.
        let command = if file.ends_with(".html") { "tapswarm replay --inline " } else { &command };
        for words in [standing, "3 steps, cut down from 40", "tap Buy", command] {
            assert!(text.contains(words), "{file} lacks {words}");
        }
    }
    let file = results.text(&format!("{FOLDER}/replay.json"));
    assert_eq!(serde_json::from_str::<Replay>(&file).unwrap().steps, taps(3));
    let file: Value = serde_json::from_str(&file).unwrap();
    assert_eq!(json!([file["format"], file["reproductions"], file["attempts"]]), json!([1, 6, 8]));
}

#[test]
fn a_replay_has_its_own_pictures_with_the_touch_on_its_widget() {
    let picture = |step| Picture { step, file: "p.png".to_owned() };
    let record = TriageRecord {
        screens: vec![Some(ScreenId(0)), None],
        pictures: vec![picture(1), picture(70)],
        ..triage(taps(2), 5, 5)
    };
    let results = written([phone("a", [record])]);
    let names = [
        "issue.md",
        "maestro.yaml",
        "replay-02.png",
        "replay.json",
        "replay.txt",
        "stack.txt",
        "steps.txt",
    ];
    assert_eq!(results.names(FOLDER), names);
    let frames = json!([
        {"action": super::fixture::tap(), "wireframe": 0, "picture": null},
        {"action": None::<Action>, "wireframe": null, "picture": 0},
    ]);
    assert_eq!(results.page_data()["crashes"][0]["replay"]["frames"], frames);
}

#[test]
fn every_kind_of_step_has_its_maestro_command() {
    let steps = vec![
        on(ActionKind::Tap, "a.b:id/row", "Pay $5 (now)"),
        on(ActionKind::LongTap, "a.b:id/row", ""),
        step(ActionKind::Tap),
        on(ActionKind::Tap, "", ""),
        ReplayStep { to: Some(RelativePoint(5000, -400)), ..step(ActionKind::SwipeUp) },
        on(ActionKind::SwipeLeft, "pager", ""),
        ReplayStep { text: Some(r"a${1+1}\${x}".to_owned()), ..on(ActionKind::Text, "name", "") },
        step(ActionKind::Back),
        ReplayStep { key: Some(66), ..step(ActionKind::Key) },
        ReplayStep { key: Some(82), ..step(ActionKind::Key) },
        step(ActionKind::Launch),
    ];
    let screens = vec![None, None, None, Some(ScreenId(0))];
    let results = written([phone("a", [TriageRecord { screens, ..triage(steps, 5, 5) }])]);
    insta::assert_snapshot!(results.text(&format!("{FOLDER}/maestro.yaml")));
}

#[test]
fn hostile_text_stays_text() {
    let text = format!("{HOSTILE}\n- runScript: x\u{85}- stopApp\r${{output.x}}");
    let typed = ReplayStep {
        text: Some(text.clone()),
        activity: text.clone(),
        ..on(ActionKind::Text, &text, &text)
    };
    let trace = Trace::new("a").hostile().launch(0).crash(7, &[]);
    let results = written([trace.record(Record::Triage(triage(vec![typed], 5, 5))).finish()]);

    let page = results.text("report.html");
    assert!(!page.contains("<img") && page.matches("</script>").count() == 2);
    let flow = results.text(&format!("{FOLDER}/maestro.yaml"));
    assert!(!flow.contains(['\r', '\0', '\u{1b}', '\u{85}', '\u{2028}', '\u{fffe}']));
    let commands: Vec<_> = flow.lines().filter(|line| !line.starts_with('#')).skip(3).collect();
    let names: Vec<_> = commands.iter().map(|line| line.split(':').next().unwrap()).collect();
    let typing = "- inputText";
    assert_eq!(names, ["- launchApp", "- tapOn", "    text", "- eraseText", typing, typing]);
    assert!(commands.iter().all(|line| !line.contains("${")));
    // These scalars use only the escapes that YAML shares with JSON.
    let scalars = commands.iter().filter_map(|line| line.strip_prefix("- inputText: "));
    let typed: String = scalars.map(|it| serde_json::from_str::<String>(it).unwrap()).collect();
    assert_eq!(typed, text);
}
