//! Scripts, accounts and rules in whole campaigns.

use std::fs;

use tapswarm_core::{Action, ActionKind, StrategyName};
use tapswarm_testkit::Browser;

use super::bank::{self, assert_no_secret, assert_safe_with_own_accounts, crashes, edit, screens};
use crate::fleet::harness::Fleet;
use crate::over_adb::Lab;
use crate::support::{Desk, files};

const UNSTEERED: &str = "[steering]\n[[steering.script]]\nname = 'in'\nsteps = [
    { type = '${user}', into.id = 'user' }, { type = '${password}', into.id = 'password' },
    { tap.text = 'Sign in' }, { wait_for.text = 'Hello, ${user}' }]";

#[test]
fn ten_phones_of_every_strategy_log_in_apart_touch_nothing_avoided_and_tell_no_secret() {
    let mut desk = bank::desk("");
    desk.export("TAPSWARM_LOG", "debug");
    for strategy in StrategyName::AUTOMATED {
        let flags =
            format!("--strategy {strategy} --steps 100 --seed 1 --motif-rate 10 --out {strategy}");
        let ran = desk.run(&format!("run bank.toml {flags} --screenshots 1"));
        ran.expect_explored();
        assert_safe_with_own_accounts(&desk, strategy, 10);
        assert_no_secret(
            files(&desk.path(strategy)).into_iter().chain([("output".into(), ran.output.into())]),
        );
    }
}

#[test]
fn without_its_rules_the_bank_is_harmed() {
    let desk = bank::desk("");
    desk.write(
        "plain.toml",
        format!("sim = 'bank.json'\nphones = 5\naccounts.file = 'bank-accounts.csv'\n{UNSTEERED}"),
    );
    desk.run("run plain.toml --steps 40 --seed 1 --triage 0 --screenshots 0 --out out")
        .expect(1, &[]);
    assert!(crashes(&desk.report("out")).iter().any(|it| it == "paid" || it == "logged_out"));
}

#[test]
fn links_texts_disturbances_and_invariants_find_what_taps_cannot_and_it_replays() {
    let desk = bank::desk("");
    edit(
        &desk,
        "bank.toml",
        "[steering]",
        "[steering]\ndisturbance_rate = 10\nfocus = ['Transfer', 'Loans']",
    );
    desk.run("run bank.toml --phones 2 --steps 500 --seed 1 --screenshots 0 --out out")
        .expect(1, &["1 rule never matched: focus Loans"]);
    let report = desk.report("out");
    assert_eq!(crashes(&report), ["dark", "no error page", "rotated"]);
    assert!(screens(&desk, "out").iter().all(|seen| seen.contains(&"offers".to_owned())));
    let traces = desk.traces("out");
    let into_avoided = traces.iter().flat_map(|it| it.steps()).filter(|it| {
        it.target.as_deref() == Some("Button \"Close account\"")
            && matches!(it.action, Action::Tap { .. })
    });
    assert!((1..=2).contains(&into_avoided.count()));
    for crash in report["crashes"].as_array().unwrap() {
        assert_eq!(crash["replay_verdict"], "always", "{crash}");
        let replay =
            format!("replay out/{} --sim bank.json", crash["replay_file"].as_str().unwrap());
        desk.run(&format!("{replay} --campaign bank.toml")).expect(1, &["still there"]);
        desk.run(&replay).expect(3, &["cannot tell"]);
    }
}

#[test]
fn a_focus_gets_more_of_the_steps() {
    let desk = bank::desk("");
    let steps_in_statements = |out: &str| {
        desk.run(&format!("run bank.toml --phones 2 --steps 300 --seed 1 --strategy fastbot --triage 0 --screenshots 0 --out {out}")).expect_explored();
        let targets = desk
            .traces(out)
            .into_iter()
            .flat_map(|it| Vec::from_iter(it.steps().filter_map(|it| it.target.clone())));
        targets.filter(|it| it.contains("Export") || it.contains("Older")).count()
    };
    let usual = steps_in_statements("usual");
    edit(&desk, "bank.toml", "[steering]", "[steering]\nfocus = ['.Statements']");
    assert!(steps_in_statements("focused") > usual * 3 / 2);
}

