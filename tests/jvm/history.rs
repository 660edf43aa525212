//! Aiming at a change, and a crash's story through seven builds, on real APKs.

use std::fs;

use serde_json::{Value, json};
use tapswarm_testkit::{Browser, sample};

use super::machine::desk_with;
use crate::history::{printed, run_issues_command};
use crate::support::Desk;

/// The crash comes in the third build, is fixed in the fifth, and returns in the seventh.
pub const HAS_CRASH: [bool; 7] = [false, false, true, true, false, false, true];
pub const STORY: &str = "first seen in v3, fixed in v5, came back in v7";

/// Writes `v1.apk` to `v7.apk`, and a campaign that keeps to Ledger's Remove button.
pub fn seven_builds(desk: &Desk) {
    for (number, has_crash) in (1..).zip(HAS_CRASH) {
        let apk = sample(if has_crash { "views-branch.apk" } else { "views.apk" });
        fs::copy(apk, desk.path(&format!("v{number}.apk"))).expect("the APK is copied");
    }
    super::verdicts::keep_to_the_budget(desk, &["save"]);
}

pub fn campaign_on(number: usize) -> String {
    format!(
        "campaign.toml --apk v{number}.apk --build v{number} --phones 1 --steps 30 --screenshots 0 --out v{number}"
    )
}

/// Checks what the campaign on this build said.
pub fn check_report(desk: &Desk, number: usize) {
    let report = desk.report(&format!("v{number}"));
    let marks = report["crashes"].as_array().expect("a list").iter();
    let marks = Value::from_iter(marks.map(|crash| json!([crash["status"], crash["regression"]])));
    let expected = match number {
        3 => json!([["new", false]]),
        4 => json!([["known", false]]),
        7 => json!([["new", true]]),
        _ => json!([]),
    };
    assert_eq!(marks, expected, "build {number}");
    let summary =
        fs::read_to_string(desk.path(&format!("v{number}/summary.md"))).expect("a summary");
    assert_eq!(
        [summary.contains("Fixed in this build"), summary.contains(STORY)],
        [number == 5, number == 7],
        "{summary}"
    );
}

#[test]
fn history_reports_and_bisect_tell_of_a_crash_that_comes_is_fixed_and_returns() {
    let desk = desk_with("views.apk");
    seven_builds(&desk);
    for (number, has_crash) in (1..).zip(HAS_CRASH) {
        desk.run(&format!("run {} --history h.db", campaign_on(number)))
            .expect(has_crash.into(), &[]);
        check_report(&desk, number);
    }
    desk.run("history --history h.db").expect(0, &["7 builds", "regressed", STORY]);
    let mut browser = Browser::start();
    browser.open_file(&desk.path("v7/report.html"), "");
    browser.read(STORY);
    browser.audit("report-regression");

    let folder = format!("v7/{}", desk.report("v7")["crashes"][0]["folder"].as_str().unwrap());
    run_issues_command(&desk, &folder).expect(1, &["still there"]);
    let builds = String::from_iter((1..=7).map(|number| format!("v{number}.apk ")));
    let (status, answer) = printed(
        &desk,
        &format!("bisect {folder} {builds} --jvm --campaign campaign.toml --attempts 1 --json"),
    );
    assert_eq!(
        (status, json!([answer["first_build"], answer["came_back_in"]])),
        (1, json!(["v3.apk", ["v7.apk"]]))
    );
}

#[test]
fn a_campaign_goes_to_what_a_build_has_changed_and_says_what_ran() {
    let desk = desk_with("attic.apk");
    fs::copy(sample("attic-planted.apk"), desk.path("new.apk")).unwrap();
    // The earlier campaign is kept to two of the thirty pieces of furniture, to be brief.
    let avoided =
        ["Loft", "Garage", "Study", "Pantry", "shelf", "crate", "cupboard", "red box", "green box"];
    desk.write(
        "survey.toml",
        avoided
            .map(|text| format!("[[steering.avoid]]\nwidget = {{ text = '{text}' }}\n"))
            .concat(),
    );
    let usual = "--jvm --seed 1 --screenshots 0 --triage 0 --knowledge known.json";
    desk.run(&format!("run survey.toml --apk app.apk --steps 200 {usual}")).expect(0, &[]);
    desk.run(&format!("run --apk new.apk --changed-since app.apk --steps 60 {usual} --out out"))
        .expect(1, &["2 distinct crashes"]);
    let changes = desk.report("out")["aim"]["changes"].clone();
    let told = changes
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["name"].as_str().unwrap().split(['(', '$']).next(), it["kind"]]));
    let expected = json!([
        ["org.example.attic.ThingActivity.lambda", "new_method"],
        ["org.example.attic.ThingActivity.showKite", "changed_method"],
        ["org.example.attic.Units.ounces", "changed_method"],
    ]);
    assert_eq!(Value::from_iter(told), expected);
    assert_eq!([0, 1, 2].map(|at| &changes[at]["ran"]), [true; 3]);
    let mut browser = Browser::start();
    browser.open_file(&desk.path("out/report.html"), "#aim");
    browser.read("expected on Scales");
    browser.audit("report-aim");

    desk.run(&format!("run --apk app.apk --changed-since app.apk --steps 10 {usual} --out same"))
        .expect(0, &[]);
    assert_eq!(desk.report("same")["aim"]["changes"], json!([]));
    fs::copy(sample("views.apk"), desk.path("other.apk")).unwrap();
    desk.run("check --apk app.apk --changed-since other.apk")
        .expect(2, &["a build of org.example.ledger"]);
}
