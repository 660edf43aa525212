//! Testers in a real browser.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use tapswarm_core::trace::Record;
use tapswarm_testkit::{Browser, Process, free_port, wait_until};

use crate::fleet::harness::{Fleet, wait_for_words};
use crate::models::{CLICKABLE, app, edge, node, row, screen, shrunk, small_vault};
use crate::over_adb::Lab;
use crate::support::{Desk, Finished, SHOP, files, traces_under};
use crate::toolkits::button;

const PASSWORD: &str = "hunter2&Co";
pub const EASY: &str = "--links 2 --min-time 1s --min-log-lines 0 --throttle 100ms --out out";

pub fn links(portal: &mut Process) -> Vec<String> {
    wait_for_words(portal, "the portal is open");
    let output = portal.output();
    output.lines().filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect()
}

/// `height` is the display's, which has a navigation bar behind adb.
pub fn tap_row(browser: &mut Browser, row: u8, height: f64) {
    let at = (0.5, (55.0 + 30.0 * f64::from(row)) / height);
    browser.drag("#screen", at, at);
}

pub fn start(browser: &mut Browser, link: &str) {
    browser.open(link);
    browser.read("This session is recorded");
    browser.click("#start");
}

pub fn await_screens(browser: &mut Browser, count: u8) {
    wait_until("the screen is listed", || {
        browser.evaluate("document.querySelector('#screens').childElementCount") == count
    });
}

/// Gets past the password to the crash.
pub fn crash_the_app(browser: &mut Browser, height: f64) {
    tap_row(browser, 0, height);
    wait_until("the box hides its text", || {
        browser.evaluate("document.querySelector('#text').type") == "password"
    });
    browser.click("#text");
    browser.type_text(PASSWORD);
    browser.click("#type");
    tap_row(browser, 2, height);
    await_screens(browser, 2);
    tap_row(browser, 2, height);
    browser.read("You found a crash");
}

pub fn earn_a_code(browser: &mut Browser, height: f64) -> String {
    crash_the_app(browser, height);
    browser.read("Your completion code");
    browser.audit("portal-live");
    browser.click("#finish");
    browser.read("Thank you");
    browser.audit("portal-finished");
    browser.evaluate("document.querySelector('#code').value").as_str().expect("a code").to_owned()
}

pub fn await_triage(desk: &Desk, folder: &str) {
    wait_until("the crash is triaged", || {
        let mut records = traces_under(&desk.path(folder)).into_iter().flat_map(|it| it.records);
        records.any(|record| matches!(record, Record::Triage(it) if it.is_complete))
    });
}

pub fn assert_password_is_nowhere(files: impl IntoIterator<Item = (std::path::PathBuf, Vec<u8>)>) {
    for (path, bytes) in files {
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter2"), "{}", path.display());
    }
}

