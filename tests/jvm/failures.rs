//! Apps that crash, hang, exit, or take all they can. Only the app's own faults are its crashes.

use std::time::Duration;

use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, Crash, CrashKind};
use tapswarm_logcat::{LogEvent, read_log};
use tapswarm_phone::{News, PhoneError};
use tapswarm_testkit::wait_until;
use tokio::time::timeout;

use super::probe::{Probe, checks};

#[test]
fn the_apps_own_faults_are_crashes_and_our_limits_are_not() {
    Probe::run(&checks![
        a_crash_on_any_thread_has_its_file_and_line,
        a_crash_has_the_signature_that_a_phones_log_gives_it,
        breaking_a_rule_of_the_system_is_a_crash,
        an_exit_only_ends_the_app,
        what_a_jvm_lacks_is_unsupported,
        a_cancelled_call_loses_no_crash,
        a_leak_is_an_out_of_memory_error,
    ]);
}

#[test]
fn a_blocked_main_thread_is_an_anr_and_a_busy_worker_is_not() {
    Probe::run(&checks![
        only_a_long_sleep_is_an_anr,
        a_deadlock_and_an_endless_loop_are_anrs,
        an_endless_worker_costs_a_new_jvm_and_no_data,
    ]);
}

#[test]
fn an_app_that_breaks_a_cap_is_stopped_and_the_phone_goes_on() {
    Probe::run(&checks![a_full_disk_is_cleared, too_many_threads_end_the_app]);
}

#[track_caller]
fn only_crash(probe: &mut Probe) -> Crash {
    let News { mut crashes, unsupported, .. } = probe.news();
    assert!(crashes.len() == 1 && unsupported.is_empty(), "{crashes:#?} {unsupported:?}");
    crashes.remove(0).crash
}

#[track_caller]
fn only_limit(probe: &mut Probe) -> String {
    let News { crashes, mut unsupported, .. } = probe.news();
    assert!(crashes.is_empty() && unsupported.len() == 1, "{crashes:#?} {unsupported:?}");
    unsupported.remove(0).error
}

#[track_caller]
fn assert_at(crash: &Crash, kind: CrashKind, place: &str) {
    let location = crash.location.as_deref().unwrap_or_default();
    let line = location.split_once(place).and_then(|(_, rest)| rest.strip_suffix(')'));
    assert!(
        crash.kind == kind && line.is_some_and(|line| line.parse::<u32>().is_ok()),
        "{crash:#?}"
    );
}

fn a_crash_on_any_thread_has_its_file_and_line(probe: &mut Probe) {
    for (button, error, place) in [
        ("Crash on main", "IllegalArgumentException", "failOnMain(Crashes.java:"),
        ("Crash on worker", "IllegalStateException", "failOnWorker(Crashes.java:"),
        ("Crash in onCreate", "RuntimeException", "onCreate(BrokenScreen.java:"),
        ("Overflow the stack", "StackOverflowError", "recurse(Crashes.java:"),
    ] {
        let crash = only_crash(probe.start("crashes").tap(button));
        assert_eq!(crash.error, format!("java.lang.{error}"));
        assert_at(&crash, CrashKind::Java, place);
        probe.is_outside();
    }
}

/// The log is not a recording. It is written as ART prints such a crash, in frames and wording.
fn a_crash_has_the_signature_that_a_phones_log_gives_it(probe: &mut Probe) {
    let crash = only_crash(probe.start("crashes").tap("Crash in onCreate"));
    let events = read_log(include_str!("crash-in-on-create.log"));
    let [LogEvent::Crash { crash: on_a_phone, .. }] = &events[..] else { panic!("{events:?}") };
    assert_eq!(crash.signature, on_a_phone.signature, "{}", crash.stack);
}

fn breaking_a_rule_of_the_system_is_a_crash(probe: &mut Probe) {
    for (button, exception) in [
        ("Huge intent", "android.os.TransactionTooLargeException"),
        ("Never in foreground", "ForegroundServiceDidNotStartInTimeException"),
        ("Exact alarm", "java.lang.SecurityException"),
    ] {
        let crash = only_crash(probe.start("systemrules").tap(button).wait(31));
        assert!(crash.stack.contains(exception), "{crash:#?}");
    }
}

