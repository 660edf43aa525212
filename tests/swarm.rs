//! `swarm` on small apps, each made of one obstacle.

use serde_json::{Value, json};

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
