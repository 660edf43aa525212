//! `swarm` on small apps, each made of one obstacle.

use serde_json::{Value, json};
use tapswarm_core::ActionKind;

use crate::models::{CLICKABLE, FULL, app, edge, leaf, list, node, row, screen};
use crate::support::Desk;

fn explore(desk: &Desk, screens: &[Value], flags: &str) -> Value {
    desk.write("app.json", app(screens).to_string());
    desk.run(&format!("run --sim app.json --seed 1 --without model --out out {flags}"))
        .expect(0, &[]);
    desk.report("out")
}

fn seen(screens: &[Value], flags: &str) -> usize {
    explore(&Desk::new(), screens, flags)["simulator"]["screens_seen"].as_u64().expect("a count")
        as usize
}

#[test]
fn menus_that_differ_only_by_text_are_told_apart() {
    let menu = |id: &str, to: [&str; 2]| {
        let edges = (0..).zip(to).map(|(number, to)| edge("tap", row(number), to)).collect();
        screen(id, "Menu", &[list(CLICKABLE, &to)], edges)
    };
    let mut app =
        vec![menu("top", ["sound", "light"]), menu("sound", ["a", "b"]), menu("light", ["c", "d"])];
    app.extend(["a", "b", "c", "d"].map(leaf));
    let report = explore(&Desk::new(), &app, "--steps 40");
    assert_eq!(report["simulator"]["screens_seen"], 7);
    assert_eq!(report["states"], 7);
}

#[test]
fn a_feed_is_one_state_and_its_rows_are_not_all_tried() {
    let words = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew", "bay", "box"];
    let looks: Vec<_> = (0..10)
        .map(|first| list(CLICKABLE, &[&words[first..], &words[..first]].concat()))
        .collect();
    let mut app = vec![screen(
        "feed",
        "Feed",
        &looks,
        vec![edge("tap", FULL, "story"), edge("swipe_up", FULL, "older")],
    )];
    app.extend(["story", "older"].map(leaf));
    let report = explore(&Desk::new(), &app, "--steps 22");
    assert_eq!((&report["simulator"]["screens_seen"], &report["states"]), (&json!(3), &json!(3)));
}

