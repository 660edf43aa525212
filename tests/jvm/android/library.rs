//! Where a JDK, or a process that never really dies, would differ from a phone.

use crate::jvm::probe::Probe;

pub fn the_class_library_answers_as_androids_does(probe: &mut Probe) {
    probe.start("library");
    for (button, result) in [
        ("Regex", "regex: true"),
        ("Dates", "dates: Thursday"),
        ("Remove last", "remove last: [a, b]"),
        ("Sax", "sax: [feed, item]"),
        ("Pool", "pool: 42"),
        ("Big row", "big row: 500000 2.5 7"),
        ("Attach", "attach: true"),
        ("Key store", "key store: made AES"),
        ("Fonts", "fonts: true"),
    ] {
        probe.tap(button).shows(&[result]);
    }
    probe.relaunch("library").tap("Key store").shows(&["key store: kept AES"]).is_calm();
}

pub fn a_killed_process_frees_its_locks_and_runs_no_finally(probe: &mut Probe) {
    probe.start("leftovers").tap("Lock").shows(&["lock: true"]).tap("Start work");
    probe.relaunch("leftovers").tap("Lock").tap("Finished");
    probe.shows(&["lock: true", "finished: false"]);
    probe.tap("Start work").wait(60).tap("Finished").shows(&["finished: true"]).is_calm();
}
