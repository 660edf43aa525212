//! The dashboard in real browsers, on a fleet whose Redis has the documented users.

use serde_json::json;
use tapswarm_testkit::{Browser, RedisServer};

use super::access::{HOST, OPERATOR, SUBMITTER, guarded};
use super::harness::{Fleet, text};
use crate::support::small_shop;

const MARKUP: &str = "<img src=x onerror=document.title=1>";

pub fn sign_in(browser: &mut Browser, token: &str) {
    browser.read("operator’s token");
    browser.click("#token");
    browser.type_text(token);
    browser.click("#sign-in button");
}

fn order(browser: &mut Browser, path: &str, question: &str) {
    browser.click(&format!("main button[data-path={path}]"));
    browser.read(question);
    browser.click("#yes");
}

#[test]
fn an_operator_watches_drains_cancels_and_reads_the_report_in_each_browser() {
    Browser::each().for_each(watch_drain_cancel_and_read);
}

fn watch_drain_cancel_and_read(mut browser: Browser) {
    let (mut fleet, first) = guarded("");
    drop(first);
    fleet.redis = RedisServer::with_documented_users();
    fleet.desk.write("mines.json", small_shop().replace("Cart.java", MARKUP));
    let start = || {
        fleet.coordinator(&format!(
            "--tokens tokens.toml --redis {}",
            fleet.redis.url_of("coordinator")
        ))
    };
    let coordinator = start();
    let _a = fleet.host("a", 3, &format!("--token {HOST} --redis {}", fleet.redis.url_of("host")));
    let submit = |flags: &str| {
        let usual = "submit --sim mines.json --duration 1h --throttle 100ms --json";
        text(&fleet.desk.json(&format!("{usual} {flags}"))["id"]).to_owned()
    };
    let id = submit("--team payments --phones 2");
    let waiting =
        ["--priority 10", "--priority 90"].map(|it| submit(&format!("{it} --label absent")));

    let home = format!("http://127.0.0.1:{}/", fleet.port);
    browser.open(&home);
    sign_in(&mut browser, "a-token-that-nobody-was-given");
    browser.read("does not know the token");
    browser.audit("dashboard-sign-in");
    sign_in(&mut browser, SUBMITTER);
    browser.read("waiting for phones");
    assert_eq!(browser.evaluate("document.querySelectorAll('main button[data-path]').length"), 0);
    let linked = "[...document.querySelectorAll('main a[title]')].map(it => it.title)";
    assert_eq!(browser.evaluate(linked), json!([id, waiting[1], waiting[0]]));
    browser.click("#sign-out");
    sign_in(&mut browser, OPERATOR);
    browser.read("Drain rack");
    browser.audit("dashboard-fleet");

    browser.click("a[href='#/racks/a']");
    browser.wait_for(
        "[...document.querySelectorAll('.phone img')].filter(it => it.naturalWidth).length == 2",
    );
    browser.read("Leased to");
    browser.audit("dashboard-rack");
    order(&mut browser, "drain", "Drain rack a?");
    fleet.wait_for_states("a", &["drained"; 3]);
    browser.read("Undrain rack");
    order(&mut browser, "drain", "Undrain rack a?");
    fleet.wait_for_leases(&id, 2);

    browser.open(&format!("{home}#/campaigns/{id}"));
    browser.read(MARKUP);
    browser.read("2 of 3");
    browser.wait_for(
        "document.querySelectorAll('.curve').length == 2 && !document.querySelector('main img')",
    );
    browser.audit("dashboard-campaign");
    drop(coordinator);
    browser.read("may be out of date");
    browser.read(MARKUP);
    let _coordinator = start();
    browser.wait_for("document.querySelector('#trouble').hidden");

    order(&mut browser, "cancel", "of payments, for org.example.shop?");
    browser.read("Open the report");
    assert_eq!(fleet.status(&id)["ending"], "cancelled");
    browser.click("a.primary");
    browser.read("Download");
    browser.enter_frame();
    browser.read("IllegalStateException");
    assert_eq!(browser.evaluate("document.querySelector('#chart').children.length > 0"), true);
    assert_eq!(
        browser.evaluate("try { parent.sessionStorage.length } catch { 'walled off' }"),
        "walled off"
    );
    browser.evaluate("document.querySelector('nav a[href=\"#phones\"]').click()");
    browser.wait_for("scrollY > 0");
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn a_stopped_rack_is_in_no_trouble_and_an_operator_removes_it() {
    let fleet = Fleet::new();
    let (_coordinator, _a, stopped) =
        (fleet.coordinator(""), fleet.host("a", 1, ""), fleet.host("b", 2, ""));
    stopped.signal("TERM");
    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/", fleet.port));
    browser.read("Remove rack");
    browser.read("0 quarantined, 0 offline");
    browser.audit("dashboard-stopped-rack");
    order(&mut browser, "remove", "Remove rack b?");
    fleet.wait_for_states("b", &[]);
    assert_eq!(browser.errors(), [""; 0]);
}
