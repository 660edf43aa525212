//! `report.html`, from `file://`.

use std::path::Path;

use serde_json::{Value, json};
use tapswarm_testkit::{Browser, Key};

use crate::fleet::harness::{list, text};
use crate::models::{app, edge, row, screen, shrunk};
use crate::steering::bank::{self, edit};
use crate::support::Desk;
use crate::toolkits::button;

/// The app with a login, a link, and crashes that need a rotation or an outage.
fn bank_report() -> Desk {
    let desk = bank::desk("steps = 400\nseed = 1\nwithout = ['model']");
    edit(&desk, "bank.toml", "[steering]", "[steering]\ndisturbance_rate = 10");
    // A command must carry these as they are.
    edit(&desk, "bank.json", "Continue", "Go\u{a0}on $(&apos;x&apos;)");
    desk.run("run bank.toml --phones 3 --out out").expect(1, &["3 distinct"]);
    desk
}

/// "Home" leads to "Cart items" before "Cart". Each of those has four crashes, and so has "Home" but
/// for `fixed`. "Cart" has one more if it is `broken`.
fn shelves(fixed: bool, broken: bool) -> String {
    let page = |name: &str, buttons: &[(&str, String)]| {
        let look = (0..).zip(buttons).map(|(at, (label, _))| button(label, row(at)));
        let edges = (0..).zip(buttons).map(|(at, (_, to))| edge("tap", row(at), to));
        screen(name, &format!("a.{name}"), &[look.collect()], edges.collect())
    };
    let crash = |label: &'static str| (label, format!("@crash:{label}"));
    let last = |label, crashes| if crashes { crash(label) } else { (label, "Home".to_owned()) };
    let go = |label, to: &str| (label, to.to_owned());
    shrunk(&app(&[
        page(
            "Home",
            &[
                go("Items", "CartItems"),
                crash("ant"),
                crash("bee"),
                crash("cat"),
                last("dog", !fixed),
            ],
        ),
        page(
            "CartItems",
            &[go("On", "Cart"), crash("eel"), crash("fox"), crash("gnu"), crash("hen")],
        ),
        page(
            "Cart",
            &[crash("imp"), crash("jay"), crash("koi"), crash("lark"), last("moth", broken)],
        ),
    ]))
}

fn shelves_report(flags: &str) -> (Desk, Browser) {
    let desk = Desk::new();
    desk.write("app.json", shelves(false, false));
    desk.run(&format!("run --sim app.json --steps 400 --seed 1 --without model --out out {flags}"))
        .expect(1, &["12 distinct"]);
    let browser = open(&desk, "out");
    (desk, browser)
}

fn open(desk: &Desk, out: &str) -> Browser {
    let mut browser = Browser::start();
    browser.open_file(&desk.path(out).join("report.html"), "");
    browser
}

fn open_every_crash(browser: &mut Browser) {
    browser.evaluate("document.querySelectorAll('.crash, .found').forEach(it => Object.assign(it, {hidden: false, open: true}))");
    browser.wait_for(
        "[...document.querySelectorAll('.film li')].every(it => it.querySelector('canvas'))",
    );
}

fn frames(browser: &mut Browser) -> Vec<Value> {
    let frames = "JSON.parse(document.getElementById('data').text).crashes.flatMap(it => it.replay?.frames ?? [])";
    list(&browser.evaluate(frames)).to_vec()
}

#[test]
fn a_crashs_files_open_and_its_command_works_as_copied_in_each_browser() {
    let desk = bank_report();
    let report = desk.report("out");
    for mut browser in Browser::each() {
        browser.open_file(&desk.path("out/report.html"), "");
        for crash in list(&report["crashes"]) {
            let folder = text(&crash["folder"]);
            let links = format!(
                "[...document.querySelectorAll('a[href^=\"{folder}/\"]')].map(it => it.textContent).sort()"
            );
            let files = crate::support::files(&desk.path("out").join(folder));
            assert_eq!(browser.evaluate(&links), json!(Vec::from_iter(files.keys())));
        }
        browser.tab_to(".crash[open] .copy");
        browser.press(Key::ENTER);
        browser.read("Copied");
        let command = browser.paste();
        assert!(command.contains("Go\u{a0}on $("), "{command}");
        desk.paste(&command, Path::new("/")).expect(1, &["still there"]);
        open_every_crash(&mut browser);
        browser.click("#screens button");
        browser.click("#panel .choice");
        browser.click(".widgets summary");
        browser.audit("report");
        browser.click("a[href$='/stack.txt']");
        browser.wait_for("location.pathname.endsWith('/stack.txt')");
        browser.read(text(&report["crashes"][0]["error"]));
        browser.go_back();
        browser.read("Coverage over time");
    }
}

#[test]
fn every_step_of_a_replay_has_its_picture_and_its_caption() {
    let desk = bank_report();
    // These come from the baseline's replays, and from triage that runs out of steps.
    desk.run("run bank.toml --phones 3 --baseline out --steps 7 --out again")
        .expect(1, &["3 distinct"]);
    edit(&desk, "bank.toml", "disturbance_rate = 10", "");
    desk.run("run bank.toml --phones 1 --steps 600 --triage 15 --out short").expect(1, &[]);
    let mut browser = Browser::start();
    for out in ["short", "again", "out"] {
        browser.open_file(&desk.path(out).join("report.html"), "");
        let frames = frames(&mut browser);
        assert!(
            !frames.is_empty() && frames.iter().all(|it| it["picture"].is_u64()),
            "{out}: {frames:?}"
        );
    }
    // The viewer paints each step anew.
    browser.evaluate("window.painted = new Set(); CanvasRenderingContext2D.prototype.fillText = (it) => painted.add(`${it}`)");
    open_every_crash(&mut browser);
    for frame in
        0..list(&browser.evaluate("[...document.querySelectorAll('.frame')].map(() => 0)")).len()
    {
        browser.evaluate(&format!(
            "document.querySelectorAll('.frame')[{frame}].click(); viewer.close()"
        ));
    }
    let painted = browser.evaluate(
        "['undefined', 'Rotate', 'Network off', 'Open a link'].map(it => painted.has(it))",
    );
    assert_eq!(painted, json!([false, true, true, true]));
}

