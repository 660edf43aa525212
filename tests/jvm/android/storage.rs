//! What the phone keeps: providers, files, and the record of which code has run.

use crate::jvm::probe::Probe;

pub fn providers_answer_and_hold_samples(probe: &mut Probe) {
    probe
        .start("providers")
        .tap("Insert note")
        .tap("Notes")
        .shows(&["notes: [milk]", "changes: 1"]);
    probe.tap("Delete notes").tap("Notes").shows(&["delete notes: 1", "notes: []"]);
    for list in ["contacts", "phone numbers", "images", "audio"] {
        let items = probe.tap(list).result(list).unwrap_or_default();
        assert!(
            items.starts_with('[') && items != "[]" && !items.contains("null"),
            "{list}: {items}"
        );
    }
    probe.tap("Videos").shows(&["videos: […"]);
    let size = probe.tap("First image").result("first image").unwrap_or_default();
    assert!(
        size.split('x').all(|side| side.parse::<u32>().is_ok_and(|pixels| pixels > 1)),
        "{size}"
    );
    probe.is_calm();
}

pub fn a_launch_keeps_files_and_clearing_leaves_nothing(probe: &mut Probe) {
    probe.start("storage").tap("Storage state").tap("Has free space");
    probe.shows(&["storage state: mounted", "has free space: true"]);
    let folders = probe.tap("List storage").result("list storage").unwrap_or_default();
    assert!(["DCIM", "Download", "Music"].iter().all(|name| folders.contains(name)), "{folders}");
    probe.tap("Write download").tap("Write external").open("counters").tap("Count").tap("Count");
    probe.shows(&["static: 2"]);

    probe.relaunch("counters").shows(&["static: 0", "preferences: 2", "file: 2", "database: 2"]);
    probe.open("storage").tap("Read download").tap("Read external");
    probe.shows(&["read download: kept", "read external: kept"]);

    probe.runtime.block_on(probe.subject.phone.reset()).expect("the data is cleared");
    probe.is_outside().relaunch("counters").shows(&["preferences: 0", "file: 0", "database: 0"]);
    probe.open("storage").tap("Read download").tap("Read external");
    probe.shows(&["read download: failed…", "read external: failed…"]).is_calm();
}

pub fn coverage_tells_each_hit_once(probe: &mut Probe) {
    let has_run = |probe: &mut Probe, class: &str| {
        let hits = probe.runtime.block_on(probe.subject.phone.coverage()).expect("it is told");
        // The execution data names each class that has a hit.
        String::from_utf8_lossy(&hits).contains(class)
    };
    assert!(!has_run(probe.start("links"), "/Counters"));
    assert!(has_run(probe.open("counters"), "/Counters"));
    assert!(!has_run(probe, "/Counters"));
    // The hits of a process that has died still count.
    assert!(has_run(probe.open("crashes").tap("Crash on main"), "/Crashes"));
}
