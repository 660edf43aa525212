//! The same records in every format that logcat and the tools around it print.

use std::time::Duration;

use tapswarm_core::{Component, CrashKind};

use super::logs::*;
use crate::{LogEvent, read_log, time_of};

const FORMATS: &[(&str, &str)] = &[
    ("brief", "E/{tag}({pid}): {text}"),
    ("brief, uid", "E/{tag}(10123:{pid}): {text}"),
    ("process", "E({pid}) {text}  ({name})"),
    ("tag", "E/{tag}: {text}"),
    ("thread", "E({pid}:{pid}) {text}"),
    ("time", "03-09 14:05:06.250 E/{tag}({pid}): {text}"),
    ("threadtime", "03-09 14:05:06.250 {pid} {pid} E {tag}: {text}"),
    ("threadtime, uid", "03-09 14:05:06.250 u0_a123 {pid} {pid} E {tag}: {text}"),
    ("year, usec, zone, uid", "2025-03-09 14:05:06.250118 +0100 10123 {pid} {pid} E {tag}: {text}"),
    ("epoch", "         1741525506.250 {pid} {pid} E {tag}: {text}"),
    ("monotonic", "   812.250 {pid} {pid} E {tag}: {text}"),
    ("color", "\u{1b}[38;5;196m03-09 14:05:06.250 {pid} {pid} E {tag}: {text}\u{1b}[0m"),
    ("old Studio", "2025-03-09 14:05:06.250 {id}-{id}/org.pantry.app E/{name}: {text}"),
    ("new Studio", "2025-03-09 14:05:06.250 {id}-{id}  {tag}   org.pantry.app    E  {text}"),
    ("raw", "{text}"),
];

fn print(pattern: &str, entry: &Entry, text: &str) -> String {
    pattern
        .replace("{tag}", &format!("{:8}", entry.tag))
        .replace("{name}", entry.tag)
        .replace("{pid}", &format!("{:5}", entry.pid))
        .replace("{id}", &entry.pid.to_string())
        .replace("{text}", text)
        + "\n"
}

fn one_of_each_kind() -> [Entry; 4] {
    [
        fatal(APP, 4242, TRACE),
        tombstone(4300, SEGV, BACKTRACE),
        anr_block(4400, INPUT_REASON),
        died(4400),
    ]
}

fn expected() -> Vec<LogEvent> {
    let events = sorted(read_log(&log(&one_of_each_kind())));
    let kinds: Vec<_> = crashes_among(events.clone()).iter().map(|crash| crash.kind).collect();
    assert_eq!(kinds, [CrashKind::Java, CrashKind::Native, CrashKind::Anr]);
    events
}

/// A format without pids shows sooner that a report has ended.
fn sorted(mut events: Vec<LogEvent>) -> Vec<LogEvent> {
    events.sort_by_key(|event| match event {
        LogEvent::Crash { crash, .. } => Some(crash.kind),
        _ => None,
    });
    events
}

#[test]
fn every_format_and_line_ending_gives_the_same_events() {
    for (name, pattern) in FORMATS {
        let mut text = String::new();
        for entry in one_of_each_kind() {
            text.extend(entry.text.lines().map(|line| print(pattern, &entry, line)));
        }
        // adb on Windows adds a carriage return to the one from the phone's terminal.
        for ending in ["\n", "\r\n", "\r\r\n"] {
            let text = format!("\u{feff}{}", text.replace('\n', ending));
            assert_eq!(sorted(read_log(&text)), expected(), "{name}, {ending:?}");
        }
    }
}

#[test]
fn the_long_format_has_one_heading_for_a_record() {
    let pattern = "[ 03-09 14:05:06.250 {pid}:{pid} E/{tag} ]\n{text}\n";
    let text: String =
        one_of_each_kind().iter().map(|entry| print(pattern, entry, &entry.text)).collect();
    let signatures = |events| -> Vec<_> {
        crashes_among(events).into_iter().map(|crash| (crash.package, crash.signature)).collect()
    };
    assert_eq!(signatures(sorted(read_log(&text))), signatures(expected()));
}

#[test]
fn studio_indents_later_lines_in_place_of_a_prefix() {
    let record = fatal(APP, 4242, TRACE).text.replace('\n', "\n    ");
    let crash = only_crash(&format!("E/AndroidRuntime: {record}\nI/Process: Sending signal."));
    assert_same_bug(&crash, &java_crash(TRACE));
}

#[test]
fn a_divider_between_buffers_is_no_part_of_a_report() {
    let lines = fatal(APP, 4242, TRACE).lines();
    for divider in ["--------- beginning of system", "--------- switch to events"] {
        for place in 0..=lines.len() {
            let mut lines = lines.clone();
            lines.insert(place, divider.to_owned());
            assert_eq!(only_crash(&lines.join("\n")), java_crash(TRACE), "before line {place}");
        }
    }
}

#[test]
fn monkeys_report_is_read() {
    let trace = TRACE.replace('\n', "\n// ");
    let text = format!(
        "// CRASH: {APP} (pid 4242)\n// Short Msg: java.lang.IllegalStateException\n\
         // Long Msg: shelf 12 is gone\n// Build Time: 1700000000000\n// {trace}\n// \n\
         ** Monkey aborted due to error."
    );
    assert_same_bug(&only_crash(&text), &java_crash(TRACE));
}

#[test]
fn xcrashs_reports_are_read() {
    let report = |kind: &str, body: &str| {
        only_crash(&format!(
            "*** *** *** *** *** *** *** ***\nTombstone maker: 'xCrash 3.0.0'\n\
             Crash type: '{kind}'\npid: 4242, tid: 4242, name: main  >>> {APP} <<<\n\n{body}\n\nlogcat:"
        ))
    };
    assert_same_bug(&report("java", &format!("java stacktrace:\n{TRACE}")), &java_crash(TRACE));
    let anr = report("anr", "\"main\" prio=5 tid=1\n  at org.pantry.app.Sync.await(Sync.java:9)");
    assert_eq!(anr.kind, CrashKind::Anr);
    assert_eq!(anr.location.unwrap(), "org.pantry.app.Sync.await(Sync.java:9)");
}

#[test]
fn activity_changes_are_read_from_old_and_new_releases() {
    let shelf = Component { package: APP.into(), class: "org.pantry.app.Shelf".into() };
    for (tag, text) in [
        ("wm_set_resumed_activity", "[0,org.pantry.app/.Shelf,resumeTopActivity]"),
        ("am_set_resumed_activity", "[10,org.pantry.app/org.pantry.app.Shelf,minimalResume]"),
        ("wm_resume_activity", "[0,81234567,42,org.pantry.app/.Shelf]"),
        ("am_restart_activity", "[0,81234567,42,org.pantry.app/.Shelf]"),
        ("am_focused_activity", "[0,org.pantry.app/.Shelf]"),
        ("ActivityManager", "Displayed org.pantry.app/.Shelf: +412ms"),
        ("ActivityTaskManager", "Displayed org.pantry.app/.Shelf for user 0: +1s3ms"),
    ] {
        let events = read_log(&log(&[system(tag, text)]));
        assert_eq!(events, [LogEvent::Resumed(shelf.clone())], "{tag}: {text}");
    }
}

#[test]
fn a_line_in_the_epoch_format_has_its_time() {
    let time = Duration::new(1_741_525_506, 250_118_000);
    assert_eq!(time_of("   1741525506.250118   600   600 I Tag: text"), Some(time));
    for line in ["--------- beginning of main", "1.", ""] {
        assert_eq!(time_of(line), None, "{line}");
    }
}
