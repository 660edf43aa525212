//! Findings beyond crashes are shown, and fail a job only if the campaign file says so.

use serde_json::json;

use super::gate::assert_one_verdict;
use crate::models::{CLICKABLE, app, node, row, screen};
use crate::support::{Desk, SHOP};
use crate::toolkits::button;

#[test]
fn a_finding_fails_nothing_by_default_and_is_compared_with_the_baselines() {
    let desk = Desk::new();
    let build = |attributes: &str| {
        let icon = node(
            "ImageButton",
            &format!(r#"resource-id="share" {attributes} {CLICKABLE}"#),
            row(1),
            "",
        );
        desk.write(
            "app.json",
            app(&[screen("home", "Main", &[button("Open", row(0)) + &icon], vec![])]).to_string(),
        );
    };
    let run =
        |flags: &str| desk.run(&format!("run {flags} --sim app.json --steps 20 --screenshots 0"));
    build("");
    run("--out main").expect(0, &["0 distinct crashes", "1 other finding"]);
    assert_one_verdict(&desk, "main", 0, SHOP);
    let report = desk.report("main");
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(
        json!([report["verdict"], report["crashes"], finding["kind"], finding["severity"]]),
        json!(["clean", [], "unlabelled_target", "minor"])
    );
    let replay = format!("replay main/{} --sim app.json", finding["folder"].as_str().unwrap());
    desk.run(&replay).expect(1, &["still there"]);

    desk.write("strict.toml", "gate.failing_findings = ['unlabelled_target']");
    run("strict.toml --out strict").expect(1, &[]);
    assert_one_verdict(&desk, "strict", 1, "has no label");
    run("strict.toml --baseline main --fail-on new --out same").expect(0, &[]);
    assert_eq!(desk.report("same")["findings"][0]["status"], "known");
    build(r#"content-desc="Share""#);
    run("strict.toml --baseline main --out branch").expect(0, &[]);
    assert_eq!(desk.report("branch")["findings"], json!([]));
    desk.run(&replay).expect(0, &["gone"]);
}