#[test]
fn a_form_is_filled_before_it_is_sent() {
    let field =
        |id: &str, number| node("EditText", &format!(r#"resource-id="{id}""#), row(number), "");
    let look =
        [field("email", 0), field("phone", 1), node("Button", CLICKABLE, row(2), "")].concat();
    let typing =
        |number, flag| json!({"on": "text", "bounds": row(number), "to": ["form"], "sets": [flag]});
    let send = json!({"on": "tap", "bounds": row(2), "to": ["in"], "needs": ["email", "phone"]});
    let app = [
        screen("form", "Form", &[look], vec![typing(0, "email"), typing(1, "phone"), send]),
        leaf("in"),
    ];
    assert_eq!((seen(&app, "--steps 8"), seen(&app, "--steps 8 --without forms")), (2, 1));
}

#[test]
fn unmarked_rows_and_views_without_a_tree_are_tried() {
    let app = [
        screen("list", "List", &[list("", &["one", "two"])], vec![edge("tap", row(1), "web")]),
        screen(
            "web",
            "Web",
            &[node("WebView", "", FULL, "")],
            vec![edge("tap", [540, 960, 1080, 1400], "end")],
        ),
        leaf("end"),
    ];
    assert_eq!(seen(&app, "--steps 70"), 3);
}

#[test]
fn an_action_with_several_outcomes_is_repeated() {
    let ends = ["a", "b", "c", "d"];
    let dice = json!({"on": "tap", "bounds": row(0), "to": ends});
    let mut app =
        vec![screen("dice", "Dice", &[node("Button", CLICKABLE, row(0), "")], vec![dice])];
    app.extend(ends.map(leaf));
    assert_eq!(seen(&app, "--steps 120"), 5);
}

#[test]
fn what_is_new_in_a_build_comes_first() {
    let build = |buttons: i32| {
        let button = |number| {
            node("Button", &format!(r#"resource-id="b{number}" {CLICKABLE}"#), row(number), "")
        };
        let look: String = (0..buttons).map(button).collect();
        [screen("home", "Home", &[look], vec![edge("tap", row(10), "fresh")]), leaf("fresh")]
    };
    let desk = Desk::new();
    explore(&desk, &build(10), "--steps 40 --knowledge known.json");
    let warm = explore(&desk, &build(11), "--steps 6 --knowledge known.json");
    assert_eq!((&warm["simulator"]["screens_seen"], seen(&build(11), "--steps 6")), (&json!(2), 1));
}

#[test]
fn the_default_strategy_reaches_far_more_than_fastbot() {
    let desk = Desk::new();
    let [swarm, fastbot] = ["", "--strategy fastbot"].map(|flags| {
        desk.run(&format!("run --sim synthetic.json.xz --phones 3 --steps 300 --seed 1 {flags}"))
            .expect_explored();
        desk.report("tapswarm-out")["simulator"]["screens_seen"].as_u64().unwrap()
    });
    assert!(2 * swarm > 3 * fastbot, "{swarm} against {fastbot}");
}

/// The crashes that `swarm` triggers with all its parts, and without `part`.
fn crashes_with_and_without(screens: &[Value], part: &str) -> [u64; 2] {
    let desk = Desk::new();
    desk.write("app.json", app(screens).to_string());
    [String::new(), format!("--without {part}")].map(|flag| {
        desk.run(&format!(
            "run --sim app.json --seed 1 --steps 200 --without model --out out {flag}"
        ));
        let crashes = desk.report("out")["crashes"].take();
        let crashes = crashes.as_array().expect("a list");
        assert!(crashes.iter().all(|crash| crash["replay_verdict"] == "always"), "{crashes:?}");
        crashes.len() as u64
    })
}

#[test]
fn each_screen_is_rotated_and_sent_to_the_background_and_killed() {
    let home =
        vec![edge("tap", row(0), "page"), json!({"on": "background", "to": ["@crash:away"]})];
    let page = vec![
        json!({"on": "rotate", "to": ["@crash:turn"]}),
        json!({"on": "process_death", "to": ["@crash:kill"]}),
    ];
    let button = [node("Button", CLICKABLE, row(0), "")];
    let screens = [screen("home", "Home", &button, home), screen("page", "Page", &button, page)];
    assert_eq!(crashes_with_and_without(&screens, "lifecycle"), [3, 0]);
}

#[test]
fn a_number_that_is_too_large_is_typed_and_sent() {
    let field = node("EditText", &format!(r#"resource-id="amount" {CLICKABLE}"#), row(0), "");
    let save = node("Button", &format!(r#"text="Save" {CLICKABLE}"#), row(1), "");
    let (mut typing, mut saving) =
        (edge("text", row(0), "form"), edge("tap", row(1), "@crash:save"));
    (typing["text"], typing["sets"], saving["needs"]) =
        (json!("9".repeat(20)), json!(["huge"]), json!(["huge"]));
    let form = screen("form", "Form", &[field + &save], vec![typing, saving]);
    assert_eq!(crashes_with_and_without(&[form], "bad_input"), [1, 0]);
}

#[test]
fn a_way_that_needs_what_the_app_no_longer_has_is_given_up() {
    let buttons = [list(CLICKABLE, &["Tour", "Skip"])];
    let (mut skip, mut closed) = (edge("tap", row(1), "home"), edge("tap", row(0), "home"));
    (skip["sets"], closed["needs"]) = (json!(["done"]), json!(["done"]));
    let (mut leave, days) = (edge("tap", row(0), "home"), ["Next", "a", "b", "c", "d", "e", "f"]);
    leave["sets"] = json!(["done"]);
    let screens = [
        screen("home", "Home", &buttons, vec![closed, edge("tap", row(0), "tour"), skip]),
        screen("tour", "Tour", &[list(CLICKABLE, &days)], vec![leave]),
    ];
    let desk = Desk::new();
    explore(&desk, &screens, "--steps 300 --without wandering");
    let traces = desk.traces("out");
    let steps = Vec::from_iter(traces[0].steps());
    let in_a_row = steps.chunk_by(|one, next| one.action == next.action).map(<[_]>::len).max();
    assert!(in_a_row <= Some(12), "{in_a_row:?}");
}

#[test]
fn the_display_stays_upright_while_a_region_is_avoided() {
    let pay =
        |at| [node("Button", CLICKABLE, row(0), "") + &node("Button", CLICKABLE, row(at), "")];
    let turn = |to| json!({"on": "rotate", "to": [to]});
    let screens = [
        screen("home", "Home", &pay(2), vec![turn("wide"), edge("tap", row(2), "@crash:pay")]),
        screen("wide", "Home", &pay(1), vec![turn("home"), edge("tap", row(1), "@crash:pay")]),
    ];
    let desk = Desk::new();
    let rules = format!("[steering]\nfocus = ['Home']\n[[steering.avoid]]\nregion = {:?}", row(2));
    desk.write("rules.toml", rules);
    explore(&desk, &screens, "rules.toml --steps 300");
    let traces = desk.traces("out");
    assert!(traces[0].steps().all(|step| step.action.kind() != ActionKind::Rotate));
}

#[test]
fn a_script_that_runs_once_runs_again_after_the_process_was_killed() {
    let form = [node("EditText", &format!(r#"resource-id="pin" {CLICKABLE}"#), row(0), "")
        + &node("Button", &format!(r#"text="OK" {CLICKABLE}"#), row(1), "")];
    let mut typing = edge("text", row(0), "pin");
    typing["text"] = json!("4711");
    let guess = edge("text", row(0), "@crash:guessed");
    let home = vec![
        json!({"on": "process_death", "to": ["pin"]}),
        json!({"on": "back", "to": ["@close"]}),
    ];
    let screens = [
        screen("pin", "Pin", &form, vec![typing, guess, edge("tap", row(1), "home")]),
        screen("home", "Home", &[node("Button", CLICKABLE, row(0), "")], home),
    ];
    let desk = Desk::new();
    desk.write(
        "rules.toml",
        "[[steering.script]]\nname = 'unlock'\nwhen.activity = 'Pin'\ntimes = 1\n\
         steps = [{ type = '4711', into.id = 'pin' }, { tap.text = 'OK' }]",
    );
    desk.write("app.json", app(&screens).to_string());
    desk.run("run rules.toml --sim app.json --seed 1 --steps 100 --out out");
    assert_eq!(desk.report("out")["crashes"], json!([]));
    let traces = desk.traces("out");
    assert!(traces[0].steps().any(|step| step.action.kind() == ActionKind::ProcessDeath));
}
