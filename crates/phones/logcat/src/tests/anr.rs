//! ANRs, with and without the main thread's stack.

use tapswarm_core::{Crash, CrashKind};

use super::logs::*;
use crate::with_anr_trace;

const AWAIT: &str = "org.pantry.app.Sync.await(Sync.java:9)";
const QUERY: &str = "org.pantry.app.Db.query(Db.java:70)";
const SERVICE_REASON: &str = "executing service org.pantry.app/.SyncService";

fn anr(reason: &str) -> Crash {
    only_crash(&log(&[anr_block(4400, reason)]))
}

/// One entry of the drop box, which dumps another thread and another process as well.
pub(super) fn dropbox_entry(pid: u32, frame: &str) -> String {
    let dump = |pid: u32, frame: &str| {
        format!(
            "----- pid {pid} at 2025-03-09 14:05:06 -----\n\
             \"Signal Catcher\" daemon prio=10 tid=4\n  at org.pantry.app.Idle.run(Idle.java:1)\n\n\
             \"main\" prio=5 tid=1 Sleeping\n  | group=\"main\" sCount=1\n  \
             at java.lang.Thread.sleep(Native method)\n  - locked <0x{pid:x}>\n  at {frame}\n\n\
             ----- end {pid} -----\n"
        )
    };
    format!(
        "\n{}\n2025-03-09 14:05:06 data_app_anr (text, 900 bytes)\nProcess: {APP}\nPID: {pid}\n\n{}{}",
        "=".repeat(40),
        dump(pid, frame),
        dump(600, "com.vendor.Server.run(Server.java:1)"),
    )
}

fn traced(reason: &str, frame: &str) -> Crash {
    with_anr_trace(anr(reason), Some(4400), &dropbox_entry(4400, frame))
}

#[test]
fn the_block_and_the_event_each_give_the_same_anr() {
    let block = anr(INPUT_REASON);
    assert_eq!((block.kind, block.package.as_str()), (CrashKind::Anr, APP));
    assert_eq!(block.error, "Input dispatching timed out");
    assert_eq!(block.message, INPUT_REASON);
    let event = only_crash(&log(&[am_anr(4400, INPUT_REASON)]));
    assert_eq!(event.message, INPUT_REASON);
    assert_same_bug(&block, &event);
}

#[test]
fn without_a_stack_the_kind_and_the_component_count() {
    let broadcast = |flags: &str, receiver: &str| {
        anr(&format!("Broadcast of Intent {{ act=a.SYNC flg={flags} cmp={APP}/.{receiver} }}"))
    };
    assert_same_bug(&anr(INPUT_REASON), &anr(&INPUT_REASON.replace("5003", "5120")));
    assert_same_bug(&anr(SERVICE_REASON), &anr(&format!("{SERVICE_REASON}, waited 20001ms")));
    assert_same_bug(&broadcast("0x10", "Boot"), &broadcast("0x14", "Boot"));
    assert_all_differ(&[
        anr(INPUT_REASON),
        anr(SERVICE_REASON),
        anr("executing service org.pantry.app/.PrintService"),
        broadcast("0x10", "Boot"),
        broadcast("0x10", "Alarm"),
        anr("ContentProvider not responding"),
        anr("a vendor's watchdog fired"),
        anr("a vendor's other reason"),
    ]);
}

#[test]
fn with_a_stack_the_blocked_code_counts() {
    let crash = traced(INPUT_REASON, AWAIT);
    assert_eq!(crash.location.as_deref(), Some(AWAIT));
    assert!(crash.stack.starts_with("ANR in") && crash.stack.ends_with(AWAIT), "{}", crash.stack);
    assert_same_bug(&crash, &traced(SERVICE_REASON, &AWAIT.replace(":9", ":31")));
    assert_all_differ(&[crash, traced(INPUT_REASON, QUERY), anr(INPUT_REASON)]);
}

#[test]
fn an_idle_main_thread_leaves_the_signature_alone() {
    let idle = traced(INPUT_REASON, "android.os.MessageQueue.next(MessageQueue.java:335)");
    assert_same_bug(&idle, &anr(INPUT_REASON));
}

#[test]
fn the_newest_entry_of_the_process_is_taken_once() {
    let entries = [(4400, QUERY), (4400, AWAIT), (44001, QUERY)];
    let dropbox: String = entries.map(|(pid, frame)| dropbox_entry(pid, frame)).concat();
    let expected = traced(INPUT_REASON, AWAIT);
    for dropbox in [dropbox.replace('\n', "\r\n"), dropbox] {
        assert_eq!(with_anr_trace(anr(INPUT_REASON), Some(4400), &dropbox), expected);
        assert_eq!(with_anr_trace(expected.clone(), Some(4400), &dropbox), expected);
    }
}

#[test]
fn an_entry_about_something_else_changes_nothing() {
    let dropbox = dropbox_entry(4400, AWAIT);
    for pid in [None, Some(600), Some(440)] {
        assert_eq!(with_anr_trace(anr(INPUT_REASON), pid, &dropbox), anr(INPUT_REASON));
    }
    assert_eq!(with_anr_trace(java_crash(TRACE), Some(4400), &dropbox), java_crash(TRACE));
}
