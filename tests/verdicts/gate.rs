//! What a campaign must have done to pass, the mute list, and the one verdict in every file.

use std::fs;

use super::store::{CAMPAIGN, Store, crash_folder, page};
use crate::support::{Desk, SHOP};

fn sound() -> Store {
    Store::healthy()
        .with(page("Settings", &[("Units", "Settings")]))
        .with(page("Orders", &[("Track", "Orders")]))
}

/// Every file in `out` tells the same as the exit status, also once the report is built again.
#[track_caller]
pub fn assert_one_verdict(desk: &Desk, out: &str, status: i32, words: &str) {
    let read = |name: &str| fs::read_to_string(desk.path(out).join(name)).expect("the file exists");
    for _ in 0..2 {
        let junit = read("junit.xml");
        assert_eq!(
            [junit.contains("<failure"), junit.contains("<error")],
            [status == 1, status == 3],
            "{junit}"
        );
        assert_eq!(desk.report(out)["verdict"] == "could_not_explore", status == 3);
        for name in ["report.json", "report.html", "junit.xml", "summary.md"] {
            assert!(read(name).contains(words), "{name} lacks {words:?}");
        }
        desk.run(&format!("report {out}")).expect(status, &[]);
    }
}

#[test]
fn a_required_screen_must_be_reached() {
    let desk = sound().desk("[gate]\nrequired_screens = ['settings', 'Main']");
    desk.run("run campaign.toml --steps 150 --out out").expect(0, &[]);
    desk.write("app.json", sound().with(page("Profile", &[("Orders", "Orders")])).model());
    desk.run("run campaign.toml --steps 150 --out out").expect(3, &["required: \"settings\""]);
    assert_one_verdict(&desk, "out", 3, "missed screens that are required");
}

