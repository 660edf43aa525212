//! A tester's way from a link to a completion code.

use std::thread::sleep;
use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};
use tapswarm_core::trace::Record;
use tapswarm_testkit::{Browser, Key, Process, free_port, wait_until};

use crate::fleet::harness::look_until;
use crate::fleet::http::{answer, request};
use crate::models::small_vault;
use crate::portal::{
    EASY, assert_password_is_nowhere, await_screens, await_triage, crash_the_app, earn_a_code,
    links, start, tap_row,
};
use crate::support::{Desk, Finished, files};

const IS_LIVE: &str = "document.querySelector('#screen').checkVisibility()";
const HEIGHT: f64 = 384.0;

struct Portal {
    desk: Desk,
    port: u16,
    process: Process,
    links: Vec<String>,
}

impl Portal {
    fn open(flags: &str) -> Self {
        let desk = Desk::new();
        desk.write("vault.json", small_vault());
        Self::at(desk, free_port(), flags)
    }

    fn at(desk: Desk, port: u16, flags: &str) -> Self {
        let easy = EASY.replace("--throttle 100ms", "");
        let mut process = desk.spawn(&format!(
            "portal open --sim vault.json --listen 127.0.0.1:{port} {easy} {flags}"
        ));
        Self { links: links(&mut process), desk, port, process }
    }

    /// As the page of the tester with that link would. Returns their view.
    fn call(&self, tester: usize, route: &str, body: Value) -> Value {
        let token = self.links[tester].split_once('#').map(|(_, token)| token);
        let post = request(Method::POST, self.port, &format!("/api/{route}"), token);
        answer(post.header("content-type", "application/json").body(body.to_string()));
        self.view(tester)
    }

    fn view(&self, tester: usize) -> Value {
        let token = self.links[tester].split_once('#').map(|(_, token)| token);
        serde_json::from_str(&crate::fleet::http::get(self.port, "/api/view", token).1)
            .unwrap_or_default()
    }

    fn await_stage(&self, tester: usize, stage: &str) -> Value {
        look_until(stage, || Some(self.view(tester)).filter(|view| view["stage"] == stage))
    }

    fn close(self) -> Desk {
        self.process.signal("INT");
        Finished::of(self.process).expect_explored();
        self.desk
    }
}

fn live(portal: &Portal) -> Browser {
    let mut browser = Browser::start();
    start(&mut browser, &portal.links[0]);
    browser.wait_for(IS_LIVE);
    browser
}

fn type_the_password(browser: &mut Browser) {
    tap_row(browser, 0, HEIGHT);
    browser.wait_for("document.querySelector('#text').type == 'password'");
    browser.click("#text");
    browser.type_text("sesame");
}

#[test]
fn a_tester_earns_and_copies_a_code_in_firefox() {
    let (portal, mut browser) = (Portal::open(""), Browser::firefox());
    start(&mut browser, &portal.links[0]);
    browser.wait_for(IS_LIVE);
    let code = earn_a_code(&mut browser, HEIGHT);
    browser.click("#copy");
    assert_eq!(browser.paste(), code);
    portal.desk.run(&format!("portal verify {code}")).expect(0, &["genuine"]);
}

#[test]
fn triage_gives_way_to_the_next_tester_and_is_taken_up_afterwards() {
    // With this pause, triage takes over half a minute.
    let portal = Portal::open("--throttle 600ms");
    let is_triaged = || {
        portal
            .desk
            .traces("out")
            .into_iter()
            .flat_map(|it| it.records)
            .any(|it| matches!(it, Record::Triage(it) if it.is_complete))
    };
    let mut browser = live(&portal);
    crash_the_app(&mut browser, HEIGHT);
    browser.click("#finish");
    // Time for triage to begin.
    sleep(Duration::from_secs(3));
    start(&mut browser, &portal.links[1]);
    browser.wait_for(IS_LIVE);
    assert!(!is_triaged());
    browser.click("#finish");
    await_triage(&portal.desk, "out");
    assert_eq!(portal.close().report("out")["crashes"][0]["replay_verdict"], "always");
}

#[test]
fn a_tester_who_has_closed_the_page_gets_no_phone() {
    let (portal, mut browser) = (Portal::open(""), Browser::start());
    portal.call(1, "join", json!({}));
    portal.await_stage(1, "live");
    start(&mut browser, &portal.links[0]);
    browser.read("number 1 in the queue");
    browser.audit("portal-queue");
    browser.open("about:blank");
    portal.call(1, "finish", json!({}));
    // Time for the phone to be offered again.
    sleep(Duration::from_secs(2));
    portal.call(1, "join", json!({}));
    let view = look_until("a turn", || {
        Some(portal.view(1)).filter(|it| it["stage"] == "live" || it["done"].is_null())
    });
    assert_eq!((&view["stage"], &portal.view(0)["stage"]), (&json!("live"), &json!("queued")));
}

#[test]
fn a_code_outlasts_its_link_and_its_portal_and_vouches_for_the_work_before_a_pause() {
    let portal = Portal::open("");
    let mut browser = live(&portal);
    browser.click("#finish");
    browser.read("not done enough");
    browser.audit("portal-paused");
    browser.click("#resume");
    browser.wait_for(IS_LIVE);
    type_the_password(&mut browser);
    browser.click("#type");
    tap_row(&mut browser, 2, HEIGHT);
    await_screens(&mut browser, 2);
    browser.read("Your completion code");
    let (code, link, port) =
        (browser.texts("#code").remove(0), portal.links[0].clone(), portal.port);
    // The phone hears of it with the portal's next tick.
    sleep(Duration::from_secs(2));
    let desk = portal.close();
    browser.read("Your code is safe");
    let sessions = desk.report("out")["crowd"]["sessions"].take();
    assert_eq!([&sessions[0]["accepted"], &sessions[1]["accepted"]], [true, true]);

    let mut portal = Portal::at(desk, port, "--link-lifetime 15s --min-screens 1");
    let brief = std::mem::replace(&mut portal.links[0], link.clone());
    browser.evaluate("localStorage.clear()");
    browser.open(&link);
    browser.read(&code);
    portal.links[0] = brief;
    portal.call(0, "join", json!({}));
    let earned = look_until("a code", || portal.view(0)["code"].as_str().map(str::to_owned));
    portal.call(0, "finish", json!({}));
    wait_until("the links expire", || {
        sleep(Duration::from_millis(200));
        portal.view(1).is_null()
    });
    assert_eq!(portal.view(0)["code"], earned);
}