fn an_exit_only_ends_the_app(probe: &mut Probe) {
    for button in ["System exit", "Kill process", "Halt by reflection"] {
        let news = probe.start("counters").tap("Count").open("crashes").tap(button).news();
        assert_eq!(news, News { has_died_silently: true, ..News::default() });
        // Android may bring back the activity below, in a new process.
        probe.open("counters").shows(&["static: 0", "file: 1"]);
    }
}

fn what_a_jvm_lacks_is_unsupported(probe: &mut Probe) {
    for (button, lack) in [("Load library", "map"), ("Show WebView", "WebView")] {
        let News { crashes, unsupported, .. } = probe.start("unsupported").tap(button).news();
        let is_named = unsupported.iter().any(|limit| limit.error.contains(lack));
        assert!(crashes.is_empty() && is_named, "{crashes:?} {unsupported:?}");
    }
    probe.shows(&["web view: shown"]);
    let crash = only_crash(probe.tap("Load absent library"));
    assert_eq!(crash.error, "java.lang.UnsatisfiedLinkError");
}

fn a_cancelled_call_loses_no_crash(probe: &mut Probe) {
    let tap = Action::Tap { at: probe.start("crashes").place_of("Crash on main") };
    let phone = &mut probe.subject.phone;
    let _ = probe.runtime.block_on(async { timeout(Duration::ZERO, phone.perform(&tap)).await });
    assert_at(&only_crash(probe.wait(1).is_outside()), CrashKind::Java, "(Crashes.java:");
}

fn a_leak_is_an_out_of_memory_error(probe: &mut Probe) {
    let crash = only_crash(probe.start("exhaustion").tap("Leak the heap"));
    assert_eq!(crash.error, "java.lang.OutOfMemoryError");
    probe.relaunch("counters").tap("Count").shows(&["static: 1"]);
}

fn only_a_long_sleep_is_an_anr(probe: &mut Probe) {
    probe.start("hangs").tap("Short sleep on main").wait(1).shows(&["slept: 1000"]).is_calm();
    assert_at(&only_crash(probe.tap("Long sleep on main")), CrashKind::Anr, ".java:");
}

fn a_deadlock_and_an_endless_loop_are_anrs(probe: &mut Probe) {
    for (button, place) in
        [("Deadlock on main", "lockInOrder(Hangs.java:"), ("Loop on main", "loop(Hangs.java:")]
    {
        assert_at(&only_crash(probe.start("hangs").tap(button)), CrashKind::Anr, place);
    }
}

fn an_endless_worker_costs_a_new_jvm_and_no_data(probe: &mut Probe) {
    probe.start("counters").tap("Count").open("hangs").tap("Loop on worker");
    probe.tap("Answer").shows(&["answers: 1"]).is_calm();
    probe.act(Action::Launch).is_on("Home").open("counters").shows(&["static: 0", "database: 1"]);
    let News { crashes, incidents, .. } = probe.news();
    assert!(crashes.is_empty(), "{crashes:?}");
    assert!(incidents.iter().all(|(kind, _)| *kind == IncidentKind::AgentRestarted));
}

fn a_full_disk_is_cleared(probe: &mut Probe) {
    let at = probe.start("counters").tap("Count").open("exhaustion").place_of("Fill one file");
    let mut outcome = probe.runtime.block_on(probe.subject.phone.perform(&Action::Tap { at }));
    wait_until("the cap is enforced", || {
        if outcome.is_ok() {
            probe.wait(1);
            outcome = probe.runtime.block_on(probe.subject.phone.observe()).map(drop);
        }
        outcome.is_err()
    });
    let limit = only_limit(probe);
    assert!(limit.contains("stored more than 1024 MiB"), "{limit}");
    assert_eq!(outcome, Err(PhoneError::failed(limit)));
    probe.is_outside().relaunch("counters").shows(&["file: 0"]);
}

/// The runner's own limit comes long before the cap on its process.
fn too_many_threads_end_the_app(probe: &mut Probe) {
    let limit =
        only_limit(probe.start("counters").tap("Count").open("exhaustion").tap("Start threads"));
    assert!(limit.contains("threads"), "{limit}");
    probe.is_outside().relaunch("counters").shows(&["file: 1"]);
}
