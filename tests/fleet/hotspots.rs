//! Users' visits stay with the client, which adds them to a fleet's results.

use serde_json::Value;

use super::harness::{Fleet, list, submission, text};

#[test]
fn submit_and_fetch_add_hotspots_to_what_they_download() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 1, ""));
    let desk = &fleet.desk;
    desk.write("bad.csv", ".Home,many");
    desk.run(&submission("--wait --hotspots bad.csv")).expect(2, &["line 1"]);
    desk.run("run --sim mines.json --steps 40 --screenshots 0 --out users").expect_explored();
    desk.run(&submission("--steps 20 --wait --hotspots users --out out")).expect_explored();
    let report = desk.report("out");
    assert!(report["hotspots"]["visit_rate"].as_f64().unwrap() > 0.0);

    let listed = desk.json("status --json");
    let [status] = list(&listed["campaigns"]) else { panic!("{listed}") };
    let fetch = format!("fetch {} --out out", text(&status["id"]));
    desk.run(&fetch).expect(0, &[]);
    assert_eq!(desk.report("out")["hotspots"], Value::Null);
    desk.run(&format!("{fetch} --hotspots users")).expect(0, &[]);
    assert_eq!(desk.report("out"), report);
    desk.write("other.csv", "org.example.mail.Inbox,1");
    desk.run(&format!("{fetch} --hotspots other.csv")).expect(0, &["there is no visit rate"]);
}
