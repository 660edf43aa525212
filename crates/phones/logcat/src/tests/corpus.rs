//! Real phones' logs against their labels. `docs/reference/crashes.md` states the result.

use std::collections::BTreeMap;
use std::fs;

use tapswarm_core::Crash;

use super::logs::{assert_all_differ, crashes};
use crate::{LogEvent, read_log};

/// Files with fewer crashes than the headings that their label counts, and why.
const FEWER_CRASHES: &[(&str, usize, &str)] =
    &[("java_pandora_multithread.txt", 1, "three threads of one process die within 33 ms")];
/// Files that hold one bug, on three processors.
const ONE_BUG: &str = "xcrash_native_";

/// A label describes its file's first crash.
struct Label {
    file: String,
    kind: String,
    package: String,
    error: String,
    headings: usize,
    log: String,
}

fn labels() -> Vec<Label> {
    let folder = tapswarm_testkit::corpus().join("device-output/logcat");
    let label = |row: &str| {
        let fields: Vec<_> = row.split('\t').map(str::to_owned).collect();
        let [file, kind, package, error, headings] = fields.try_into().unwrap();
        // A byte order mark overrides the encoding.
        let log = encoding_rs::UTF_8.decode(&fs::read(folder.join(&file)).unwrap()).0.into_owned();
        Label { file, kind, package, error, headings: headings.parse().unwrap(), log }
    };
    fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1).map(label).collect()
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn every_labelled_crash_is_found_and_no_other() {
    let mut files_of_kind = BTreeMap::new();
    for Label { file, kind, package, error, headings, log } in labels() {
        let found = crashes(&log);
        let kind = match kind.as_str() {
            "java" | "java_no_header" | "xcrash_java" => "java",
            "native" | "tombstone" | "xcrash_native" => "native",
            "anr" | "xcrash_anr" => "anr",
            "not_fatal_format" | "start" => "none",
            other => panic!("{file} has the unknown label {other}"),
        };
        *files_of_kind.entry(kind).or_insert(0) += 1;
        if kind == "none" {
            assert_eq!(found, [], "{file}");
            continue;
        }
        let (count, why) = match FEWER_CRASHES.iter().find(|(name, ..)| *name == file) {
            Some(&(_, count, why)) => (count, why),
            None => (headings.max(1), "one crash for each heading"),
        };
        assert_eq!(found.len(), count, "{file}: {why}");
        assert_eq!(found[0].kind.into_str(), kind, "{file}");
        assert_eq!(found[0].package, package.trim_start_matches('-'), "{file}");
        if kind != "anr" {
            assert_eq!(found[0].error, error, "{file}");
        }
    }
    assert_eq!(files_of_kind, [("anr", 3), ("java", 34), ("native", 6), ("none", 21)].into());
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn signatures_group_the_repeats_of_a_bug_and_nothing_else() {
    let mut bugs = BTreeMap::<_, Crash>::new();
    for Label { file, log, .. } in labels() {
        let source = if file.starts_with(ONE_BUG) { ONE_BUG } else { &file };
        for crash in crashes(&log) {
            let bug = (source.to_owned(), crash.package.clone());
            let first = bugs.entry(bug).or_insert_with(|| crash.clone());
            assert_eq!(first.signature, crash.signature, "{file}");
        }
    }
    assert_eq!(bugs.len(), 42);
    assert_all_differ(&bugs.into_values().collect::<Vec<_>>());
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn every_displayed_activity_is_an_activity_change() {
    let mut total = 0;
    for Label { file, log, .. } in labels().into_iter().filter(|label| label.kind == "start") {
        let changes = read_log(&log).iter().filter(|it| matches!(it, LogEvent::Resumed(_))).count();
        assert_eq!(changes, log.matches(": Displayed ").count(), "{file}");
        total += changes;
    }
    assert_eq!(total, 66);
}
