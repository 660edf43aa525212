//! Finding things on the dashboard: a crash's files, an old campaign, and the way back.

use serde_json::json;
use tapswarm_testkit::{Browser, Key, S3Server};

use super::proxy::{Fault, Proxy};
use crate::fleet::access::{HOST, OPERATOR, guarded_fleet};
use crate::fleet::dashboard::sign_in;
use crate::fleet::harness::{Fleet, list, text, wait_for_words};
use crate::fleet::http::get;
use crate::support::small_shop;

const LINKED: &str = "[...document.querySelectorAll('main a[title]')].map(it => it.title)";

#[test]
fn a_crash_in_s3_has_an_address_and_files_and_its_report_goes_back_in_each_browser() {
    let (s3, mut fleet) = (S3Server::with_bucket("results"), guarded_fleet());
    s3.variables().into_iter().for_each(|(name, value)| fleet.desk.export(name, value));
    fleet.desk.write("mines.json", small_shop());
    let flags = format!(
        "--listen 127.0.0.1:{} --tokens tokens.toml --artifacts s3://results/fleet",
        fleet.port
    );
    let mut coordinator = fleet.desk.spawn(&format!("coordinator {flags}"));
    wait_for_words(&mut coordinator, "listening on");
    let _host = fleet.host("a", 1, &format!("--token {HOST}"));
    let submitted = fleet.desk.json("submit --sim mines.json --steps 40 --throttle 40ms --json");
    let id = text(&submitted["id"]).to_owned();
    fleet.finish(&id);
    let found = |words| {
        get(fleet.port, &format!("/api/finished?words={words}"), Some(OPERATOR)).1.contains(&id)
    };
    assert_eq!(["crashes", "completed"].map(found), [true, false]);
    let folder = text(&fleet.desk.report(&id)["crashes"][0]["folder"]).to_owned();
    let (home, name) =
        (format!("http://127.0.0.1:{}/", fleet.port), folder.replace("crashes/", ""));

    for mut browser in Browser::each() {
        // As a colleague would, who was sent the link and has yet to sign in.
        browser.open(&format!("{home}report#{id}/crash-{name}"));
        sign_in(&mut browser, OPERATOR);
        browser.read("Download");
        browser.audit("dashboard-report");
        browser.enter_frame();
        browser.wait_for("scrollY > 0 && document.querySelector('.crash:target').open");
        browser.click(".crash .copy");
        browser.read("Copied");
        for section in ["coverage", "phones", "graph"] {
            browser.click(&format!("nav a[href='#{section}']"));
            browser.wait_for(&format!("location.hash == '#{section}'"));
        }
        browser.go_back();
        browser.wait_for(
            "location.hash == '#phones' && document.querySelector('#chart').children.length > 0",
        );
        browser.leave_frame();
        browser.wait_for("location.hash.endsWith('/phones')");
        let command = browser.paste();
        fleet.desk.paste(&command, &fleet.desk.path("state")).expect(1, &["still there"]);

        browser.enter_frame();
        browser.click("a[href$='/stack.txt']");
        browser.leave_frame();
        browser.read("All files of this finding");
        browser.read("Cart.pay(Cart.java:41)");
        browser.audit("dashboard-file");
        // Back leads to the crash whose file it was, and then to the section that was open before.
        for place in [format!("crash-{name}"), "coverage".to_owned()] {
            browser.leave_frame();
            browser.go_back();
            browser.read("Back to the campaign");
            browser.enter_frame();
            browser.wait_for(&format!("location.hash == '#{place}' && scrollY > 0"));
        }

        browser.open(&format!("{home}#/campaigns/{id}"));
        browser.read("Open the report");
        browser.audit("dashboard-finished-campaign");
        browser.tab_to("td a");
        browser.press(Key::ENTER);
        browser.read("Show in the report");
        assert_eq!(browser.evaluate("location.hash"), format!("#/campaigns/{id}/{folder}"));
        let files = crate::support::files(&fleet.desk.path(&id).join(&folder));
        assert_eq!(browser.texts("td a").len(), files.len());
        browser.audit("dashboard-crash");
        browser.click("a[href$='replay-01.png']");
        browser.wait_for("document.querySelector('main img').naturalWidth > 0");
        browser.open(&format!("{home}#/campaigns/{id}/{folder}/nothing.txt"));
        browser.read("have no such file");
    }
}