#[test]
fn a_tester_crashes_an_app_behind_adb_and_cannot_leave_it() {
    let desk = Desk::new();
    desk.write("vault.json", small_vault());
    desk.run("run --sim vault.json --strategy monkey --steps 6 --out automated").expect(0, &[]);
    let (lab, port) = (Lab::new(&desk, 1, "vault.json"), free_port());
    let mut command =
        desk.command(&format!("portal open --listen 127.0.0.1:{port} --baseline automated {EASY}"));
    let mut portal = Process::spawn(lab.adb.configure(&mut command));
    let (links, mut browser) = (links(&mut portal), Browser::start());

    let stale = desk
        .run(&format!("portal links --links 1 --link-lifetime 0s --url http://127.0.0.1:{port}"));
    browser.open(stale.output.trim().split_once('\t').unwrap().1);
    browser.read("This link has expired");
    browser.open(&links[0].replacen("#T", "#U", 1));
    browser.read("This link is not valid");

    start(&mut browser, &links[0]);
    browser.read("Continue");
    let height = browser
        .evaluate("216 * document.images[0].height / document.images[0].width")
        .as_f64()
        .unwrap();
    browser.drag("#screen", (0.5, 0.005), (0.5, 0.6));
    browser.read("That is outside the app");
    tap_row(&mut browser, 4, height);
    browser.read("you were brought back");
    let code = earn_a_code(&mut browser, height);
    desk.run(&format!("portal verify {code}")).expect(0, &["genuine"]);
    desk.run(&format!("portal verify {code} {code} 0{}", &code[1..code.len() - 1]))
        .expect(1, &["repeated", "forged"]);

    await_triage(&desk, "out");
    start(&mut browser, &links[1]);
    browser.read("Continue");
    browser.click("#finish");
    browser.read("not done enough");
    wait_until("both sessions have ended", || {
        let records = desk.traces("out").into_iter().flat_map(|trace| trace.records);
        records.filter(|record| matches!(record, Record::Script(_))).count() == 2
    });
    portal.signal("INT");
    Finished::of(portal).expect(1, &["1 distinct crash"]);

    let report = desk.report("out");
    let sessions = &report["crowd"]["sessions"];
    let facts = |it: usize| {
        ["accepted", "crashes", "activities", "cumulative_activities"].map(|key| &sessions[it][key])
    };
    assert_eq!(json!([facts(0), facts(1)]), json!([[true, 1, 2, 2], [false, 0, 1, 2]]));
    let (door, safe) = (format!("{SHOP}.Door"), format!("{SHOP}.Safe"));
    assert_eq!(
        report["crowd"]["overlap"],
        json!({"people_only": [safe], "both": [door], "automated_only": []})
    );
    assert_eq!(report["crashes"][0]["replay_verdict"], "always");
    assert_password_is_nowhere(files(&desk.path("out")));
    browser.open_file(&desk.path("out/report.html"), "#people");
    browser.read("People alone");
    browser.audit("report-people");
    let mut replay = desk.command("replay out/scripts/session-001.json");
    Finished::of(Process::spawn(lab.adb.configure(&mut replay)))
        .expect(1, &["IllegalStateException"]);
}

#[test]
fn on_a_fleet_a_second_tester_queues_and_no_server_keeps_the_password() {
    let fleet = Fleet::new();
    fleet.desk.write("mines.json", small_vault());
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("rack", 1, ""));
    let flags = format!("--fleet --sim mines.json --listen 127.0.0.1:{} {EASY}", free_port());
    let mut portal = fleet.desk.spawn(&format!("portal open {flags}"));
    let (links, mut browser) = (links(&mut portal), Browser::start());
    start(&mut browser, &links[0]);
    browser.read("Continue");
    start(&mut browser, &links[1]);
    browser.read("number 1 in the queue");
    browser.open(&links[0]);
    browser.read("Continue");
    earn_a_code(&mut browser, 384.0);
    await_triage(&fleet.desk, "state/rack");
    browser.open(&links[1]);
    browser.wait_for("document.querySelector('#screen').checkVisibility()");
    portal.signal("INT");
    Finished::of(portal).expect(1, &["replays in 3 steps"]);
    assert_eq!(fleet.desk.report("out")["crowd"]["sessions"][0]["accepted"], true);
    assert!(fs::exists(fleet.desk.path("out/scripts/session-002.json")).unwrap());
    assert_password_is_nowhere(
        files(&fleet.desk.path("")).into_iter().chain(files(fleet.redis.folder())),
    );
}

