//! A branch beside its main, and the findings beyond crashes, on real APKs.

use std::fs;

use serde_json::{Value, json};
use tapswarm_testkit::{project_root, sample};

use super::machine::desk_with;
use crate::support::Desk;

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().expect("a list").iter()
}

/// Writes a campaign for Ledger in which only the budget is open, so that a short one finds all there is.
pub fn keep_to_the_budget(desk: &Desk, also_avoided: &[&str]) {
    let read = |name| {
        fs::read_to_string(project_root().join("samples/views").join(name))
            .expect("the sample has it")
    };
    desk.write("accounts.csv", read("accounts.csv"));
    let ids = ["add", "open_report", "export"].iter().chain(also_avoided);
    let avoided = String::from_iter(
        ids.map(|id| format!("[[steering.avoid]]\nwidget = {{ id = '{id}' }}\n")),
    );
    let campaign = read("campaign.toml")
        .replace("disturbance_rate = 6", "")
        .replace("links = [", "# ")
        .replace("disturbances = [", "# ");
    desk.write(
        "campaign.toml",
        format!(
            "{campaign}{avoided}[[steering.avoid]]\nwidget = {{ description = 'More options' }}"
        ),
    );
}

#[test]
fn a_branch_with_one_bug_fixed_and_one_added_gives_one_fixed_and_one_new() {
    let desk = desk_with("views.apk");
    keep_to_the_budget(&desk, &[]);
    let run = "run campaign.toml --apk app.apk --phones 1 --steps 50 --screenshots 0";
    desk.run(&format!("{run} --out main"))
        .expect(1, &["1 distinct crash", "NumberFormatException"]);

    fs::copy(sample("views-branch.apk"), desk.path("app.apk")).unwrap();
    desk.run(&format!("{run} --baseline main --fail-on new --out branch")).expect(1, &[]);
    let report = desk.report("branch");
    let pairs =
        |list, key| Value::from_iter(each(list).map(|crash| json!([crash["error"], crash[key]])));
    assert_eq!(
        pairs(&report["baseline"]["not_seen"], "replay"),
        json!([["java.lang.NumberFormatException", "fixed"]])
    );
    assert_eq!(Vec::from_iter(each(&report["crashes"]).map(|crash| &crash["status"])), ["new"]);
}

#[test]
fn each_planted_flaw_is_found_with_evidence_and_a_replay_and_fails_nothing() {
    let desk = desk_with("flaws.apk");
    desk.write("campaign.toml", "[steering]\ndisturbances = ['rotation']\ndisturbance_rate = 25");
    desk.run("run campaign.toml --apk app.apk --jvm --steps 80 --seed 1 --screenshots 0 --out out")
        .expect(0, &["0 distinct crashes"]);
    let report = desk.report("out");
    let mut findings: Vec<_> = each(&report["findings"]).collect();
    findings.sort_by_key(|finding| finding["kind"].to_string());
    let planted = [
        ("death", "Flaws"),
        ("lost_input", "#note"),
        ("small_target", "Help"),
        ("strict_mode", "Home.save"),
        ("unlabelled_target", "share"),
    ];
    assert_eq!(findings.len(), planted.len(), "{findings:?}");
    for (finding, (kind, place)) in findings.into_iter().zip(planted) {
        assert!(
            finding["kind"] == kind && finding["location"].to_string().contains(place),
            "{finding}"
        );
        let folder = finding["folder"].as_str().unwrap();
        desk.run(&format!("replay out/{folder} --apk app.apk --jvm --attempts 1"))
            .expect(1, &["still there"]);
    }
}

#[test]
fn a_link_that_opens_nothing_does_not_show_that_its_crash_is_gone() {
    let desk = desk_with("probe.apk");
    for (link, status) in [("probe://links", 0), ("renamed://links", 3)] {
        let step = json!({"kind": "open", "text": link, "activity": "", "words": "Open it"});
        let replay = json!({
            "format": 1, "package": "org.example.shop", "signature": "b1b9a17fefa0bdc4", "kind": "java",
            "error": "E", "steps": [step], "attempts": 5, "reproductions": 5,
        });
        desk.write("replay.json", replay.to_string());
        desk.run("replay replay.json --jvm --apk app.apk --attempts 1").expect(status, &[]);
    }
}

#[test]
fn a_restart_in_a_replay_waits_for_the_login_before_it() {
    let step = |kind: &str, class: &str, id: &str, text: &str| {
        let selector = json!({"class": format!("android.widget.{class}"), "id": format!("org.example.ledger:id/{id}")});
        let selector = if id.is_empty() { json!(null) } else { selector };
        json!({"kind": kind, "selector": selector, "at": [5000, 5000], "text": text, "activity": "", "words": id})
    };
    let steps = [
        step("text", "EditText", "email", "a@ledger.example"),
        step("text", "EditText", "password", "count-the-pennies"),
        step("tap", "Button", "sign_in", ""),
        step("launch", "", "", ""),
        step("tap", "Button", "open_budget", ""),
        step("tap", "Button", "save", ""),
    ];
    let replay = json!({
        "format": 1, "package": "org.example.ledger", "signature": "c2d710927b297aa9", "kind": "java",
        "error": "java.lang.NumberFormatException", "steps": steps,
    });
    let desk = desk_with("views.apk");
    desk.write("replay.json", replay.to_string());
    desk.run("replay replay.json --jvm --apk app.apk --attempts 1").expect(1, &["still there"]);
}