#[test]
fn a_campaign_that_is_short_or_already_logged_in_passes_and_one_at_the_login_does_not() {
    let desk = sound().desk("");
    desk.run("run campaign.toml --steps 150 --out main").expect(0, &[]);
    for flags in ["--steps 8", "--steps 30 --phones 4", "--steps 150 --strategy monkey"] {
        desk.run(&format!("run campaign.toml --baseline main {flags}")).expect(0, &[]);
    }
    desk.write(
        "inside.json",
        sound().model().replace(r#""launch":["Welcome"]"#, r#""launch":["Home"]"#),
    );
    desk.run("run campaign.toml --sim inside.json --steps 150 --baseline main")
        .expect(0, &["never matched"]);
    let plain = CAMPAIGN.split("[[").next().unwrap();
    desk.write("plain.toml", plain);
    desk.run("run plain.toml --steps 150 --out out").expect(3, &["give it a script"]);
    assert_one_verdict(&desk, "out", 3, "never got past a login");
    desk.write(
        "plain.toml",
        format!("{plain}[gate]\npast_login = false\nmin_baseline_percent = 0"),
    );
    desk.run("run plain.toml --steps 150 --baseline main").expect(0, &[]);
}

#[test]
fn a_muted_crash_is_shown_and_fails_nothing_until_its_end_date() {
    let desk = Store::healthy().with(page("Orders", &[("Track", "Orders")])).desk("");
    let run = |mute: &str| {
        desk.write("campaign.toml", format!("{CAMPAIGN}[[mute]]\nreason = 'ticket 12'\n{mute}"));
        desk.run("run campaign.toml --steps 150 --out out")
    };
    run("frame = 'Screen.dar'").expect(1, &[]);
    let signature = crash_folder(&desk, "out").rsplit('-').next().unwrap().to_owned();
    for mute in [
        &format!("signature = '{signature}'"),
        "exception = 'IllegalStateException'",
        "frame = 'Screen.dark'\nuntil = 2999-01-31",
    ] {
        run(mute).expect(0, &["1 distinct crash"]);
        assert_one_verdict(&desk, "out", 0, "ticket 12");
    }
    run("frame = 'Screen.dark'\nexception = 'StateException'").expect(1, &[]);
    run("frame = 'Screen.dark'\nuntil = '2020-01-31'").expect(1, &["ended on 2020-01-31"]);
    assert_one_verdict(&desk, "out", 1, "IllegalStateException");
    run("").expect(2, &["give a `signature`"]);
    run("signature = 'abc'").expect(2, &["16 hexadecimal digits"]);
}

#[test]
fn check_warns_of_likely_slips_and_an_error_shows_the_right_form() {
    let desk = sound().desk("");
    let check = |old: &str, new: &str| {
        desk.write("campaign.toml", CAMPAIGN.replace(old, new));
        desk.run("check campaign.toml")
    };
    check("${password}", "$password").expect(0, &["write ${password}"]);
    check(
        "[[steering.invariant]]",
        "[[steering.avoid]]\nactivity = 'Billing'\n[[steering.invariant]]",
    )
    .expect(0, &["no activity Billing"]);
    check(r#"{ tap = { text = "Sign in" } }"#, r#"{ tap = "Sign in" }"#).expect(2, &["{ text = "]);
    assert!(!check("seed", "seed").output.contains("warning"));
}

#[test]
fn a_required_screen_counts_although_its_title_holds_an_accounts_value() {
    let desk = sound().desk("[gate]\nrequired_screens = ['Settings']");
    desk.write("accounts.csv", "user,password\nting,hunter22");
    desk.run("run campaign.toml --steps 150").expect(0, &[]);
    desk.write("accounts.csv", b"user,password\nting,Gr\xfc\xdfe");
    desk.run("check campaign.toml").expect(2, &["not UTF-8"]);
}

#[test]
fn a_mute_by_frame_hides_no_occurrence_that_lacks_the_frame() {
    let store = sound().with(page("Help", &[("Offer", "@crash:ad"), ("Pay", "@crash:pay")]));
    let mut model: serde_json::Value = serde_json::from_str(&store.model()).unwrap();
    for (name, caller) in [("ad", "ads.Banner.show"), ("pay", "Checkout.pay")] {
        let frames =
            ["Text.a", "Text.b", "Text.c", caller].map(|it| format!("{SHOP}.{it}(A.java:1)"));
        model["crashes"][name] = model["crashes"]["ad"].clone();
        model["crashes"][name]["frames"] = frames.to_vec().into();
    }
    let desk = store.desk("");
    desk.write("app.json", model.to_string());
    let mute = |frame: &str| format!("[[mute]]\nreason = 'known'\nframe = '{SHOP}.{frame}'\n");
    let (of_ad, of_pay) = (mute("ads.*"), mute("Checkout"));
    for (mutes, status) in [(&of_ad, 1), (&of_pay, 1), (&(of_ad.clone() + &of_pay), 0)] {
        desk.write("campaign.toml", format!("{CAMPAIGN}{mutes}"));
        desk.run("run campaign.toml --steps 150").expect(status, &["1 distinct crash"]);
    }
}

#[test]
fn a_crash_during_the_login_is_reported_and_the_login_is_tried_again() {
    let store = sound();
    let desk = store.desk("");
    let campaign =
        CAMPAIGN.replace("\"Sign in\" } },", "\"Sign in\" } }, { wait_for = { text = 'Home' } },");
    desk.write("campaign.toml", campaign);
    let mut model: serde_json::Value = serde_json::from_str(&store.model()).unwrap();
    let with_crash: serde_json::Value = serde_json::from_str(&Store::healthy().model()).unwrap();
    model["crashes"] = with_crash["crashes"].clone();
    let sometimes = serde_json::json!(["Home", "Home", "Home", "@crash:dark"]);
    for (outcomes, has_got_in) in [(sometimes, true), (serde_json::json!(["@crash:dark"]), false)] {
        model["screens"][0]["edges"][1]["to"] = outcomes;
        desk.write("app.json", model.to_string());
        desk.run("run campaign.toml --phones 4 --steps 200 --triage 0 --out out")
            .expect(1, &["1 distinct crash"]);
        let steps = desk.report("out")["steps"].as_u64().unwrap();
        assert_eq!(steps > 700, has_got_in, "{steps}");
    }
}