#[test]
fn after_back_a_report_is_at_its_place_however_late_it_and_its_size_come() {
    let fleet = Fleet::new();
    fleet.desk.write("mines.json", small_shop());
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("a", 1, ""));
    let submitted = fleet.desk.json("submit --sim mines.json --steps 40 --throttle 40ms --json");
    let (id, proxy) = (text(&submitted["id"]), Proxy::to(fleet.port));
    fleet.finish(id);
    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/report#{id}/phones", proxy.port));
    browser.enter_frame();
    browser.read("Coverage");
    browser.leave_frame();
    browser.click("#back");
    browser.read("Open the report");

    proxy.fail(Fault::SlowApi);
    browser.go_back();
    browser.read("Back to the campaign");
    // A frame from the history would ask for the report too, and two answers leave it blank.
    assert_eq!(browser.evaluate("frames.length"), 0);
    browser.evaluate("document.body.style.display = 'none'");
    proxy.fail(Fault::None);
    browser.enter_frame();
    browser.wait_for("document.readyState == 'complete' && location.hash == '#phones'");
    browser.leave_frame();
    browser.evaluate("document.body.style.display = ''");
    browser.enter_frame();
    browser.wait_for("location.hash == '#phones' && scrollY > 0");
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn finished_campaigns_are_paged_and_searched_and_back_returns_to_the_same_row() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let long = fleet.submit("--steps 9 --team marathon");
    let mut ended = Vec::from_iter((0..32).map(|_| fleet.submit("--steps 9")));
    ended.push(long);
    for id in &ended {
        fleet.desk.run(&format!("cancel {id}")).expect(0, &[]);
        fleet.wait_for(id, "it ends", |it| it["phase"] == "finished");
    }
    ended.reverse();
    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/", fleet.port));
    browser.read("marathon");
    assert_eq!(browser.evaluate(LINKED), json!(ended[..30]));
    browser.click(&format!("a[title='{}']", ended[25]));
    browser.read("priority");
    browser.go_back();
    browser.read("marathon");
    assert!(browser.evaluate("scrollY").as_f64() > Some(500.0));

    browser.click("main a[href='#/finished']");
    browser.click("nav.pages a");
    browser.read("← Latest");
    assert_eq!(browser.evaluate(LINKED), json!(ended[30..]));
    browser.tab_to("input[type=search]");
    browser.type_text("Marathon cancelled");
    browser.press(Key::ENTER);
    browser.read("marathon");
    assert_eq!(browser.evaluate(LINKED), json!(ended[..1]));
    browser.audit("dashboard-search");
}

#[test]
fn the_queue_is_in_the_schedulers_order() {
    let fleet = Fleet::new();
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("a", 1, ""));
    let submit = |team| fleet.submit(&format!("--duration 1h --team {team}"));
    let running = submit("busy");
    fleet.wait_for_leases(&running, 1);
    // The team that holds no phone goes first, though it asked later.
    let waiting = ["busy", "idle"].map(submit);
    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/", fleet.port));
    browser.read("idle · ");
    assert_eq!(list(&browser.evaluate(LINKED))[1..], [json!(waiting[1]), json!(waiting[0])]);
}

#[test]
fn on_a_phone_the_reasons_and_the_buttons_are_on_the_screen() {
    let fleet = Fleet::new();
    let (_coordinator, _host) = (fleet.coordinator(""), fleet.host("a", 1, ""));
    fleet.submit("--duration 1h");
    fleet.submit("--steps 9 --label absent");
    let mut browser = Browser::start();
    browser.resize(390, 780);
    browser.open(&format!("http://127.0.0.1:{}/", fleet.port));
    browser.read("waiting for phones");
    let inside = "[...document.querySelectorAll('main :is(button, .detail)')].every(it => it.getBoundingClientRect().right < 390)";
    assert_eq!(browser.evaluate(inside), true);
}
