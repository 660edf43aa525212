//! The results folder is one run's alone, and the user's files in it stay as they are.

use std::fs;

use tapswarm_testkit::wait_until;

use crate::over_adb::Lab;
use crate::support::{Desk, Finished, files, small_shop};

#[test]
fn a_second_run_cannot_take_a_folder_that_is_in_use() {
    let desk = Desk::new();
    desk.write("app.json", small_shop());
    let lab = Lab::new(&desk, 1, "app.json");
    let first = lab.spawn(&desk, "run --strategy fastbot --throttle 0s --duration 5m --out out");
    wait_until("the crash is found", || first.output().contains("new crash"));
    desk.run("run --sim app.json --steps 20 --out out").expect(2, &["in use by another tapswarm"]);
    first.signal("INT");
    Finished::of(first).expect(1, &["1 distinct crash"]);
    assert!(!desk.path("out/earlier-1").exists());
}

#[test]
fn only_what_tapswarm_wrote_is_moved_or_replaced() {
    let desk = Desk::new();
    let own = [
        "scripts/deploy.sh",
        "scripts/session-notes.json",
        "traces/2024-boot.txt",
        "crashes/notes.md",
        "coverage/lcov.info",
    ];
    for name in own {
        fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        desk.write(name, "mine");
    }
    let run = "run --sim shop.json --steps 30 --strategy fastbot --screenshots 0 --out .";
    desk.run(run).expect(1, &[]);
    desk.run(run).expect(1, &["moved earlier results"]);
    assert!(own.iter().all(|name| fs::read(desk.path(name)).unwrap() == b"mine"));
    assert_eq!(desk.report("earlier-1")["crashes"].as_array().map(Vec::len), Some(1));

    desk.write("junit.xml", r#"<?xml version="1.0"?><testsuites name="unit tests"/>"#);
    let before = files(&desk.path(""));
    desk.run(run).expect(2, &["junit.xml that tapswarm did not write"]);
    assert_eq!(files(&desk.path("")), before);
}
