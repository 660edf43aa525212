//! An operator's orders on the dashboard, and what it says when it cannot be trusted.

use serde_json::json;
use tapswarm_testkit::{Browser, Key};

use super::proxy::{Fault, Proxy};
use crate::fleet::harness::Fleet;

fn open(port: u16, words: &str) -> Browser {
    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{port}/"));
    browser.read(words);
    browser
}

fn short(id: &str) -> &str {
    &id[id.len() - 8..]
}

#[test]
fn a_refresh_never_puts_another_campaign_under_the_focus_or_the_mouse() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let [focused, pointed_at] =
        ["60", "50"].map(|it| fleet.submit(&format!("--steps 9 --priority {it}")));
    let mut browser = open(fleet.port, short(&pointed_at));
    browser.tab_to("main button[data-path]");
    let first = fleet.submit("--steps 9 --priority 90");
    browser.read(short(&first));
    browser.press(Key::ENTER);
    browser.tab_to("#yes");
    let question = browser.texts("#question").remove(0);
    browser.press(Key::ENTER);
    browser.wait_for("document.querySelectorAll('[data-path=cancel]').length == 2");
    assert_eq!(fleet.status(&focused)["ending"], "cancelled");
    assert!(question.contains(short(&focused)), "{question}");

    browser.hover(&format!("button[data-body*='{pointed_at}']"));
    let second = fleet.submit("--steps 9 --priority 80");
    browser.read("waits until your mouse leaves");
    browser.click_in_place();
    browser.read(&format!("Cancel campaign …{}", short(&pointed_at)));
    browser.audit("dashboard-question");
    browser.click("#yes");
    browser.read(short(&second));
    assert_eq!(
        [&pointed_at, &first, &second].map(|id| fleet.status(id)["ending"].take()),
        [json!("cancelled"), json!(null), json!(null)]
    );
}

#[test]
fn a_lost_reply_stale_data_and_a_killed_host_are_called_what_they_are() {
    let fleet = Fleet::new();
    let (coordinator, host) = (fleet.coordinator("--lease-ttl 5m"), fleet.host("a", 2, ""));
    let proxy = Proxy::to(fleet.port);
    let mut browser = open(proxy.port, "Drain rack");
    proxy.fail(Fault::LostReplies);
    browser.click("main button[data-path=drain]");
    browser.click("#yes");
    browser.read("Undrain rack");
    assert!(browser.texts("#trouble")[0].contains("“Drain rack a” may or may not have been done"));
    browser.click("#dismiss");

    drop(host);
    browser.read("no heartbeat for");
    assert_eq!(browser.texts("[data-key=Racks] .badge"), ["silent"]);
    browser.read("2 silent");
    coordinator.signal("STOP");
    browser.read("This page is from");
    browser.read(" s ago)");
    browser.audit("dashboard-stale");
    coordinator.signal("CONT");
    browser.wait_for("document.querySelector('#trouble').hidden");
}

#[test]
fn a_proxys_error_page_is_not_printed() {
    let fleet = Fleet::new();
    let (_coordinator, proxy) = (fleet.coordinator(""), Proxy::to(fleet.port));
    let mut browser = open(proxy.port, "No host has joined");
    proxy.fail(Fault::ErrorPage);
    browser.read("may be out of date");
    let notice = browser.texts("#trouble").remove(0);
    assert!(
        notice.contains("a proxy answered") && notice.contains("502") && !notice.contains('<'),
        "{notice}"
    );
}
