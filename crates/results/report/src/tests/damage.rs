//! Traces as a killed process, a bad disk or a mix-up leaves them.

use std::fs;

use super::fixture::{Results, Trace};
use crate::{ReportError, Verdict};

fn sound() -> Trace {
    Trace::new("a").launch(0).tap(1).tap(2).crash(7, &[]).finish()
}

#[test]
fn a_trace_cut_anywhere_gives_what_it_holds() {
    let whole = sound().lines().concat();
    let header = whole.find('\n').unwrap();
    let results = Results::of([]);
    let mut steps = Vec::new();
    for length in (header..whole.len() - 1).step_by(61) {
        results.put("traces/0.jsonl", &whole[..length]);
        let summary = results.write();
        let warning = "traces/0.jsonl: it has no end: its process was killed or is still running";
        assert_eq!(summary.warnings, [warning]);
        steps.push(summary.steps);
    }
    steps.dedup();
    assert_eq!(steps, [0, 5, 6, 7, 8]);
}

#[test]
fn a_damaged_line_is_named_and_the_rest_is_kept() {
    let mut lines = sound().lines();
    lines[4] = "{\"type\":\"scr\0\0\n".to_owned();
    let results = Results::of([]);
    results.put("traces/0.jsonl", lines.concat());
    let summary = results.write();
    assert_eq!((summary.verdict, summary.steps, summary.states), (Verdict::Crashes, 8, 2));
    assert_eq!(
        summary.warnings,
        [
            "traces/0.jsonl: line 5 is not a trace record",
            "traces/0.jsonl: the graph lacks 2 steps whose screen the trace does not hold"
        ]
    );
    assert_eq!(results.json()["transitions"], 0);
}

#[test]
fn files_that_are_not_this_campaigns_traces_are_left_out() {
    let mut foreign = sound();
    foreign.header.package = "org.other".parse().unwrap();
    let results = Results::of([sound(), foreign]);
    results.put("traces/-empty.jsonl", "");
    results.put("traces/newer.jsonl", "{\"type\":\"header\",\"format\":99}\n");
    results.put("traces/notes.txt", "mine");
    fs::create_dir(results.path("traces/folder.jsonl")).unwrap();
    let summary = results.write();
    assert_eq!(summary.steps, 8);
    assert_eq!(
        summary.warnings,
        [
            "traces/-empty.jsonl: left out: it does not start with a trace header",
            "traces/1.jsonl: left out: it is a trace of org.other, not of com.example.shop",
            "traces/folder.jsonl: left out: cannot be read: it is not a plain file",
            "traces/newer.jsonl: left out: it has trace format 99, and this tapswarm reads \
             format 2; upgrade tapswarm",
        ]
    );
}

#[test]
fn one_file_of_rubbish_does_not_drown_the_other_warnings() {
    let results = Results::of([]);
    results.put("traces/0.jsonl", sound().lines().concat() + &"rubbish\n".repeat(2000));
    results.put("traces/1.jsonl", "");
    let warnings = results.write().warnings;
    assert_eq!(warnings.len(), 7);
    assert!(warnings[5].starts_with("traces/1.jsonl"));
    assert_eq!(warnings[6], "and 1,995 more warnings");
}

#[test]
fn crlf_and_blank_lines_change_nothing() {
    let (clean, saved) = (Results::of([sound()]), Results::of([]));
    saved.put("traces/0.jsonl", sound().lines().concat().replace('\n', "\r\n\r\n"));
    assert_eq!(clean.write(), saved.write());
    assert_eq!(clean.page_data(), saved.page_data());
}

#[test]
fn without_a_usable_trace_nothing_is_written() {
    let results = Results::of([]);
    for dir in [results.path(""), results.path("absent")] {
        let error = crate::write(&dir).unwrap_err();
        assert!(error.to_string().contains("holds no traces; name the results folder"), "{error}");
    }
    results.put("traces/0.jsonl", "");
    let error = crate::write(results.dir()).unwrap_err();
    assert!(matches!(error, ReportError::NoUsableTrace { .. }));
    assert!(error.to_string().ends_with("traces/0.jsonl: it does not start with a trace header"));
    assert_eq!(results.names(""), ["traces"]);
}

#[test]
fn a_failed_build_names_the_path_and_keeps_the_earlier_report() {
    let results = Results::of([sound()]);
    results.put("report.json", "earlier");
    results.put("crashes", "a file in the way");
    let error = crate::write(results.dir()).unwrap_err();
    assert!(matches!(error, ReportError::Write { path, .. } if path == results.path("crashes")));
    assert_eq!(results.text("report.json"), "earlier");
    assert_eq!(results.names(""), ["crashes", "report.json", "traces"]);
}