#[test]
fn the_terms_are_told_first_and_progress_and_finish_fit_a_phone() {
    let (portal, mut browser) = (Portal::open("--idle-limit 3m"), Browser::start());
    browser.open(&portal.links[0]);
    for words in [
        "completion code",
        "Use the app for 1 second",
        "Reach 2 different screens",
        "nothing for 3 minutes",
    ] {
        browser.read(words);
    }
    browser.audit("portal-consent");
    browser.resize(390, 660);
    browser.tab_to("#start");
    browser.press(Key::ENTER);
    browser.wait_for(IS_LIVE);
    let parts = "[...document.querySelectorAll('#finish, progress, #screen, #type')]";
    assert_eq!(
        browser.evaluate(&format!(
            "{parts}.every(it => it.getBoundingClientRect().bottom + scrollY <= 660)"
        )),
        true
    );
    // The ring starts in the middle, and the password field is 14 steps above it.
    browser.tab_to("#glass");
    browser.type_text(&Key::UP.to_string().repeat(14));
    browser.press(Key::ENTER);
    browser.wait_for("document.querySelector('#text').type == 'password'");
}

#[test]
fn the_organiser_hears_of_checks_that_nobody_can_pass() {
    let desk = Desk::new();
    let mut portal = desk.spawn("portal open --sim shop.json --listen 127.0.0.1:0 --min-activities 4 --min-screens 3 --duration 2m");
    links(&mut portal);
    for flag in
        ["--min-activities is 4", "--min-screens is 3", "--min-log-lines is 300", "--min-time"]
    {
        assert!(
            portal.output().lines().any(|it| it.contains("nobody can earn") && it.contains(flag)),
            "{flag}"
        );
    }
    assert!(!Portal::open("").process.output().contains("warning"));
}

#[test]
fn a_frozen_or_closed_portal_does_not_look_live() {
    let portal = Portal::open("");
    let mut browser = live(&portal);
    browser.tab_to("#glass");
    portal.process.signal("STOP");
    browser.read("does not answer");
    assert_eq!(browser.evaluate("document.querySelector('.phone').inert && !document.body.innerText.includes('Recording')"), true);
    portal.process.signal("CONT");
    browser.read("Recording");
    browser.wait_for("document.activeElement.id == 'glass'");
    drop(portal);
    browser.read("may have closed");
    browser.click("#finish");
    browser.audit("portal-closed");
}

#[test]
fn unsent_text_stays_in_the_box_and_enter_sends_it() {
    let portal = Portal::open("");
    let mut browser = live(&portal);
    type_the_password(&mut browser);
    tap_row(&mut browser, 2, HEIGHT);
    browser.wait_for("document.querySelector('#type').disabled");
    tap_row(&mut browser, 0, HEIGHT);
    browser.wait_for("!document.querySelector('#type').disabled");
    assert_eq!(
        browser.evaluate("['type', 'value'].map(it => document.querySelector('#text')[it])"),
        json!(["password", "sesame"])
    );
    browser.click("#enter");
    browser.wait_for("!document.querySelector('#text').value");
    tap_row(&mut browser, 2, HEIGHT);
    await_screens(&mut browser, 2);
}

#[test]
fn a_mangled_link_still_works_and_later_links_have_the_portals_port() {
    let (portal, mut browser) = (Portal::open(""), Browser::start());
    let later = portal.desk.run("portal links --links 1").output;
    let link = later.trim().split_once('\t').unwrap().1;
    assert!(link.starts_with(&format!("http://127.0.0.1:{}/#", portal.port)), "{link}");
    for mangled in ["%23", "%2523", "", "?", "x/%23"]
        .map(|it| link.replace('#', it))
        .into_iter()
        .chain([format!("{link}).")])
    {
        browser.open(&mangled);
        browser.read("This session is recorded");
    }
    browser.open(&link.replace("#T", "%23"));
    browser.read("check that you copied all of it");
    browser.open(&link.replace("#T", "#"));
    browser.read("This link is not valid");
    browser.audit("portal-refused");
}

#[test]
fn a_password_goes_into_no_other_field_and_a_session_that_is_cut_short_has_not_passed() {
    let desk = Desk::new();
    desk.write("vault.json", small_vault().replace(r#"password=\"true\""#, ""));
    let portal = Portal::at(desk, free_port(), "");
    portal.call(0, "join", json!({}));
    portal.await_stage(0, "live");
    portal.call(0, "input", json!({"tap": [5000, 1430]}));
    look_until("a plain field", || (portal.view(0)["field"] == "text").then_some(()));
    portal.call(0, "input", json!({"password": "hunter2"}));
    look_until("a refusal", || {
        portal.view(0)["notice"].as_str()?.contains("no password field").then_some(())
    });
    let desk = portal.close();
    assert_password_is_nowhere(files(&desk.path("out")));
    assert_eq!(desk.report("out")["crowd"]["sessions"][0]["accepted"], false);
}
