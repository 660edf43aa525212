use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tapswarm_core::{Action, ActionKind, Flags, Point, Rect, seeded};
use tempfile::{TempDir, tempdir};

use crate::augment::vary;
use crate::{Exporter, Ranks, ReadError, Trace, read_screens, read_trace, trace_files};

const DUMP: &str = r#"<hierarchy>
<node package="org.pantry" bounds="[0,0][1000,2000]">
  <node clickable="true" bounds="[0,200][1000,600]"><node clickable="true" bounds="[0,200][1000,600]"/>
    <node text="Add" clickable="true" bounds="[800,300][1000,500]"/></node>
  <node text="Jam" bounds="[0,700][1000,900]"/></node>
<node package="com.android.systemui" clickable="true" bounds="[0,0][1000,80]"/>
<node package="com.android.systemui" clickable="true" bounds="[0,0][1000,1900]"/>
<node package="com.android.inputmethod.latin" resource-id="android:id/inputArea" clickable="true" bounds="[0,1400][1000,2000]"/>
</hierarchy>"#;
const CAMPAIGN: &str = include_str!("../../../core/src/tests/format-1.jsonl");

fn folder(files: &[(&str, String)]) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

fn only_trace(files: &[(&str, String)]) -> Result<Trace, ReadError> {
    let folder = folder(files);
    let [file] = &trace_files(folder.path())?[..] else { panic!("one trace is expected") };
    read_trace(file, &mut Default::default())
}

fn of_dumps(actions: &[Value]) -> Result<Trace, ReadError> {
    let steps: Vec<_> = actions.iter().map(|it| json!({"xml": DUMP, "action": it})).collect();
    let trace = json!({"format": 1, "package": "org.pantry", "steps": steps});
    only_trace(&[("a.json", trace.to_string())])
}

fn tap(x: i32, y: i32) -> Value {
    json!({"kind": "tap", "x": x, "y": y})
}

