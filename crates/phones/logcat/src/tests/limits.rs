//! What happens at and beyond each limit.

use super::logs::*;
use crate::{LogReader, MAX_LINE_BYTES, MAX_OPEN_REPORTS, MAX_REPORT_BYTES, MAX_REPORT_LINES};

#[test]
fn a_long_line_is_cut_between_characters_and_the_rest_of_the_report_is_kept() {
    for padding in ["", "x", "xx"] {
        let message = format!("{padding}{}", "架".repeat(MAX_LINE_BYTES));
        let crash = java_crash(&TRACE.replace("Unable", &message));
        assert!((MAX_LINE_BYTES - 200..MAX_LINE_BYTES).contains(&crash.message.len()));
        assert_same_bug(&crash, &java_crash(TRACE));
    }
}

#[test]
fn a_report_of_too_many_lines_is_closed_and_the_next_is_read() {
    let endless = format!("java.lang.Error: {}", "more\n".repeat(2 * MAX_REPORT_LINES));
    let found = crashes(&log(&[fatal(APP, 4100, &endless), fatal(APP, 4242, TRACE)]));
    assert_eq!(found[0].error, "java.lang.Error");
    assert_eq!(found[0].stack.lines().count(), MAX_REPORT_LINES);
    assert_eq!(found[1..], [java_crash(TRACE)]);
}

#[test]
fn a_report_of_too_many_bytes_is_closed() {
    let line = "x".repeat(4000) + "\n";
    let crash = java_crash(&format!("java.lang.Error: {}", line.repeat(MAX_REPORT_BYTES / 2000)));
    assert!((MAX_REPORT_BYTES..MAX_REPORT_BYTES + line.len()).contains(&crash.stack.len()));
}

#[test]
fn a_very_deep_stack_leaves_room_for_its_cause() {
    let deep = trace("java.lang.Error", &["android.view.View.draw"; 2 * MAX_REPORT_LINES]);
    let cause = &TRACE[TRACE.find("Caused by").unwrap()..];
    assert_same_bug(&java_crash(&format!("{deep}\n{cause}")), &java_crash(TRACE));
}

#[test]
fn one_open_report_too_many_closes_the_oldest_and_loses_none() {
    let mut reader = LogReader::new();
    let mut open = |pid: usize| -> Vec<_> {
        let lines = fatal(&format!("org.app{pid}"), pid as u32, TRACE).lines();
        crashes_among(lines.iter().flat_map(|line| reader.push(line)).collect())
    };
    for pid in 1..=MAX_OPEN_REPORTS {
        assert_eq!(open(pid), []);
    }
    assert_eq!(open(MAX_OPEN_REPORTS + 1)[0].package, "org.app1");
    assert_eq!(reader.flush().len(), MAX_OPEN_REPORTS);
}

#[test]
fn a_storm_of_announcements_loses_none() {
    let storm: Vec<_> = (1000..1600).map(am_crash).collect();
    assert_eq!(crashes(&log(&storm)).len(), storm.len());
}
