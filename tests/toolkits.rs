//! Apps with one activity and no ids, as Compose, Flutter and React Native make them.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};
use tapswarm_core::Action;
use tapswarm_testkit::{corpus, project_root, tool};

use crate::models::{CLICKABLE, FULL, app, edge, node, row, screen};
use crate::support::{Desk, count};

const RUN: &str = "run --without model --screenshots 0 --out out";

fn text(words: &str, bounds: [i32; 4]) -> String {
    node("TextView", &format!(r#"text="{words}""#), bounds, "")
}

/// As Compose has it, with its label as a child.
pub fn button(label: &str, bounds: [i32; 4]) -> String {
    node("View", CLICKABLE, bounds, &text(label, bounds))
}

/// A button for each link, and the title last.
pub fn look(title: &str, links: &[(&str, &str)]) -> String {
    let buttons = (0..).zip(links).map(|(number, (label, _))| button(label, row(number)));
    buttons.chain([text(title, [40, 60, 700, 160])]).collect()
}

pub fn page(title: &str, links: &[(&str, &str)]) -> Value {
    let edges = (0..).zip(links).map(|(number, (_, to))| edge("tap", row(number), to));
    screen(title, "Main", &[look(title, links)], edges.collect())
}

fn explore(desk: &Desk, screens: &[Value], status: i32, flags: &str) -> Value {
    desk.write("app.json", app(screens).to_string());
    desk.run(&format!("{RUN} --sim app.json --seed 1 {flags}")).expect(status, &[]);
    desk.report("out")
}

fn names(report: &Value) -> BTreeSet<&str> {
    let screens = report["screens"].as_array().expect("a list");
    screens.iter().filter_map(|screen| screen["name"].as_str()).collect()
}

fn typed(desk: &Desk) -> BTreeSet<(String, String)> {
    let traces = desk.traces("out");
    let steps = traces.iter().flat_map(|trace| trace.steps());
    let typing = |step: &tapswarm_core::trace::Step| match &step.action {
        Action::Text { text, .. } => Some((step.target.clone()?, text.clone())),
        _ => None,
    };
    steps.filter_map(typing).collect()
}

#[test]
fn every_restyling_is_explored_as_the_original_is_and_its_crashes_replay() {
    let desk = Desk::new();
    let screens = |model: &str| {
        desk.run(&format!("{RUN} --sim {model} --steps 6000 --seed 1")).expect(1, &[]);
        let report = desk.report("out");
        let crashes = report["crashes"].as_array().expect("a list");
        assert!(crashes.iter().all(|crash| crash["reproduced"] == true), "{model}: {crashes:?}");
        count(&report["simulator"]["screens_seen"])
    };
    let original = screens("synthetic.json.xz");
    for style in ["react-native", "scaffold", "merged-lines", "web"] {
        let (mut restyle, model) = (Command::new(tool("python")), format!("{style}.json"));
        restyle.args(["-m", "bench.restyle", style]).current_dir(project_root());
        let status = restyle.args([desk.path("synthetic.json.xz"), desk.path(&model)]).status();
        assert!(status.expect("Python runs").success());
        let restyled = screens(&model);
        assert!(restyled * 10 >= original * 9, "{style}: {restyled} of {original}");
    }
}

#[test]
fn products_are_one_screen_and_hide_no_page_of_their_structure() {
    let links = [("Buy", "@crash:buy"), ("Reviews", "Reviews")];
    let titles = (b'a'..=b'z').map(|letter| format!("Kettle {}", char::from(letter)));
    let mut product = page("product", &links);
    let looks: Vec<_> = titles.map(|title| look(&title, &links)).collect();
    product["xml"] = screen("", "", &looks, vec![])["xml"].take();
    let screens = [
        page("Home", &[("Offer", "product"), ("Profile", "Profile")]),
        product,
        page("Reviews", &[("Newest", "Reviews"), ("Top", "Reviews")]),
        page("Profile", &[("Orders", "Profile"), ("Settings", "Settings")]),
        page("Settings", &[("Dark mode", "Settings"), ("Language", "Language")]),
        page("Language", &[("English", "Settings"), ("Arabic", "Settings")]),
    ];
    let report = explore(&Desk::new(), &screens, 1, "--steps 1500");
    assert_eq!(report["simulator"]["screens_seen"], 6);
    assert_eq!(report["screens"].as_array().map(Vec::len), Some(6), "{}", report["screens"]);
    assert!(names(&report).is_superset(&["Home", "Settings", "Language"].into()));
    assert!(count(&report["crashes"][0]["occurrences"]) < 20, "{}", report["crashes"]);
}

#[test]
fn a_tap_lands_beside_the_button_that_covers_a_cards_middle() {
    let (card, cover) = ([100, 600, 900, 1000], [400, 700, 600, 900]);
    let edges = vec![edge("tap", card, "@crash:card"), edge("tap", cover, "home")];
    let home = screen("home", "Main", &[button("Card", card) + &button("Add", cover)], edges);
    let report = explore(&Desk::new(), &[home], 1, "--steps 20");
    assert_eq!(report["crashes"][0]["replay_verdict"], "always");
}

#[test]
fn a_line_of_a_description_is_a_text_to_avoid() {
    let out = node(
        "Button",
        &format!(r#"content-desc="Log out&#10;of all phones" {CLICKABLE}"#),
        row(1),
        "",
    );
    let home = screen(
        "home",
        "Main",
        &[look("Home", &[("Charts", "")]) + &out],
        vec![edge("tap", row(1), "@crash:out")],
    );
    let (desk, screens) = (Desk::new(), [home]);
    explore(&desk, &screens, 1, "--steps 60");
    desk.write("avoid.toml", "[[steering.avoid]]\nwidget = { text = \"Log out\" }");
    explore(&desk, &screens, 0, "avoid.toml --steps 300");
}

#[test]
fn a_field_gets_the_text_that_the_label_inside_it_asks_for() {
    let labels = ["Full name", "Phone", "Street", "City"];
    let field =
        |(number, label)| node("EditText", CLICKABLE, row(number), &text(label, row(number)));
    let form = (0..).zip(labels).map(field).collect::<String>() + &button("Next", row(4));
    let desk = Desk::new();
    explore(&desk, &[screen("form", "Main", &[form], vec![])], 0, "--steps 20");
    let texts = ["Test User", "2025550143", "1 Example Street", "Springfield"];
    for (label, text) in labels.into_iter().zip(texts) {
        assert!(
            typed(&desk).contains(&(format!("EditText \"{label}\""), text.to_owned())),
            "{:?}",
            typed(&desk)
        );
    }
}

#[test]
fn a_campaign_names_a_screen_and_uses_the_name_as_an_activitys() {
    let screens = [
        page("Home", &[("Help", "Help"), ("Wallet", "Your cards")]),
        page("Help", &[("More", "Answers"), ("Delete", "Help")]),
        page("Answers", &[("Fine", "Help")]),
        page("Your cards", &[("Add", "Your cards"), ("Delete", "@crash:delete")]),
    ];
    let desk = Desk::new();
    desk.write(
        "named.toml",
        r#"steering.screen = [{ name = "Card list", when = { text = "Your cards" } }]
        steering.avoid = [{ widget = { text = "Delete" }, activity = "Card list" }]"#,
    );
    desk.write("visits.csv", "screen,visits\nCard list,90\nhelp,10\n");
    let report = explore(&desk, &screens, 0, "named.toml --steps 200 --hotspots visits.csv");
    assert_eq!(names(&report), ["Answers", "Card list", "Help", "Home"].into());
    let hottest = &report["hotspots"]["activities"][0];
    assert_eq!((&hottest["activity"], &hottest["reached"]), (&json!("Card list"), &json!(true)));
    assert_eq!(report["hotspots"]["unmatched"], json!({}));

    std::fs::rename(desk.path("out"), desk.path("before")).expect("the folder is writable");
    let fewer = [&screens[..1], &[page("Help", &[("More", "Help")])], &screens[3..]].concat();
    let report = explore(&desk, &fewer, 0, "named.toml --steps 200 --baseline before");
    assert_eq!(report["baseline"]["screens_lost"], json!(["Answers"]));
    desk.run("compare before out").expect(0, &["screens: 4 → 3\n  - Answers"]);
    desk.write("typo.toml", r#"steering.allowed_activities = ["Card lists"]"#);
    desk.run("run typo.toml --sim app.json").expect(2, &["Card lists", "steering.screen"]);
}

#[test]
fn a_spinner_is_no_state_and_a_replay_waits_for_it() {
    let wheel = node("ProgressBar", "", [480, 900, 600, 1020], "");
    let spinner = screen("spin", "Main", &[wheel], vec![edge("tap", FULL, "Book")]);
    let screens =
        [page("Home", &[("Open", "spin")]), spinner, page("Book", &[("Read", "@crash:read")])];
    let report = explore(&Desk::new(), &screens, 1, "--steps 60");
    assert_eq!((names(&report), &report["states"]), (["Book", "Home"].into(), &json!(2)));
    assert_eq!(report["crashes"][0]["replay_verdict"], "always");
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn the_corpus_cases_are_right() {
    let (desk, cases) = (Desk::new(), corpus().join("cases").display().to_string());
    for seed in 1..=5 {
        let shop = format!("{cases}/shop/campaign.toml --sim {cases}/shop/changing-titles.json.xz");
        desk.run(&format!("{RUN} {shop} --phones 4 --steps 4500 --seed {seed}")).expect(1, &[]);
        let report = desk.report("out");
        assert_eq!(report["simulator"]["screens_seen"], 18, "seed {seed}");
        let deaths = report["crashes"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|crash| crash["kind"] != "invariant");
        assert!(deaths.map(|crash| count(&crash["occurrences"])).max() < Some(100), "seed {seed}");
    }
    for (label, text) in [("Phone", "2025550143"), ("City", "Springfield")] {
        assert!(typed(&desk).contains(&(format!("EditText \"{label}\""), text.to_owned())));
    }
    desk.run(&format!("{RUN} --sim {cases}/covered-centre.json --steps 200")).expect(1, &[]);
    desk.write("avoid.toml", "[[steering.avoid]]\nwidget = { text = \"Log out\" }");
    desk.run(&format!("{RUN} avoid.toml --sim {cases}/label-in-description.json --steps 200"))
        .expect(0, &[]);
}

#[test]
fn a_wizards_pages_stay_apart() {
    let titles = ["Name", "Address", "Phone", "Plan", "Payment", "Terms", "@crash:finish"];
    let pages =
        titles.windows(2).map(|pair| page(pair[0], &[("Next", pair[1]), ("Cancel", "Home")]));
    let screens: Vec<_> = [page("Home", &[("Start", "Name")])].into_iter().chain(pages).collect();
    assert_eq!(names(&explore(&Desk::new(), &screens, 1, "--steps 200")).len(), 7);
}

#[test]
fn allowing_a_screen_does_not_allow_the_rest_of_its_activity() {
    let screens = [
        page("Home", &[("Pay", "Checkout"), ("More", "Danger")]),
        page("Checkout", &[("Coupon", "Checkout")]),
        page("Danger", &[("Wipe", "@crash:wipe")]),
    ];
    let desk = Desk::new();
    desk.write(
        "only.toml",
        r#"steering.screen = [{ name = "Last step", when = { text = "Coupon" } }]
        steering.allowed_activities = ["last*"]"#,
    );
    assert_eq!(
        names(&explore(&desk, &screens, 0, "only.toml --steps 200")),
        ["Home", "Last step"].into()
    );
}
