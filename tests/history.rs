//! An app's history in a file, bisecting, and what a finding hands over, on simulated phones.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Desk, Finished, shop};

const RUN: &str = "run --steps 30 --seed 1 --screenshots 0 --strategy fastbot";

/// In `lost.json` the way to the crash is gone, so a campaign neither sees it nor can replay it.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("fixed.json", shop("Cart").to_string());
    let mut lost = shop("@crash:pay");
    lost["screens"][0]["edges"] = json!([]);
    desk.write("lost.json", lost.to_string());
    desk
}

/// What it printed, whatever its status.
pub fn printed(desk: &Desk, arguments: &str) -> (i32, Value) {
    let output = desk.command(arguments).output().expect("the binary runs");
    let json = serde_json::from_slice(&output.stdout);
    let json = json.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    (output.status.code().expect("it was not killed"), json)
}

/// Runs the command of a finding's `issue.md` in another folder.
pub fn run_issues_command(desk: &Desk, folder: &str) -> Finished {
    let issue = fs::read_to_string(desk.path(folder).join("issue.md")).expect("issue.md exists");
    let command =
        issue.lines().find(|line| line.starts_with("tapswarm replay")).expect("a command");
    desk.paste(command, Path::new("/"))
}

#[test]
fn an_old_crash_that_main_missed_fails_no_branch_and_one_that_main_fixed_does() {
    let desk = desk();
    let main = |app, build| {
        desk.run(&format!("{RUN} --sim {app} --history h.db --build {build} --out main"))
    };
    let branch =
        || desk.run(&format!("{RUN} --sim shop.json --baseline h.db --fail-on new --out branch"));
    main("shop.json", 1).expect(1, &["new: "]);
    fs::rename(desk.path("main"), desk.path("first")).unwrap();
    main("lost.json", 2);
    assert_eq!(desk.report("main")["crashes"], json!([]));
    branch().expect(0, &["known: "]);
    desk.run("report branch").expect(0, &["known: "]);
    main("fixed.json", 3).expect(0, &["fixed in this build"]);
    branch().expect(1, &["regression: "]);
    desk.run(&format!(
        "{RUN} --sim shop.json --history h.db --branch --baseline first --fail-on new"
    ))
    .expect(1, &["regression: "]);
    desk.run(&format!("{RUN} --sim shop.json --history typo.db --branch"))
        .expect(1, &["typo.db does not exist"]);
    assert!(!desk.path("typo.db").exists());
    let apps = &desk.json("history --history h.db --json")["apps"];
    assert_eq!(apps[0]["builds"].as_array().unwrap().len(), 3, "no branch was added");
    assert_eq!(
        apps[0]["findings"][0]["events"],
        json!([{"event": "first", "build": "1"}, {"event": "fixed", "build": "3"}])
    );
}

#[test]
fn jobs_that_run_at_once_share_one_history() {
    let desk = desk();
    let start = |job| {
        desk.spawn(&format!("{RUN} --sim shop.json --history new/h.db --build {job} --out {job}"))
    };
    Vec::from_iter((0..6).map(start)).into_iter().for_each(|job| Finished::of(job).expect(1, &[]));
    desk.run("history new/h.db").expect(0, &["6 builds, 1 finding"]);
}

#[test]
fn a_history_that_cannot_be_used_is_refused_before_any_step() {
    let desk = desk();
    let run = |flags| desk.run(&format!("{RUN} --sim shop.json {flags}"));
    run("--history fixed.json").expect(2, &["fixed.json", "not a history"]);
    run("--baseline history").expect(2, &["needs --history"]);
    run("--build=").expect(2, &["1 to 200 characters"]);
    desk.run("history --history absent.db").expect(2, &["absent.db"]);
    assert!(!desk.path("absent.db").exists() && !desk.path("tapswarm-out/traces").exists());
}

#[test]
fn bisect_skips_builds_that_lose_the_replay() {
    let desk = desk();
    let (_, report) = printed(&desk, &format!("{RUN} --sim shop.json --json --out out"));
    let bisect = format!("bisect out/{}", report["crashes"][0]["folder"].as_str().unwrap());
    let (status, answer) =
        printed(&desk, &format!("{bisect} fixed.json lost.json shop.json --json"));
    let facts = ["first_build", "last_build_without", "skipped_before"].map(|key| &answer[key]);
    assert_eq!((status, json!(facts)), (1, json!(["shop.json", "fixed.json", ["lost.json"]])));
    let mut rare = shop("@crash:pay");
    rare["screens"][1]["edges"][0]["to"] = json!(["@crash:pay", "Cart", "Cart", "Cart", "Cart"]);
    desk.write("rare.json", rare.to_string());
    let (_, answer) =
        printed(&desk, &format!("{bisect} fixed.json {} --json", "rare.json ".repeat(8)));
    let results = answer["builds"].as_array().unwrap().iter().map(|build| &build["result"]);
    assert_eq!(Vec::from_iter(results.skip(1)), ["crashed"; 8]);
    desk.run(&format!("{bisect} fixed.json fixed.json")).expect(0, &["no build has the crash"]);
    desk.run(&format!("{bisect} fixed.json lost.json")).expect(3, &["cannot tell"]);
    desk.run(&format!("{bisect} shop.json synthetic.json.xz")).expect(2, &["not org.example.shop"]);
}

#[test]
fn a_finding_is_handed_over_with_a_command_that_works_whatever_the_app_calls_things() {
    let desk = Desk::new();
    let app = shop("@crash:pay").to_string().replace("&lt;b&gt;Cart", "it's ``` $(touch x) \\\\ é");
    desk.write("it's.json", app);
    let (status, report) =
        printed(&desk, &format!("{RUN} --sim it's.json --build 7 --json --out out"));
    assert_eq!((status, &report, &report["build"]), (1, &desk.report("out"), &json!("7")));
    assert_eq!(printed(&desk, "report out --json"), (1, report.clone()));
    let folder = format!("out/{}", report["crashes"][0]["folder"].as_str().unwrap());
    run_issues_command(&desk, &folder).expect(1, &["still there"]);

    let touched = |app| {
        let (_, answer) = printed(&desk, &format!("replay {folder} --sim {app} --json"));
        Value::from_iter(
            answer["steps"].as_array().unwrap().iter().map(|step| step["touched"]["id"].clone()),
        )
    };
    assert_eq!(
        touched("it's.json"),
        json!(["org.example.shop:id/Home", "org.example.shop:id/Cart"])
    );
    desk.write(
        "lost.json",
        shop("Cart").to_string().replace(r#""to":["Cart"]"#, r#""to":["Home"]"#),
    );
    assert_eq!(touched("lost.json"), json!(["org.example.shop:id/Home", null]));
    assert_eq!(desk.json("check --sim shop.json --json")["package"], "org.example.shop");
}
