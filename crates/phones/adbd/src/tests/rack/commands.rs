//! What the phone's commands answer and refuse.

use serde_json::{Value, json};

use super::console::Console;
use super::fixture::assert_has;
use crate::tests::fixture::PACKAGE;

fn expand(text: &str) -> String {
    text.replace("APP", PACKAGE)
}

#[test]
fn answers_and_refusals_follow_the_release() {
    for (api_level, script, part, status) in [
        (33, "nonsense", "nonsense: inaccessible or not found", 127),
        (22, "toybox md5sum /dev/null", "toybox: not found", 127),
        (22, "md5 /dev/null", "d41d8cd98f00b204e9800998ecf8427e", 0),
        (25, "sha256sum /dev/null", "not found", 127),
        (33, "ls /data/anr", "Permission denied", 1),
        (33, "echo x > /system/x", "Read-only file system", 1),
        (33, "rm /sdcard/none", "No such file", 1),
        (33, "rm -z /sdcard/none", "Unknown option 'z'", 1),
        (
            33,
            "touch /sdcard/a.xml; mv /sdcard/*.xml /data/local/tmp; ls /data/local/tmp",
            "a.xml",
            0,
        ),
        (25, "date +.%N", ".N", 0),
        (33, "ps -A", "system_server", 0),
        (25, "ps -A | wc -l", "1\n", 0),
        (33, "kill $(pidof system_server)", "Operation not permitted", 1),
        (
            33,
            "settings put global a b; settings get global a; settings get system a",
            "b\nnull\n",
            0,
        ),
        (33, "wm size; wm density", "Physical size: 1080x2112\nPhysical density: 480\n", 0),
        (33, "pm list packages -3", "package:APP\n", 0),
        (33, "pm clear org.example.absent", "Failed", 1),
        (
            33,
            "pm grant APP android.permission.CAMERA; dumpsys package APP",
            "CAMERA: granted=true",
            0,
        ),
        (
            33,
            "pm grant APP android.permission.CAMERA; pm clear APP; dumpsys package APP",
            "CAMERA: granted=false",
            0,
        ),
        (33, "pm grant APP android.permission.INTERNET", "not a changeable permission", 255),
        (33, "pm grant APP android.permission.READ_SMS", "has not requested", 255),
        (22, "pm install -g /data/local/tmp/a.apk", "Unknown option -g", 255),
        (33, "cp /dev/null /sdcard/a.apk; pm install /sdcard/a.apk", "under /data/local/tmp/", 255),
        (33, "pm install -S 2000000000", "INSUFFICIENT_STORAGE", 1),
        (33, "pm install-commit 7", "no access to session 7", 255),
        (33, "cmd package resolve-activity --brief APP", "isDefault=false\nAPP/.Home\n", 0),
        (33, "cmd package resolve-activity --brief org.example.absent", "No activity found", 0),
        (23, "pm resolve-activity APP", "Unknown command", 255),
        (
            33,
            "cmd activity start-activity -W -n APP/.Home",
            "LaunchState: COLD\nActivity: APP/.Home",
            0,
        ),
        (33, "monkey -p APP 1; am start -n APP/.Home", "brought to the front", 0),
        (33, "am start -n APP/.List", "not exported", 255),
        (33, "am start -n APP/.Absent", "does not exist", 0),
        (33, "am start APP", "unable to resolve Intent", 0),
        (33, "monkey -p org.example.absent 1", "No activities found to run", 252),
        (33, "input tap 5", "Argument expected", 255),
        (33, "input text é", "NullPointerException", 255),
        (28, "input text é", "Killed", 137),
        (30, "input keycombination 113 29", "Unknown command", 1),
        (33, "screencap | head -c 16 | base64", "OAQAAEAIAAABAAAAAQAAAA==", 0),
        (33, "app_process / com.wetest.uia2.Main", "Aborted", 134),
        (
            28,
            "monkey -p APP 1; dumpsys activity activities | grep mResumedActivity",
            " APP/.Home t12}",
            0,
        ),
        (
            33,
            "monkey -p APP 1; dumpsys activity activities | grep topResumed",
            " APP/.Home} t12}",
            0,
        ),
        (28, "monkey -p APP 1; dumpsys window windows | grep mCurrentFocus", "APP/APP.Home}", 0),
        (29, "dumpsys window windows | grep mCurrentFocus", "", 1),
        (33, "dumpsys dropbox --print data_app_anr", "\"main\" prio=5", 0),
        (33, "dumpsys dropbox data_app_native_crash", "(No entries found.)", 0),
        (33, "dumpsys nonsense", "Can't find service: nonsense", 0),
    ] {
        let (text, actual) = Console::new(api_level).run(&expand(script));
        assert!(text.contains(&expand(part)) && actual == status, "{script}: {actual}, {text}");
    }
}

#[test]
fn typed_text_reaches_the_focused_field() {
    let console = Console::launched();
    console.text("input tap 500 1500; input text unfocused; input tap 500 100");
    console.text("input text 'a%s<b>c' dropped; input keyevent DEL");
    assert_has(&console.dump(), "text=\"a &lt;b&gt;\"");
    console.text("input keycombination CTRL_LEFT A; input text new; input tap 500 500");
    assert_has(&console.dump(), "text=\"new\"");
    console.text("input tap 500 300; input text Oslo; input tap 500 500");
    assert_has(&console.dump(), "text=\"Welcome\"");
}

#[test]
fn a_still_swipe_is_a_tap_or_a_long_tap_by_its_duration() {
    for (milliseconds, label) in [(100, "\"Note\""), (600, "\"Delete\"")] {
        let console = Console::launched();
        console.text(&format!("input tap 9 9; input swipe 9 9 9 9 {milliseconds}"));
        assert_has(&console.dump(), label);
    }
}

#[test]
fn dumpsys_tells_the_score_since_its_reset() {
    let console = Console::launched();
    let count = || serde_json::from_str::<Value>(&console.text("dumpsys tapswarm")).unwrap();
    console.text("input tap 500 700");
    let score = json!({"screens": ["home"], "crashes": ["save"]});
    assert_eq!(count(), json!({"totals": {"screens": 7, "crashes": 4}, "score": score}));
    console.text("dumpsys tapswarm reset");
    assert_eq!(count()["score"], json!({"screens": [], "crashes": []}));
}
