//! The page in a real browser.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};
use tapswarm_core::Action;
use tapswarm_core::trace::{EndReason, Incident, IncidentKind, Record};
use tapswarm_testkit::{Process, tool};

use super::fixture::{HOSTILE, Results, Trace};

const STATES: u64 = 5000;

/// Walks a tree in which state `n` leads to `4n + 1` up to `4n + 4`.
fn explore(mut trace: Trace, state: u64) -> Trace {
    for child in (4 * state + 1..=4 * state + 4).filter(|&child| child < STATES) {
        trace = explore(trace.tap(child), child).step_to(Action::Back, state);
    }
    trace
}

/// Everything that `visitor.html` and the report in its frame write to the console.
fn console_of_visit(results: &Results) -> Vec<String> {
    results.put("visitor.html", include_str!("visitor.html"));
    let mut chromium = Command::new(tool("chromium"));
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--allow-file-access-from-files", "--enable-logging=stderr"])
        .args(["--virtual-time-budget=60000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", results.path("profile").display()))
        .arg(results.path("visitor.html"));
    // A file that this process made tells who runs it. Chromium has no sandbox for root.
    if fs::metadata(results.dir()).unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    let mut browser = Process::spawn(&mut chromium);
    assert!(browser.wait().success());
    browser.output().lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned).collect()
}

#[test]
fn a_large_report_with_hostile_text_can_be_browsed() {
    let incident = Incident { at_ms: 1, kind: IncidentKind::DumpFailed, detail: HOSTILE.into() };
    let tame = explore(Trace::new("a").launch(0), 0).finish();
    let hostile = (Trace::new("<img src=x>").hostile().launch(0).tap(STATES))
        .crash(7, &["<img src=x>.png", "p.png"])
        .record(Record::Incident(incident))
        .end(EndReason::Failed, HOSTILE);
    let results = Results::of([tame, hostile]);
    results.put_picture("p.png", 9, 16);
    assert_eq!(results.write().states, 5001);

    // Script errors and breaches of the content policy would be further lines.
    let console = console_of_visit(&results);
    let [line] = &console[..] else { panic!("{console:#?}") };
    let seen = line.split('|').nth(1).unwrap_or_else(|| panic!("{line}"));
    let expected = json!({
        "graphIsDrawn": true,
        "chartIsDrawn": true,
        // A wireframe ends where the layout does, and the launch shows the one that it opened.
        "frameHeights": [1794, 1794, 1920],
        "tapIsMarked": true,
        "found": "1 state found",
        "selected": "Shelf 4321x",
        "route": ([0, 0, 1, 6, 26, 108, 432].map(|aisle| format!("to Aisle{aisle}Activity"))),
        "nextByWayOut": "Shelf 1080x",
        "pickedByKeys": true,
        "crashState": "State 0000000000001388",
        "hostileTextShows": [true, true],
        "injected": false,
        "elements": {"img": 0, "script": 2},
    });
    assert_eq!(serde_json::from_str::<Value>(seen).unwrap(), expected);
}
