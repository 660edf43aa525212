//! Builds that a careless gate would pass, on our own store and on the corpus's shop.

use std::fs;

use serde_json::json;
use tapswarm_testkit::corpus;

use super::store::{CAMPAIGN, Store, crash_folder, new_crashes, page, rechecks};
use crate::models::{app, screen};
use crate::support::{Desk, files};
use crate::toolkits;

/// The desk has `campaign.toml`, and a model for each build.
fn check_builds(
    desk: &Desk,
    flags: &str,
    [healthy, moved, dead, second_error]: [&str; 4],
    login: &str,
) {
    let run = |more: &str| desk.run(&format!("run campaign.toml {flags} {more}"));
    run("--out main").expect(1, &[]);
    let mut replays = files(&desk.path("main/crashes")).into_iter();
    let (file, _) = replays
        .find(|(name, bytes)| {
            name.ends_with("replay.json") && String::from_utf8_lossy(bytes).contains("Dark mode")
        })
        .expect("its replay");
    let replay = |more: &str| desk.run(&format!("replay main/crashes/{} {more}", file.display()));
    replay(&format!("--sim {healthy}")).expect(3, &["\"log in\"", "--campaign"]);
    replay(&format!("--sim {healthy} --campaign campaign.toml")).expect(1, &["still there"]);
    replay(&format!("--sim {moved} --campaign campaign.toml --json"))
        .expect(3, &[r#""result":"lost""#]);

    let branch =
        |build: &str| run(&format!("--sim {build} --baseline main --fail-on new --out branch"));
    branch(healthy).expect(0, &[]);
    branch(dead).expect(3, &["where its baseline had reached"]);
    let report = desk.report("branch");
    assert!(
        rechecks(&report).contains(&"lost") && !rechecks(&report).contains(&"fixed"),
        "{report}"
    );
    branch(second_error).expect(1, &["new: no error page", "known: no error page"]);
    let report = desk.report("branch");
    let [new] = new_crashes(&report)[..] else { panic!("{report}") };
    assert!(new["message"].to_string().to_lowercase().contains("cart"), "{new}");

    let text = fs::read_to_string(desk.path("campaign.toml")).expect("it exists");
    desk.write("campaign.toml", text.replace(login, "Welcom"));
    run("--out typo").expect(3, &["never got past a login", "check its `when`"]);
}

#[test]
fn each_broken_build_of_the_store_gets_its_verdict() {
    let desk = Store::healthy().desk("");
    let moved = Store::healthy()
        .with(page(
            "Settings",
            &[("Units", "Settings"), ("Font", "Settings"), ("Sounds", "Settings")],
        ))
        .with(page("Help", &[("Dark mode", "@crash:dark")]));
    desk.write("moved.json", moved.model());
    desk.write(
        "dead.json",
        Store::healthy()
            .with(page("Home", &[("Profile", "Home"), ("Cart", "Home"), ("Help", "Home")]))
            .model(),
    );
    desk.write(
        "second.json",
        Store::healthy().with(page("Cart", &[("Coupon", "Something went wrong")])).model(),
    );
    check_builds(
        &desk,
        "--phones 2 --steps 150",
        ["app.json", "moved.json", "dead.json", "second.json"],
        "Welcome",
    );
}

fn desk_of(case: &str) -> Desk {
    let desk = Desk::new();
    for (name, bytes) in files(&corpus().join("cases").join(case)) {
        desk.write(&name.to_string_lossy(), bytes);
    }
    desk
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn each_broken_build_of_the_corpus_gets_its_verdict() {
    let builds = [
        "healthy.json.xz",
        "button-moved.json.xz",
        "dead-after-login.json.xz",
        "second-error-page.json.xz",
    ];
    check_builds(
        &desk_of("shop"),
        "--phones 4 --steps 2000 --seed 1 --screenshots 0 --without model",
        builds,
        "Welcome back",
    );
    let desk = desk_of("secret-in-label");
    desk.run("run campaign.toml --screenshots 0")
        .expect(1, &["1 distinct crash", "invariant no error"]);
}

#[test]
fn a_breach_is_gone_only_if_its_invariant_was_checked() {
    let desk = Store::healthy().desk("");
    desk.run("run campaign.toml --steps 200 --out main").expect(1, &[]);
    let report = desk.report("main");
    let breach = report["crashes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|crash| crash["kind"] == "invariant")
        .unwrap();
    let replay = format!("replay main/{} --sim app.json", breach["folder"].as_str().unwrap());
    desk.write("lax.toml", CAMPAIGN.split("[[steering.invariant]]").next().unwrap());
    desk.run(&format!("{replay} --campaign lax.toml")).expect(3, &["was not checked"]);
    desk.write("app.json", Store::healthy().with(page("Orders", &[("Track", "Orders")])).model());
    desk.run(&format!("{replay} --campaign campaign.toml")).expect(0, &["gone"]);
}

#[test]
fn a_baselines_replay_is_no_occurrence() {
    let desk = Store::healthy().desk("");
    desk.run("run campaign.toml --steps 200 --out main").expect(1, &[]);
    desk.run("run campaign.toml --steps 6 --baseline main --fail-on new --out short")
        .expect(0, &[]);
    assert!(desk.path(&crash_folder(&desk, "short")).join("replay.json").is_file());
    let report = desk.report("short");
    assert_eq!(
        json!([&report["crashes"][0]["occurrences"], &report["crashes"][1]["occurrences"]]),
        json!([0, 0])
    );
}

#[test]
fn a_crash_on_a_page_whose_title_is_content_can_be_gone() {
    let model = |buy: &str| {
        let mut product = toolkits::page("product", &[("Buy", buy)]);
        let looks = (b'a'..=b'z').map(|letter| {
            toolkits::look(&format!("Kettle {}", char::from(letter)), &[("Buy", buy)])
        });
        product["xml"] = screen("", "", &Vec::from_iter(looks), vec![])["xml"].take();
        app(&[toolkits::page("Home", &[("Offer", "product")]), product]).to_string()
    };
    let desk = Desk::new();
    desk.write("app.json", model("@crash:buy"));
    desk.run("run --sim app.json --steps 60 --seed 1 --screenshots 0 --out main").expect(1, &[]);
    desk.write("app.json", model("product"));
    desk.run(&format!("replay {} --sim app.json", crash_folder(&desk, "main")))
        .expect(0, &["gone"]);
}
