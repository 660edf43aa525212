//! The history that a fleet keeps by itself.

use serde_json::json;
use tapswarm_testkit::Browser;

use super::access::{HOST, OPERATOR, PAYMENTS, guarded};
use super::dashboard::sign_in;
use super::harness::{Fleet, list, look_until};
use super::http::get;
use crate::aiming::tree;
use crate::history::run_issues_command;
use crate::jvm::history::{HAS_CRASH, STORY, campaign_on, check_report, seven_builds};
use crate::support::{SHOP, small_shop};

const SUBMIT: &str = "submit --sim mines.json --steps 30 --throttle 5ms --screenshots 0 --wait";

#[test]
fn a_fleet_tells_of_a_crash_that_comes_is_fixed_and_returns() {
    let fleet = Fleet::at(crate::jvm::desk());
    let _coordinator = fleet.coordinator("--lease-ttl 30s");
    let _host = fleet.host_of("a", 1, "--jvm");
    seven_builds(&fleet.desk);
    for (number, has_crash) in (1..).zip(HAS_CRASH) {
        fleet
            .desk
            .run(&format!("submit {} --wait", campaign_on(number)))
            .expect(has_crash.into(), &[]);
        check_report(&fleet.desk, number);
    }
    fleet.desk.run("history").expect(0, &["7 builds", STORY]);
    let folder =
        format!("v7/{}", fleet.desk.report("v7")["crashes"][0]["folder"].as_str().unwrap());
    run_issues_command(&fleet.desk, &folder).expect(1, &["still there"]);

    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/#/apps", fleet.port));
    browser.read("org.example.ledger");
    browser.audit("dashboard-apps");
    browser.click("main table a");
    browser.read(STORY);
    browser.audit("dashboard-app");
    browser.evaluate("document.documentElement.style.zoom = 0.62");
    browser.photograph("history");
}

#[test]
fn a_history_outlasts_its_campaigns_and_its_coordinator_and_is_one_teams() {
    let (fleet, coordinator) = guarded("--retention 5s");
    fleet.desk.write("mines.json", small_shop());
    let _host = fleet.host("a", 1, &format!("--token {HOST}"));
    let submit = |flags: &str| fleet.desk.run(&format!("{SUBMIT} {flags}"));
    submit("--team search --build <i>secret").expect(1, &["new: "]);
    look_until("the campaign expires", || {
        list(&fleet.desk.json("status --json")["campaigns"]).is_empty().then_some(())
    });
    drop(coordinator);
    let _coordinator = fleet.coordinator("--tokens tokens.toml");

    let branch = "--branch --baseline history --fail-on new --key job";
    for _ in 0..2 {
        submit(&format!("--team search {branch}")).expect(0, &["known: "]);
    }
    submit(&format!("--token {PAYMENTS} {branch}")).expect(1, &["new: "]);
    let as_payments = |flags| format!("history --token {PAYMENTS} {flags}");
    assert_eq!(fleet.desk.json(&as_payments("--json"))["apps"], json!([]));
    fleet.desk.run(&as_payments("--team search")).expect(2, &["team payments"]);
    assert!(!get(fleet.port, "/api/apps", Some(PAYMENTS)).1.contains("search"));
    assert_eq!(get(fleet.port, &format!("/api/apps/search/{SHOP}"), Some(PAYMENTS)).0, 404);
    fleet.desk.run("history --team search").expect(0, &["1 build, 1 finding"]);

    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/#/apps/search/{SHOP}", fleet.port));
    sign_in(&mut browser, OPERATOR);
    browser.read("first seen in <i>secret");
    std::fs::remove_dir_all(fleet.desk.path("artifacts/v1/history/search")).unwrap();
    assert_eq!(get(fleet.port, &format!("/api/apps/search/{SHOP}"), Some(OPERATOR)).0, 404);
}

#[test]
fn a_team_aims_by_its_own_earlier_campaigns() {
    let fleet = Fleet::new();
    fleet.desk.write("mines.json", tree(0));
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("a", 2, ""));
    let usual = "submit --sim mines.json --throttle 1ms --screenshots 0 --without model --seed 1 --wait --out out";
    fleet.desk.run(&format!("{usual} --phones 2 --steps 700")).expect(0, &["156 of 156"]);
    for (team, steps) in [("default", json!(8)), ("other", json!(null))] {
        fleet
            .desk
            .run(&format!("{usual} --steps 12 --team {team} --focus .Top_yew_oak_fir"))
            .expect(0, &[]);
        assert_eq!(fleet.desk.report("out")["aim"]["targets"][0]["after_steps"], steps);
    }
}