/// The response's head, in lowercase. `token` is left out if it is empty.
pub fn ask(port: u16, route: &str, token: &str, body: &str) -> String {
    let bearer =
        if token.is_empty() { String::new() } else { format!("Authorization: Bearer {token}\r\n") };
    let request = format!(
        "{route} HTTP/1.1\r\nHost: portal\r\nConnection: close\r\n{bearer}\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(("127.0.0.1", port)).expect("the portal listens");
    stream.set_read_timeout(Some(Duration::from_secs(60))).expect("the socket is open");
    // The portal may answer and hang up before it has read an oversized request.
    let (_, mut response) = (stream.write_all(request.as_bytes()), Vec::new());
    let _ = stream.read_to_end(&mut response);
    let response = String::from_utf8_lossy(&response).to_lowercase();
    response.split("\r\n\r\n").next().unwrap_or_default().to_owned()
}

#[test]
fn every_route_refuses_a_missing_or_wrong_link_and_oversized_messages() {
    let (desk, port) = (Desk::new(), free_port());
    let mut portal =
        desk.spawn(&format!("portal open --sim shop.json --listen 127.0.0.1:{port} {EASY}"));
    let token_of = |link: &str| link.trim().split_once('#').unwrap().1.to_owned();
    let genuine = token_of(&links(&mut portal)[0]);
    desk.write("other.key", format!("1.{}", "A".repeat(43)));
    let foreign = token_of(&desk.run("portal links --links 1 --key-file other.key").output);
    let expired = token_of(&desk.run("portal links --links 1 --link-lifetime 0s").output);
    let expect = |status: u16, route: &str, token: &str, body: &str| {
        let head = ask(port, route, token, body);
        assert!(head.starts_with(&format!("http/1.1 {status}")), "{route} {token:.80}: {head}");
        assert!(status == 431 || head.contains("cache-control: no-store"), "{route}: {head}");
    };
    let routes = [
        ("GET /api/view", 200),
        ("POST /api/input", 409),
        ("POST /api/finish", 200),
        ("POST /api/leave", 200),
        ("POST /api/join", 200),
    ];
    for (route, when_admitted) in routes {
        for wrong in ["", "nonsense", &genuine[..genuine.len() - 2], &foreign] {
            expect(401, route, wrong, r#""back""#);
        }
        expect(410, route, &expired, r#""back""#);
        expect(431, route, &"A".repeat(1 << 20), "");
        expect(when_admitted, route, &genuine, r#""back""#);
    }
    expect(413, "POST /api/input", &genuine, &json!({"type": "x".repeat(5000)}).to_string());
    expect(400, "POST /api/input", &genuine, &"[".repeat(4000));
}

#[test]
fn no_link_is_printed_for_a_campaign_that_cannot_start() {
    let desk = Desk::new();
    desk.write("wrong.txt", "not what it should be");
    for flag in ["--mapping", "--knowledge", "--bundle", "--out"] {
        let refused =
            desk.run(&format!("portal open --sim shop.json --listen 127.0.0.1:0 {flag} wrong.txt"));
        refused.expect(2, &["wrong.txt"]);
        assert!(!refused.output.contains("http://"), "{}", refused.output);
    }
}

#[test]
fn a_password_goes_to_the_focused_field_and_stays_hidden_after_a_pause() {
    let form = |focus: i32| {
        let field = |number, marks: &str| {
            node(
                "EditText",
                &format!(r#"{marks} focused="{}" {CLICKABLE}"#, number == focus),
                row(number),
                "",
            )
        };
        [field(0, r#"resource-id="card""#)
            + &field(1, r#"resource-id="pin" password="true""#)
            + &button("Next", row(2))]
    };
    let shown = [button(&format!("Saved: {}", PASSWORD.replace('&', "&amp;")), row(0))];
    let screens = [
        screen(
            "card",
            "a.Form",
            &form(0),
            vec![edge("text", row(0), "pin"), edge("tap", row(2), "saved")],
        ),
        screen("pin", "a.Form", &form(1), vec![edge("tap", row(2), "saved")]),
        screen("saved", "a.Saved", &shown, vec![]),
    ];
    let (desk, port) = (Desk::new(), free_port());
    desk.write("app.json", shrunk(&app(&screens)));
    let mut portal = desk.spawn(&format!(
        "portal open --sim app.json --listen 127.0.0.1:{port} --idle-limit 8s {EASY}"
    ));
    let (links, mut browser) = (links(&mut portal), Browser::start());
    start(&mut browser, &links[0]);
    browser.read("Next");
    tap_row(&mut browser, 0, 384.0);
    for (kind, text) in [("text", "4111"), ("password", PASSWORD)] {
        wait_until("the box fits the field", || {
            browser.evaluate("document.querySelector('#text').type") == kind
        });
        browser.click("#text");
        browser.type_text(text);
        browser.click("#type");
    }
    browser.read("You were idle");
    browser.click("#resume");
    browser.wait_for("document.querySelector('#screen').checkVisibility()");
    tap_row(&mut browser, 2, 384.0);
    await_screens(&mut browser, 2);
    portal.signal("INT");
    Finished::of(portal).expect(0, &[]);
    let stored = files(&desk.path("out"));
    assert!(
        stored
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("Saved: ${typed password 1}"))
    );
    assert_password_is_nowhere(stored);
}