fn assert_fails(result: Result<Trace, ReadError>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn the_smallest_clickable_widget_outside_bars_and_keyboard_is_the_chosen_one() {
    let swipe = json!({"kind": "swipe", "x": 5, "y": 400, "direction": "left"});
    let trace = of_dumps(&[tap(900, 400), tap(5, 400), tap(5, 5), swipe, Value::Null]).unwrap();
    let targets = [Rect::new(0, 200, 1000, 600), Rect::new(800, 300, 1000, 500)];
    assert_eq!(trace.steps[0].targets, targets);
    let chosen: Vec<_> = trace.steps.iter().map(|it| it.chosen()).collect();
    assert_eq!(chosen, [Some(1), Some(0), None, None, None]);
    assert_eq!(trace.steps[3].action.as_ref().unwrap().kind(), ActionKind::SwipeLeft);
}

#[test]
fn a_campaign_gives_the_steps_made_on_its_screens() {
    let trace = only_trace(&[("0.jsonl", CAMPAIGN.into())]).unwrap();
    assert_eq!((trace.package.as_str(), trace.steps.len()), ("org.pantry.app", 1));
    assert_eq!(trace.steps[0].targets, [Rect::new(10, 200, 300, 400)]);
    assert_eq!(trace.steps[0].action.as_ref().unwrap().landing(), Some(Point::new(155, 300)));
}

#[test]
fn rico_screens_are_read_in_the_order_of_their_numbers() {
    let field = json!({
        "class": "org.pantry.NameField", "bounds": [0, 0, 720, 200], "clickable": true,
        "ancestors": ["android.support.v7.widget.AppCompatEditText", "android.widget.EditText"],
        "text": "Tom's <jam>", "content-desc": ["Name"], "visible-to-user": true,
    });
    let hidden = json!({"bounds": [0, 0, 9, 9], "clickable": true, "visible-to-user": false});
    let root = json!({
        "bounds": [0, 0, 1440, 2392], "content-desc": [null], "children": [field, null, hidden],
    });
    let screen = json!({"activity": {"root": root}}).to_string();
    let gestures =
        json!({"100": [[0.5, 0.8], [0.5, 0.2]], "99": [[0.25, 0.05]], "101": [], "": []});
    let trace = only_trace(&[
        ("org.pantry/trace_0/gestures.json", gestures.to_string()),
        ("org.pantry/trace_0/view_hierarchies/99.json", screen.clone()),
        ("org.pantry/trace_0/view_hierarchies/100.json", screen),
        ("org.pantry/trace_0/view_hierarchies/101.json", "null".into()),
    ])
    .unwrap();
    let [first, second] = &trace.steps[..] else { panic!("{trace:?}") };
    assert_eq!(trace.package, "org.pantry");
    assert_eq!(first.action, Some(Action::Tap { at: Point::new(360, 128) }));
    assert_eq!(second.action.as_ref().unwrap().kind(), ActionKind::SwipeUp);
    let [widget] = &first.layout.widgets[..] else { panic!("{first:?}") };
    assert_eq!((widget.text.as_str(), widget.description.as_str()), ("Tom's <jam>", "Name"));
    assert_eq!(widget.flags, Flags::CLICKABLE | Flags::EDITABLE);
}

#[test]
fn a_bad_trace_is_reported_by_file_and_step() {
    assert_fails(of_dumps(&[tap(1, 1), json!({"kind": "tap"})]), "a.json, step 1: missing field");
    let cut = json!({"format": 1, "package": "a.b", "steps": [{"xml": &DUMP[..90]}]});
    assert_fails(only_trace(&[("a.json", cut.to_string())]), "a.json, step 0: ");
    let lost = CAMPAIGN.replace(r#""from":"00000000000000a1""#, r#""from":"00000000000000b2""#);
    assert_fails(only_trace(&[("0.jsonl", lost)]), "0.jsonl, step 1: the trace has no screen");
    assert_fails(only_trace(&[("a/t/gestures.json", r#"{"7": []}"#.into())]), "json, step 0: ");
    assert_fails(only_trace(&[("a.json", "[".into())]), "a.json: is not a trace");
    assert_fails(only_trace(&[("notes.txt", String::new())]), "holds no traces");
}

#[test]
fn a_large_app_model_gives_only_some_of_its_screens() {
    let model = json!({"screens": vec![json!({"xml": [DUMP]}); 300]});
    let found = read_screens(&folder(&[("a.json", model.to_string())]).path().join("a.json"));
    let packages: Vec<_> = found.unwrap().into_iter().map(|it| it.package).collect();
    assert_eq!(packages, ["org.pantry"; 100]);
}

#[test]
fn a_variant_moves_the_screen_and_keeps_what_was_done() {
    let swipe = json!({"kind": "swipe", "x": 500, "y": 400, "direction": "down"});
    let trace = of_dumps(&[tap(900, 400), swipe]).unwrap();
    let deeds = |it: &Trace| -> Vec<_> {
        it.steps.iter().map(|step| (step.chosen(), step.gesture().kind)).collect()
    };
    for seed in 0..50 {
        let varied = vary(&trace, &mut seeded(seed));
        assert_ne!(varied.steps[0].targets, trace.steps[0].targets);
        assert_eq!(deeds(&varied), deeds(&trace));
    }
}

#[test]
fn an_export_draws_each_layout_once() {
    let out = tempdir().unwrap();
    let mut exporter = Exporter::create(out.path(), 0, 0).unwrap();
    exporter.add(&of_dumps(&[tap(900, 400), tap(5, 5)]).unwrap()).unwrap();
    exporter.finish().unwrap();
    let read = |name: &str| fs::read(Path::join(out.path(), name)).unwrap();
    let steps = read("steps.i32");
    let steps: Vec<_> = steps.as_chunks().0.iter().map(|&it| i32::from_le_bytes(it)).collect();
    assert_eq!(steps, [[0, 0, 0, 0, 0, 1, 0, 2, 1], [0, 0, 0, 0, 1, 1, 2, 2, -1]].concat());
    assert_eq!(read("maps.f32").len(), 2 * 80 * 144 * 4);
}

#[test]
fn ties_share_the_credit() {
    let mut ranks = Ranks::default();
    ranks.add(&[9.0, 1.0, 1.0, 1.0, 1.0], 2, 1);
    assert_eq!(ranks, Ranks { top1: 0.0, top3: 0.5, top10: 1.0 });
    ranks.add(&[3.0, 3.0], 0, 2);
    assert_eq!(ranks, Ranks { top1: 0.25, top3: 0.75, top10: 1.0 });
}

#[test]
fn a_session_that_fell_short_counts_once_its_tester_has_passed_in_another() {
    let short = CAMPAIGN.replace(r#""accepted":true"#, r#""accepted":false"#);
    let stranger = CAMPAIGN.replace("0123456789ab", "ba9876543210");
    for (other, counts) in [(stranger, false), (CAMPAIGN.to_owned(), true)] {
        let folder = folder(&[("0.jsonl", short.clone()), ("1.jsonl", other)]);
        let trace = read_trace(&folder.path().join("0.jsonl"), &mut Default::default()).unwrap();
        assert_eq!(!trace.steps.is_empty(), counts);
    }
}
