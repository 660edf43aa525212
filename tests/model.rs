//! Strategy `mubot` on the built-in model. Nothing here depends on how well that was trained.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use tapswarm_core::ActionKind;
use tapswarm_core::trace::Advice;
use tapswarm_testkit::project_root;

use crate::support::{Desk, SHOP, count, files};

const RUN: &str = "run --sim keypad.json --strategy mubot --screenshots 0";

/// Its app is one screen of small keys that do nothing.
fn desk() -> Desk {
    let key = |index: i32| {
        let (left, top) = (index % 6 * 180, index / 6 * 192);
        let bounds = format!("[{left},{top}][{},{}]", left + 180, top + 192);
        format!(
            r#"<node class="android.widget.Button" package="{SHOP}" clickable="true" enabled="true" bounds="{bounds}"/>"#
        )
    };
    let keys: String = (0..60).map(key).collect();
    let xml = format!(
        r#"<hierarchy><node package="{SHOP}" bounds="[0,0][1080,1920]">{keys}</node></hierarchy>"#
    );
    let activity = format!("{SHOP}.Keypad");
    let app = json!({
        "format": 1, "package": SHOP, "width": 1080, "height": 1920, "launch": ["keys"],
        "activities": [activity],
        "screens": [{"id": "keys", "activity": activity, "xml": [xml], "edges": []}],
    });
    let desk = Desk::new();
    desk.write("keypad.json", app.to_string());
    desk
}

#[test]
fn a_campaign_repeats_with_its_seed_and_counts_its_decisions() {
    let desk = desk();
    for (out, seed) in [("a", 1), ("b", 1), ("c", 2)] {
        let finished = desk.run(&format!("{RUN} --phones 2 --steps 40 --seed {seed} --out {out}"));
        finished.expect(0, &[]);
        assert!(!finished.output.contains("warning"), "{}", finished.output);
    }
    assert!(files(&desk.path("a")) == files(&desk.path("b")));
    let actions = |out| Vec::from_iter(desk.traces(out)[0].steps().map(|it| it.action.clone()));
    assert_ne!(actions("a"), actions("c"));

    let traces = desk.traces("a");
    let steps = traces.iter().flat_map(|trace| trace.steps());
    let drawn: Vec<_> = steps.filter(|step| step.reason == "drawn from the model").collect();
    assert!(drawn.len() > 30 && drawn.iter().all(|step| step.advice == Some(Advice::Given)));
    let model = &desk.report("a")["model"];
    assert_eq!(
        (&model["name"], count(&model["decisions"]), count(&model["without_model"])),
        (&json!("default"), drawn.len() as u64, 0)
    );

    let name = format!("{}:mubot", model["versions"][0].as_str().unwrap());
    desk.run(&format!("{RUN} --steps 20 --seed 1 --model {name} --out named")).expect(0, &[]);
    assert_eq!(desk.report("named")["model"]["name"], name);
    desk.run("run --sim keypad.json --steps 20 --strategy monkey --out blind").expect(0, &[]);
    assert_eq!(desk.report("blind")["model"], Value::Null);
}

#[test]
fn the_likeliest_action_loops_where_sampling_does_not() {
    let desk = desk();
    // The share of the model's taps that go to its three favourite keys.
    let repetition = |flags: &str, out: &str| {
        desk.run(&format!("{RUN} --model mubot --steps 200 --seed 1 {flags} --out {out}"))
            .expect(0, &[]);
        let mut taps = BTreeMap::<_, u32>::new();
        for step in desk.traces(out)[0].steps().filter(|step| step.advice.is_some()) {
            assert_eq!(step.action.kind(), ActionKind::Tap);
            *taps.entry(step.action.landing().map(|at| (at.x, at.y))).or_default() += 1;
        }
        let mut counts = Vec::from_iter(taps.into_values().map(f64::from));
        counts.sort_by(|a, b| b.total_cmp(a));
        counts.iter().take(3).sum::<f64>() / counts.iter().sum::<f64>()
    };
    let (looping, sampling) = (repetition("--likeliest", "loop"), repetition("", "sample"));
    assert!(looping > 0.6 && looping > 1.5 * sampling, "{looping} against {sampling}");
}

#[test]
fn a_bad_bundle_or_model_name_is_refused_at_the_start() {
    let desk = desk();
    let mut bundle = fs::read(project_root().join("models/starter.zip")).unwrap();
    desk.write("whole.zip", &bundle);
    let middle = bundle.len() / 2;
    desk.write("cut.zip", &bundle[..middle]);
    bundle[middle] ^= 0x10;
    desk.write("flipped.zip", &bundle);
    for (flags, words) in [
        ("--bundle cut.zip", ["cut.zip", "damaged"]),
        ("--bundle flipped.zip", ["flipped.zip", "damaged"]),
        ("--bundle missing.zip", ["missing.zip", "check the path"]),
        ("--model nosuch", ["no model has the version nosuch", "choose among"]),
        ("--model a/b", ["--model", "a/b"]),
    ] {
        desk.run(&format!("{RUN} --steps 20 {flags} --out out")).expect(2, &words);
    }
    assert!(!desk.path("out").exists());
    desk.run(&format!("{RUN} --steps 20 --bundle whole.zip --out out")).expect(0, &[]);
}