#[test]
fn with_a_baseline_the_new_crash_comes_first_and_the_fixed_one_is_counted() {
    let (desk, mut browser) = shelves_report("--screenshots 0");
    desk.write("app.json", shelves(true, true));
    desk.run("run --sim app.json --steps 400 --seed 1 --without model --screenshots 0 --baseline out --out branch").expect(1, &["new: "]);
    browser.open_file(&desk.path("branch/report.html"), "");
    assert!(browser.texts(".crash .what")[0].contains("moth"));
    assert!(browser.texts(".crash[open] .what")[0].contains("new"));
    assert_eq!(browser.texts("#novelty"), ["1 new · 1 fixed"]);
    browser.audit("report-baseline");
    desk.run("report branch --baseline branch").expect(1, &[]);
    browser.open_file(&desk.path("branch/report.html"), "");
    assert_eq!(browser.texts(".crash[open]"), [""; 0]);
}

#[test]
fn a_login_is_not_unreached_and_triage_is_no_plateau() {
    let desk = bank_report();
    let mut browser = open(&desk, "out");
    assert!(
        !browser.texts("[aria-label='Unreached activities'] li").contains(&".Login".to_owned())
    );
    assert_eq!(browser.texts("[aria-label$='passed through'] li"), [".CloseAccount", ".Login"]);
    assert_eq!(desk.report("out")["activities"]["passed_names"][1], "org.example.bank.Login");
    let right = |part| {
        format!("[...chart.querySelectorAll('{part}')].at(-1).getBoundingClientRect().right")
    };
    assert_eq!(browser.evaluate(&format!("{} + 20 < {}", right(".curve"), right(".pause"))), true);

    // Too short to explore, so only the baseline's replays get anywhere.
    desk.run("run bank.toml --phones 3 --baseline out --steps 6 --out again").expect(1, &[]);
    let activities = desk.report("again")["activities"].take();
    assert!(
        list(&activities["passed_names"]).contains(&json!("org.example.bank.Settings")),
        "{activities}"
    );
}

#[test]
fn on_a_phone_and_by_keyboard_nothing_is_missing() {
    let (_desk, mut browser) = shelves_report("");
    let cells = browser.texts("td");
    open_every_crash(&mut browser);
    browser.resize(390, 780);
    assert_eq!(browser.texts("td"), cells);
    assert_eq!(browser.evaluate("[...document.querySelectorAll('.film li')].every(it => it.getBoundingClientRect().right < 390)"), true);
    browser.evaluate("location.reload()");
    browser.read("Show all 12");
    browser.evaluate("document.getElementById('more-crashes').focus()");
    browser.press(Key::ENTER);
    assert_eq!(
        browser.evaluate("document.activeElement.matches('.crash:nth-of-type(11) > summary')"),
        true
    );
    browser.tab_to("#chart");
    browser.press(Key::HOME);
    assert!(browser.texts("#readout")[0].starts_with("After 0 s: 0 states"));
    browser.press(Key::RIGHT);
    assert!(!browser.texts("#readout")[0].starts_with("After 0 s"));
}

#[test]
fn the_graphs_search_its_address_and_the_filter_do_what_they_show() {
    let (desk, mut browser) = shelves_report("--screenshots 0");
    for (query, activity) in [("cart", "a.Cart"), ("Screen.gnu", "a.CartItems"), ("ant", "a.Home")]
    {
        browser.evaluate("document.getElementById('state-search').select()");
        browser.evaluate("document.getElementById('state-search').focus()");
        browser.type_text(query);
        browser.press(Key::ENTER);
        let facts = browser.texts("#panel > small");
        assert_eq!(facts[0], activity, "{query}");
        assert_eq!(browser.evaluate("location.hash"), facts[1].replace("State ", "#state-"));
    }
    browser.click("#panel > .link");
    assert_eq!(browser.evaluate("location.hash"), "#graph");

    let last = list(&desk.report("out")["crashes"]).len();
    for filter in ["no such crash", "java"] {
        browser.click("#crash-filter");
        browser.type_text(filter);
        browser.evaluate("[...chart.querySelectorAll('.found')].at(-1).dispatchEvent(new MouseEvent('click', {bubbles: true}))");
        browser.wait_for("document.activeElement.matches('.crash:last-of-type > summary')");
        assert_eq!(browser.texts(".crash > summary").len(), last);
    }
    // The box and the list agree, whichever crash the chart opens.
    browser.open_file(&desk.path("out/report.html"), "");
    let method = browser.texts(".what code").remove(0);
    browser.click("#crash-filter");
    browser.type_text(&method);
    browser.evaluate(
        "chart.querySelector('.found').dispatchEvent(new MouseEvent('click', {bubbles: true}))",
    );
    browser.wait_for(
        "location.hash.startsWith('#crash') && document.activeElement.matches('summary')",
    );
    assert_eq!(browser.texts(".crash > summary").len(), 1);
    assert_eq!(browser.evaluate("document.getElementById('crash-filter').value"), method);
    assert_eq!(browser.errors(), [""; 0]);
}