#[test]
fn a_failed_login_behind_adb_fails_the_campaign_with_a_masked_screenshot() {
    let desk = bank::desk("");
    edit(&desk, "bank.toml", "sim = \"bank.json\"\nphones = 10", "");
    edit(&desk, "bank.toml", "[steering]", "[steering]\ndisturbance_rate = 50");
    let lab = Lab::new(&desk, 1, "bank.json");
    let ran = lab.run(&desk, "bank.toml --steps 40 --seed 1 --triage 0 --screenshots 0");
    ran.expect_explored();
    assert_safe_with_own_accounts(&desk, "out", 1);
    assert!(screens(&desk, "out")[0].contains(&"offers".to_owned()));
    // adb reaches this phone through its network.
    let kinds = Vec::from_iter(desk.traces("out")[0].steps().map(|it| it.action.kind()));
    assert!(kinds.contains(&ActionKind::Rotate) && !kinds.contains(&ActionKind::NetworkOff));

    edit(&desk, "bank-accounts.csv", "Sésame&0", "Sésame&wrong");
    lab.run(&desk, "bank.toml --steps 40").expect(
        3,
        &["\"log in\" failed", "still matches the script's `when` (activity .Login)", ".png"],
    );
    let picture =
        desk.report("out")["steering"]["scripts"][0]["picture"].as_str().unwrap().to_owned();
    let picture = image::open(desk.path("out").join(picture)).unwrap().into_rgb8();
    let width = picture.width();
    let mut field =
        (0..360).flat_map(|x| (42..98).map(move |y| (x * width / 360, y * width / 360)));
    assert!(field.all(|(x, y)| picture.get_pixel(x, y).0 == [64; 3]));
    assert_no_secret(files(&desk.path("out")));
    let mut browser = Browser::start();
    browser.open_file(&desk.path("out/report.html"), "");
    browser.read("every step ran");
    let shown = "document.querySelector('.routine img').naturalWidth > 0";
    assert_eq!(browser.evaluate(shown), true);
    browser.audit("report-steering");
}

#[test]
fn a_fleet_gives_each_phone_its_own_account_and_keeps_no_secret() {
    let fleet = Fleet::new();
    let desk = &fleet.desk;
    bank::furnish(desk, "");
    fs::copy(desk.path("bank.json"), desk.path("mines.json")).unwrap();
    let services = [fleet.coordinator(""), fleet.host("a", 2, ""), fleet.host("b", 2, "")];
    let submit =
        "submit bank.toml --strategy fastbot --throttle 10ms --steps 60 --screenshots 0 --wait";
    desk.run(&format!("{submit} --phones 11")).expect(2, &["the table of accounts has 10"]);
    desk.run(&format!("{submit} --phones 4 --min-phones 4 --out out")).expect_explored();
    assert_safe_with_own_accounts(desk, "out", 4);
    let logs =
        services.iter().map(|it| it.output()).chain([desk.json("status --json").to_string()]);
    let kept = ["out", "artifacts", "state"].into_iter().flat_map(|it| files(&desk.path(it)));
    assert_no_secret(kept.chain(logs.map(|log| ("a log".into(), log.into()))));
}

#[test]
fn a_file_as_people_save_it_means_the_same_or_names_its_flaw() {
    let desk = bank::desk("act_blacklist_file = 'abl.txt'");
    edit(
        &desk,
        "bank.toml",
        "\"Log out\" }",
        "\"Log out\" }\n[[steering.avoid]]\nwidget.text = '退出登录'",
    );
    desk.write("abl.txt", "org.example.bank.Statements");
    let run = |out: &str| {
        desk.run(&format!("run bank.toml -p org.example.bank --phones 1 --running-minutes 1 --throttle 500 --seed 1 --screenshots 0 --out {out}")).expect_explored();
        desk.report(out)
    };
    let clean = run("clean");
    assert!(clean["activities"]["passed_names"].to_string().contains("Statements"));
    desk.write("abl.txt", "# Not these\n\n org.example.bank/.Statements");
    for name in ["bank.toml", "bank-accounts.csv", "abl.txt"] {
        let text = fs::read_to_string(desk.path(name)).unwrap().replace('\n', "  \r\n\r\n");
        desk.write(name, format!("\u{feff}{text}"));
    }
    let saved = run("saved");
    assert_eq!((&saved["coverage"], &saved["crashes"]), (&clean["coverage"], &clean["crashes"]));
    assert!(saved["steering"]["never_matched"].to_string().contains("退出登录"));

    desk.write("abl.txt", "\n\nnot a name");
    desk.run("check bank.toml").expect(2, &["abl.txt, line 3"]);
    desk.write("bank-accounts.csv", "user,password\na@bank.example,Sésame,1");
    let refused = desk.run("check bank.toml");
    refused.expect(2, &["account 1 needs 2 values"]);
    assert_no_secret([("output".into(), refused.output.into())]);
    desk.write("bank.toml", b"[[steering.avoid]]\nwidget.text = '\xcd\xcb\xb3\xf6'");
    desk.run("check bank.toml").expect(2, &["line 2", "UTF-8"]);
}

#[test]
fn init_writes_a_file_that_checks_and_a_schema_that_knows_its_keys() {
    let desk = Desk::new();
    desk.run("init --sim shop.json").expect(0, &["tapswarm check tapswarm.toml"]);
    desk.run("init").expect(2, &["tapswarm.toml"]);
    desk.write(
        "screen.xml",
        r#"<hierarchy><node text="LOG OUT" package="a.b" bounds="[0,0][9,9]"/></hierarchy>"#,
    );
    desk.run("check --screen screen.xml")
        .expect(0, &["matches: avoid 1", "will not touch: [0, 0, 9, 9]"]);
    let schema = desk.json("schema");
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["properties"]["strategy"]["enum"][0], "swarm");
    assert!(schema["definitions"]["Step"]["properties"]["type"].is_object());
    assert!(schema["definitions"]["Source"].to_string().contains("env"));
}
