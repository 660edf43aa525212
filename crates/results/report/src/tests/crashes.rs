//! Crash folders.

use std::fs;

use tapswarm_core::trace::Outcome;
use tapswarm_core::{Action, CrashKind, Point};

use super::fixture::{Results, Trace, tap};

const FOLDER: &str = "crashes/java-0000000000000007";

fn steps_shown(trace: Trace) -> usize {
    let results = Results::of([trace.finish()]);
    results.put_picture("p.png", 4, 8);
    results.write();
    results.page_data()["crashes"][0]["frames"].as_array().unwrap().len()
}

#[test]
fn a_folder_holds_the_occurrence_with_the_best_evidence() {
    let bare = Trace::new("a").launch(0).crash(8, &[]).launch(0).crash(7, &[]).finish();
    let pictured = (Trace::new("b").launch(0).tap(1).launch(0))
        .step_to(Action::Swipe { from: Point::new(5, 900), to: Point::new(5, 100) }, 10)
        .step_to(Action::Text { at: Point::new(9, 9), text: "two\nlines".to_owned() }, 11)
        .crash(7, &["x.jpg", "y.png"])
        .finish();
    let results = Results::of([bare, pictured]);
    results.put_picture("x.jpg", 4, 8);
    results.put_picture("y.png", 4, 8);
    let summary = results.write();

    let rows: Vec<_> = summary.crashes.iter().map(|row| (&*row.folder, row.occurrences)).collect();
    assert_eq!(rows, [(FOLDER, 2), ("crashes/java-0000000000000008", 1)]);
    let names = ["issue.md", "log.txt", "stack.txt", "step-03.jpg", "step-04.png", "steps.txt"];
    assert_eq!(results.names(FOLDER), names);
    let files = results.files(".");
    assert_eq!(files[&format!("./{FOLDER}/step-04.png")], files["./traces/pictures/y.png"]);
    assert_eq!(results.text(&format!("{FOLDER}/log.txt")), "E Shop: bye\n");
    insta::assert_snapshot!(results.text(&format!("{FOLDER}/steps.txt")));
}

#[test]
fn the_steps_shown_reach_back_as_far_as_the_cause_can() {
    let long = || (1..30).fold(Trace::new("a").launch(0), Trace::tap);
    assert_eq!(steps_shown(long().crash(7, &[])), 10);
    assert_eq!(steps_shown(long().crash(7, &["p.png"; 15])), 15);

    let on_launch = long().step(Action::Launch, Outcome::Crashed);
    assert_eq!(steps_shown(on_launch.logged(CrashKind::Java, 7, &[])), 1);
    let told_late = Trace::new("a").launch(0).step(tap(), Outcome::Closed).launch(0);
    assert_eq!(steps_shown(told_late.logged(CrashKind::Java, 7, &[])), 3);
    assert_eq!(steps_shown(Trace::new("a").logged(CrashKind::Anr, 7, &[])), 0);
}

#[cfg(unix)]
#[test]
fn no_picture_name_leaves_the_pictures_folder() {
    let results = Results::of([]);
    results.put("traces/secret.png", "secret");
    results.put("traces/pictures/page.html", "secret");
    let absolute = results.path("traces/secret.png");
    std::os::unix::fs::symlink(&absolute, results.path("traces/pictures/link.png")).unwrap();
    let names = ["../secret.png", absolute.to_str().unwrap(), "link.png", "page.html", "gone.png"];
    let trace = (0..5).fold(Trace::new("a").launch(0), Trace::tap).crash(7, &names).finish();
    results.put("traces/0.jsonl", trace.lines().concat());

    let warnings = results.write().warnings;
    assert_eq!(results.names(FOLDER), ["issue.md", "log.txt", "stack.txt", "steps.txt"]);
    assert_eq!(warnings.len(), names.len());
    assert_eq!(warnings[2], "traces/0.jsonl: picture \"link.png\" is not a plain file");
}

#[test]
fn a_rebuild_gives_the_same_bytes_and_removes_only_its_own_leftovers() {
    let build = |prepare: fn(&Results)| {
        let trace = |serial| Trace::new(serial).launch(0).tap(10).crash(7, &["p.png"]).finish();
        let results = Results::of([trace("a"), trace("b")]);
        results.put_picture("p.png", 4, 8);
        fs::create_dir_all(results.path("crashes/java-notes")).unwrap();
        results.put("crashes/java-notes/mine.txt", "kept");
        prepare(&results);
        results.write();
        results.files(".")
    };
    let fresh = build(|_| {});
    let rebuilt = build(|results| {
        results.write();
        for stale in [FOLDER, "crashes/anr-00000000000000ff", ".report-staging"] {
            fs::create_dir_all(results.path(stale)).unwrap();
            results.put(&format!("{stale}/step-09.png"), "stale");
        }
    });
    assert_eq!(fresh.keys().collect::<Vec<_>>(), rebuilt.keys().collect::<Vec<_>>());
    assert!(fresh == rebuilt);
    assert_eq!(rebuilt["./crashes/java-notes/mine.txt"], b"kept");
}
