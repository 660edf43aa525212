//! Each fault shows as it does on a phone. Those of the connection are tested with adb.

use serde_json::json;

use super::console::{Console, START_AGENT};
use super::fixture::assert_has;
use crate::Fault;
use crate::tests::fixture::PACKAGE;

#[test]
fn a_failed_dump_leaves_the_old_file_once() {
    for (fault, printed, status) in [
        (Fault::IdleState, "ERROR: could not get idle state.\n", 0),
        (Fault::NullRoot, "ERROR: null root node returned by UiTestAutomationBridge.\n", 0),
        (Fault::StaleDump, "UI hierchary dumped to: /sdcard/a\n", 0),
        (Fault::SilentDump, "", 137),
        (Fault::AlreadyRegistered, "Killed \n", 137),
    ] {
        let console = Console::launched();
        console.text("echo old > /sdcard/a");
        console.inject(fault);
        assert_eq!(console.run("uiautomator dump /sdcard/a"), (printed.into(), status));
        assert_eq!(console.text("cat /sdcard/a"), "old\n");
        assert_has(&console.text("uiautomator dump /sdcard/a; cat /sdcard/a"), "Open list");
    }
}

#[test]
fn what_covers_the_app_takes_its_taps_until_it_is_dismissed() {
    for (fault, shown, remedy) in [
        (Fault::Lock, "Swipe up to open", "input keyevent WAKEUP; wm dismiss-keyguard"),
        (Fault::Shade, "No notifications", "cmd statusbar collapse"),
        (Fault::PermissionDialog, "While using the app", "input tap 500 950"),
        (Fault::OtherCrash, "com.android.messaging keeps stopping", "input keyevent BACK"),
    ] {
        let console = Console::launched();
        console.inject(fault);
        console.text("input tap 500 100");
        assert_has(&console.dump(), shown);
        console.text(remedy);
        assert_has(&console.dump(), "Open list");
    }
}

#[test]
fn the_app_dies_with_a_dialog_or_without_a_crash() {
    let console = Console::launched();
    console.inject(Fault::CrashDialog);
    console.text("input tap 500 1300; input keyevent BACK");
    assert_has(&console.text("dumpsys window"), &format!("Application Not Responding: {PACKAGE}"));

    let console = Console::launched();
    console.text("logcat -b all -c");
    console.inject(Fault::AppDeath);
    let log = console.text("logcat -b all -d");
    assert!(log.contains("am_proc_died") && !log.contains("am_crash"), "{log}");
    assert_eq!(console.run(&format!("pidof {PACKAGE}")).1, 1);
}

#[test]
fn lasting_faults_hold_until_they_are_mended() {
    let start_agent =
        format!("pkill app_process; {START_AGENT} > /sdcard/out 2>&1 & sleep 1; cat /sdcard/out");
    for (fault, script, sign) in [
        (Fault::NoAgent, &*start_agent, "NoSuchMethodException"),
        (Fault::NoInjection, "input tap 1 1", "INJECT_EVENTS"),
        (Fault::LowBattery, "dumpsys battery", "level: 4\n"),
        (Fault::Hot, "dumpsys battery", "temperature: 520\n"),
    ] {
        let console = Console::with_agent();
        console.inject(fault);
        assert_has(&console.text(script), sign);
        assert_has(&console.text(script), sign);
        console.phone.lock().mend(fault);
        assert!(!console.text(script).contains(sign), "{fault}");
    }
}

#[test]
fn the_agent_reorders_its_windows_and_dies() {
    let console = Console::with_agent();
    let dump = || {
        console.call("dumpWindowHierarchy", json!([false]))["result"].as_str().unwrap().to_owned()
    };
    let before = dump();
    assert_eq!(dump(), before);
    console.inject(Fault::ReorderedDump);
    let after = dump();
    assert!(after != before && after.len() == before.len());

    assert!(console.phone.lock().agent_on(9008).is_some());
    console.inject(Fault::AgentDeath);
    assert!(console.phone.lock().agent_on(9008).is_none());
}
