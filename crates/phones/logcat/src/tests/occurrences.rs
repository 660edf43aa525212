//! Each occurrence gives one crash, at the right moment, however many records tell of it.

use tapswarm_core::CrashKind;

use super::logs::*;
use crate::{LogEvent, LogReader, read_log};

fn push(reader: &mut LogReader, entry: Entry) -> Vec<LogEvent> {
    entry.lines().iter().flat_map(|line| reader.push(line)).collect()
}

fn chatter(second: u32) -> Entry {
    system("Wifi", "scanning").at(second)
}

#[test]
fn a_java_crash_is_told_once_and_before_its_death() {
    let death_event = system("am_proc_died", format!("[0,4242,{APP},0,2]"));
    let events =
        read_log(&log(&[fatal(APP, 4242, TRACE), am_crash(4242), died(4242), death_event]));
    let crash = LogEvent::Crash { crash: java_crash(TRACE), pid: Some(4242) };
    assert_eq!(events, [crash, LogEvent::ProcessDied { process: APP.into(), pid: 4242 }]);
}

#[test]
fn the_records_of_a_native_crash_merge_in_either_order() {
    let report = tombstone(4300, SEGV, BACKTRACE).at(2);
    let fields = "Native crash,Segmentation fault,unknown,0";
    let event = system("am_crash", format!("[600,0,{APP},952680262,{fields}]")).at(2);
    let expected = only_crash(&log(std::slice::from_ref(&report)));
    for [first, second] in [[report.clone(), event.clone()], [event.clone(), report]] {
        let entries = [fatal_signal(4300), first, second, died(4300).at(2)];
        assert_eq!(only_crash(&log(&entries)), expected);
    }
    assert_same_bug(&only_crash(&log(&[event])), &only_crash(&log(&[fatal_signal(4300)])));
}

#[test]
fn the_event_alone_is_a_crash() {
    for text in [am_crash(4242).text, am_crash(4242).text.replace(']', ",0]")] {
        let crash = only_crash(&log(&[system("am_crash", text)]));
        assert_eq!((crash.kind, crash.package.as_str()), (CrashKind::Java, APP));
        assert_eq!(crash.error, "java.lang.IllegalStateException");
        assert_eq!(crash.message, "shelf 12, top, is gone");
        assert_eq!(crash.location.unwrap(), "Shelves.java:41");
    }
}

#[test]
fn repeats_are_counted() {
    let crash = |pid| [fatal(APP, pid, TRACE), am_crash(pid), died(pid)];
    let hang = || [am_anr(4400, INPUT_REASON), anr_block(4400, INPUT_REASON)];
    assert_eq!(crashes(&log(&[crash(4242), crash(4250), crash(4242)].concat())).len(), 3);
    assert_eq!(crashes(&log(&[hang(), hang()].concat())).len(), 2);
    assert_eq!(crashes(&log(&[&hang()[..], &crash(4400)].concat())).len(), 2);
}

#[test]
fn threads_that_die_together_are_the_first_ones_crash_unless_the_pid_was_reused() {
    let first = fatal(APP, 4242, TRACE);
    let second = Entry { tid: 4260, ..fatal(APP, 4242, &trace("java.lang.Error", &[])) };
    assert_eq!(only_crash(&log(&[first.clone(), second.clone()])), java_crash(TRACE));
    let kill = Entry { tid: 4260, ..Entry::new(4242, "Process", "Sending signal.") };
    assert_eq!(only_crash(&log(&[first.clone(), second.clone(), kill])), java_crash(TRACE));
    let start = system("am_proc_start", format!("[0,4242,10123,{APP},activity,{APP}/.Shelf]"));
    assert_eq!(crashes(&log(&[first, died(4242), start, second])).len(), 2);
}

#[test]
fn a_process_is_named_by_its_start_where_the_crash_does_not_name_it() {
    let nameless = [
        Entry::new(4242, "AndroidRuntime", format!("FATAL EXCEPTION: main\n{TRACE}")),
        Entry::new(4242, "libc", format!("Fatal {SEGV} in tid 4260 (RenderThread)")),
    ];
    for start in [
        format!("Start proc 4242:{APP}:sync/u0a123 for service {{{APP}/.Sync}}"),
        format!("Start proc {APP} for activity {APP}/.Shelf: pid=4242 uid=10123"),
    ] {
        for entry in &nameless {
            assert_eq!(only_crash(&log(std::slice::from_ref(entry))).package, "");
            let entries = [system("ActivityManager", &start), entry.clone()];
            assert_eq!(only_crash(&log(&entries)).package, APP);
        }
    }
}

#[test]
fn a_report_ends_when_its_thread_moves_on_or_the_log_does() {
    for next in [Entry::new(4242, "Process", "Sending signal."), am_crash(4242), chatter(4)] {
        let mut reader = LogReader::new();
        assert_eq!(push(&mut reader, fatal(APP, 4242, TRACE)), []);
        assert_eq!(push(&mut reader, chatter(0)), []);
        assert!(reader.is_mid_report() && !reader.is_awaiting_report());
        assert_eq!(crashes_among(push(&mut reader, next)), [java_crash(TRACE)]);
        assert!(!reader.is_mid_report());
    }
}

#[test]
fn an_announcement_waits_for_its_report_but_not_for_ever() {
    for (announcement, wait) in [(fatal_signal(4300), 10), (am_anr(4400, INPUT_REASON), 30)] {
        let mut reader = LogReader::new();
        assert_eq!(push(&mut reader, announcement), []);
        assert_eq!(push(&mut reader, chatter(wait)), []);
        assert!(reader.is_awaiting_report());
        assert_eq!(crashes_among(push(&mut reader, chatter(wait + 1))).len(), 1);
        assert!(!reader.is_awaiting_report());
    }
}

#[test]
fn a_report_that_comes_after_a_flush_gives_no_second_crash() {
    let mut reader = LogReader::new();
    push(&mut reader, fatal_signal(4300));
    assert_eq!(reader.flush().len(), 1);
    assert_eq!(push(&mut reader, tombstone(4300, SEGV, BACKTRACE).at(20)), []);
    assert_eq!(reader.flush(), []);
}
