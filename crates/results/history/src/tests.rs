use std::thread;

use serde_json::json;
use tapswarm_core::{Exploration, Package, Signature};
use tapswarm_protocol::CampaignSpec;
use tapswarm_report::{EventKind, Status};

use crate::{Entry, History, HistoryError};

fn package() -> Package {
    "org.example.shop".parse().unwrap()
}

/// `evidence` has a letter for each finding: `+` seen, `-` gone, `?` lost, and `.` for none.
fn entry(at: u64, build: &str, apk: &str, evidence: &str) -> Entry {
    let those = |letter| evidence.match_indices(letter).map(|(at, _)| Signature(at as u64));
    let finding = |signature: Signature| {
        let replay = json!({"format": 1, "package": package(), "signature": signature, "kind": "java", "error": "E", "steps": []});
        json!({"kind": "java", "signature": signature, "error": "E", "location": null, "replay": [replay, 4]})
    };
    let entry = json!({
        "format": 1, "id": format!("campaign {at}"), "submitted_unix_ms": at, "fingerprint": apk,
        "package": package(), "build": build,
        "coverage": {"steps": 9, "screens": at, "activities_visited": 1, "activities_total": 2, "code": null},
        "findings": Vec::from_iter(those('+').map(finding)),
        "gone": Vec::from_iter(those('-')), "lost": Vec::from_iter(those('?')),
    });
    Entry::parse(entry.to_string().as_bytes()).unwrap()
}

/// Each is a build's label, its APK, and its evidence.
fn history_of(campaigns: &[(&str, &str, &str)]) -> History {
    let mut history = History::temporary().unwrap();
    let entries =
        (1..).zip(campaigns).map(|(at, (build, apk, shown))| entry(at, build, apk, shown));
    // In reverse, since the order of writing must not matter.
    entries.collect::<Vec<_>>().rchunks(1).for_each(|entry| history.add(entry).unwrap());
    history
}

fn story(campaigns: &[(&str, &str, &str)]) -> String {
    history_of(campaigns).of_app(&package()).unwrap().findings[0].words()
}

#[test]
fn only_a_replay_that_ran_to_its_end_fixes_a_finding() {
    let builds = |shown: [&'static str; 4]| {
        Vec::from_iter(
            ["1", "2", "3", "4"].into_iter().zip(shown).map(|(build, shown)| (build, "", shown)),
        )
    };
    assert_eq!(story(&builds(["+", ".", "?", "."])), "first seen in 1");
    assert_eq!(story(&builds(["-", "+", "+", "-"])), "first seen in 2, last seen in 3, fixed in 4");
    assert_eq!(
        story(&builds(["+", "-", "+", "+"])),
        "first seen in 1, fixed in 2, came back in 3, last seen in 4"
    );
}

#[test]
fn a_sighting_outweighs_a_clean_replay_of_the_same_apk() {
    assert_eq!(story(&[("1", "a", "+"), ("1", "a", "-")]), "first seen in 1");
    assert_eq!(
        story(&[("1", "a", "+"), ("2", "b", "-"), ("2", "b", "+")]),
        "first seen in 1, last seen in 2"
    );
    assert_eq!(story(&[("1", "a", "+"), ("1", "b", "-")]), "first seen in 1, fixed in 1");
}

#[test]
fn an_old_build_that_is_tested_again_is_no_regression() {
    let campaigns = [("1", "a", "+"), ("2", "b", "-"), ("1", "a", "+")];
    assert_eq!(story(&campaigns), "first seen in 1, fixed in 2");
    assert_eq!(
        story(&[("1", "a", "+"), ("1", "b", "-"), ("1", "a", "+")]),
        "first seen in 1, fixed in 1"
    );
    let recalled = history_of(&campaigns).recall(&entry(9, "1", "a", "+"), false).unwrap().findings;
    assert_eq!(
        (recalled[0].in_this_build, recalled[0].story.status),
        (Some(EventKind::First), Status::Open)
    );
}

#[test]
fn a_branch_knows_what_its_main_has_missed_but_not_what_it_has_fixed() {
    let history = history_of(&[("1", "", "++.+"), ("1", "", "...."), ("2", "", "?-..")]);
    for build in ["1", "2", "branch"] {
        let recalled = history.recall(&entry(9, build, "", "+++-"), true).unwrap().findings;
        let events = Vec::from_iter(recalled.iter().map(|it| it.in_this_build));
        assert_eq!(
            events,
            [None, Some(EventKind::Returned), Some(EventKind::First), Some(EventKind::Fixed)]
        );
    }
}

#[test]
fn each_build_counts_what_is_open() {
    let history =
        history_of(&[("1", "", "++"), ("2", "", "-."), ("2", "", ".."), ("3", "", "+-+")]);
    let builds = history.of_app(&package()).unwrap().builds;
    let rows = builds
        .iter()
        .map(|it| (it.campaigns, it.coverage.screens, it.open, it.new, it.fixed, it.regressions));
    assert_eq!(Vec::from_iter(rows), [(1, 1, 2, 2, 0, 0), (2, 3, 1, 0, 1, 0), (1, 4, 2, 1, 1, 1)]);
}

#[test]
fn every_open_finding_gets_its_turn_to_be_replayed() {
    let mut history = history_of(&[("1", "", &"+".repeat(60))]);
    let mut spec = CampaignSpec::new(package(), Exploration::default());
    let due = |history: &History, spec: &CampaignSpec| {
        let file = history.rechecks(spec).unwrap().unwrap_or_default();
        Vec::from_iter(file.regressions.iter().map(|it| it.replay.signature.0))
    };
    assert_eq!(due(&history, &spec), Vec::from_iter(0..40));
    history.add(&[entry(2, "2", "", &("-".to_owned() + &"?".repeat(39)))]).unwrap();
    assert_eq!(due(&history, &spec), Vec::from_iter((40..60).chain(1..21).chain([0])));
    spec.exploration.triage = Some(0);
    assert_eq!(due(&history, &spec), [0; 0]);
}

#[test]
fn jobs_that_start_at_once_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("new/history.db");
    thread::scope(|scope| {
        for at in 0..16 {
            scope.spawn(move || {
                History::open(path).unwrap().add(&[entry(at, &at.to_string(), "", "+")]).unwrap()
            });
        }
    });
    let app = History::open_to_read(path).unwrap().of_app(&package()).unwrap();
    assert_eq!(
        (app.builds.len(), app.findings[0].words()),
        (16, "first seen in 0, last seen in 15".to_owned())
    );
}

#[test]
fn a_file_of_another_kind_or_a_later_release_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let [text, other, newer] = ["text", "other", "newer"].map(|name| folder.path().join(name));
    std::fs::write(&text, "\n").unwrap();
    rusqlite::Connection::open(&other).unwrap().execute_batch("CREATE TABLE t (x)").unwrap();
    drop(History::open(&newer).unwrap());
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();
    for path in [&text, &other] {
        let before = std::fs::read(path).unwrap();
        assert!(matches!(History::open(path), Err(HistoryError::Foreign)));
        assert_eq!(std::fs::read(path).unwrap(), before);
    }
    assert!(matches!(History::open(&newer), Err(HistoryError::NewerFormat(2))));
}
