//! `--hotspots`, wherever it is taken.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Desk, SHOP, count, files};

const RUN: &str = "run --sim shop.json --steps 60 --seed 1 --screenshots 0";
const TABLE: &str =
    "Activity;Visits\r\n.Hidden;5.000\r\norg.example.shop/.Cart;4.000\r\n.Home;1.000\r\n";

#[test]
fn a_table_gives_the_rate_and_is_kept_for_rebuilding() {
    let desk = Desk::new();
    fs::create_dir(desk.path("ci")).unwrap();
    let utf16 =
        format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    desk.write("ci/visits.csv", utf16);
    desk.write("ci/campaign.toml", "hotspots = 'visits.csv'");
    desk.run(&format!("{RUN} ci/campaign.toml --out out")).expect(1, &[]);

    let report = desk.report("out");
    let traces = desk.traces("out");
    let in_app = traces[0].steps().filter(|step| step.from.is_some()).count() as f64;
    let hotspots = &report["hotspots"];
    let cart = &hotspots["activities"][1];
    assert_eq!((&cart["activity"], count(&cart["visits"])), (&json!(format!("{SHOP}.Cart")), 4000));
    let rate = hotspots["visit_rate"].as_f64().unwrap();
    assert!(rate > 0.0 && (rate - count(&cart["steps"]) as f64 / in_app).abs() < 1e-9, "{rate}");
    assert_eq!(hotspots["unreached"], json!([format!("{SHOP}.Hidden")]));
    assert_eq!(&report["crashes"][0]["heat"], cart);

    let before = files(&desk.path("out"));
    fs::remove_dir_all(desk.path("ci")).unwrap();
    desk.run("report out").expect(1, &[]);
    assert!(before == files(&desk.path("out")));

    desk.run(&format!("{RUN} --out out")).expect(1, &[]);
    assert_eq!(desk.report("out")["hotspots"], Value::Null);
    desk.run("report out --hotspots out/earlier-1/hotspots.json").expect(1, &[]);
    assert_eq!(desk.report("out"), report);
}

#[test]
fn traces_give_the_heat_of_a_finished_campaign() {
    let desk = Desk::new();
    desk.run(&format!("{RUN} --out out")).expect(1, &[]);
    desk.run("report out --hotspots out/traces").expect(1, &[]);
    let report = desk.report("out");
    let heats = report["hotspots"]["activities"].as_array().unwrap();
    assert!(heats.len() == 2 && heats.iter().all(|heat| heat["visits"] == heat["steps"]));
}

#[test]
fn another_apps_table_is_a_warning() {
    let desk = Desk::new();
    desk.write("other.tsv", "org.example.mail.Inbox\t12");
    desk.run(&format!("{RUN} --hotspots other.tsv --out out"))
        .expect(1, &["warning: no name given for hotspots", "org.example.mail.Inbox"]);
    assert_eq!(desk.report("out")["hotspots"]["visit_rate"], Value::Null);
}

#[test]
fn bad_visits_are_refused_before_anything_starts() {
    let desk = Desk::new();
    desk.write("bad.csv", "activity,visits\n.Home,3\n.Cart,many");
    for folder in ["empty", "users"] {
        fs::create_dir(desk.path(folder)).unwrap();
    }
    desk.write("users/monday.json", "{\"format\": 1,\n\"package\": 7}");
    for (path, words) in [
        ("bad.csv", &["bad.csv", "line 3", "many"][..]),
        ("missing.csv", &["cannot read missing.csv"]),
        ("empty", &["holds no .jsonl or .json trace"]),
        ("users", &["monday.json", "line 2"]),
    ] {
        desk.run(&format!("{RUN} --hotspots {path} --out out")).expect(2, words);
    }
    assert!(!desk.path("out").exists());
    desk.write("good.csv", TABLE);
    desk.run("report empty --hotspots good.csv").expect(2, &["holds no traces"]);
    assert!(files(&desk.path("empty")).is_empty());
}
