//! Old releases, vendors' restrictions and awkward timing, on a scripted phone.

use std::fs;
use std::path::PathBuf;

use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, DriverChoice, Point};
use tapswarm_phone::{App, Phone, PhoneError, Preparation, Prepared};
use tempfile::TempDir;

use super::apk::{BASE, SPLIT, apk};
use super::scripted::{CUT, Scripted};

const TAP: Action = Action::Tap { at: Point::new(1, 1) };

async fn prepare(phone: &mut dyn Phone, apks: Vec<PathBuf>) -> Result<Prepared, PhoneError> {
    let app = App { package: "org.example.notes".parse().unwrap(), apks };
    let driver = DriverChoice::Shell;
    phone
        .prepare(&app, &Preparation { driver, clear_data: true, grant_permissions: true, seed: 0 })
        .await
}

async fn install(scripted: &Scripted, manifests: &[&[u8]]) -> Result<Box<dyn Phone>, PhoneError> {
    let folder = TempDir::new().unwrap();
    // A name that would do harm if it reached the phone's shell.
    let file =
        |(index, manifest): (usize, &&[u8])| apk(&folder, &format!("{index}; a'.apk"), manifest);
    let mut phone = scripted.phone().await;
    prepare(&mut *phone, manifests.iter().enumerate().map(file).collect()).await?;
    Ok(phone)
}

async fn ready() -> (Scripted, Box<dyn Phone>) {
    let scripted = Scripted::start().await;
    let phone = install(&scripted, &[BASE]).await.unwrap();
    (scripted, phone)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, PhoneError>, advice: &str) {
    let error = result.err();
    assert!(matches!(&error, Some(PhoneError::Refused(why)) if why.contains(advice)), "{error:?}");
}

fn resumed(class: &str) -> String {
    format!("ResumedActivity: ActivityRecord{{1 u0 org.example.notes/{class} t1}}\n")
}

#[tokio::test]
async fn splits_share_a_session_which_a_failed_write_abandons() {
    let scripted = Scripted::start().await;
    install(&scripted, &[BASE, SPLIT]).await.unwrap().release(true).await.unwrap();
    let steps = scripted.ran("pm install");
    assert_eq!([&steps[0], &steps[3]], ["pm install-create -r -t -d", "pm install-commit 417"]);
    assert!(steps[2].ends_with(" 417 1.apk /data/local/tmp/tapswarm-1.apk"), "{steps:?}");
    assert_eq!(scripted.ran("pm uninstall"), ["pm uninstall org.example.notes"]);

    scripted.answer("pm install-write", &["java.io.IOException: not enough space"]);
    assert_refused(install(&scripted, &[BASE, SPLIT]).await, "free some storage");
    assert_eq!(scripted.ran("pm install-abandon"), ["pm install-abandon 417"]);
    assert_eq!(scripted.ran("rm -f /data/local/tmp/tapswarm-*.apk").len(), 2);
}

#[tokio::test]
async fn an_app_that_does_not_fit_is_refused_and_the_old_one_kept() {
    let scripted = Scripted::start().await;
    for (code, advice) in [
        ("UPDATE_INCOMPATIBLE", "adb uninstall org.example.notes"),
        ("NO_MATCHING_ABIS", "build it for x86"),
        ("USER_RESTRICTED", "Install via USB"),
    ] {
        scripted.answer("pm install", &[&format!("Failure [INSTALL_FAILED_{code}]")]);
        assert_refused(install(&scripted, &[BASE]).await, advice);
    }
    assert!(scripted.ran("pm uninstall").is_empty());

    scripted.answer("pm install", &["cmd: Can't find service: package"]);
    assert!(matches!(install(&scripted, &[BASE]).await, Err(PhoneError::Failed(_))));
    scripted.answer("getprop", &["[ro.build.version.sdk]: [22]\n"]);
    scripted.answer("wm size", &["Physical size: 480x800\n"]);
    assert_refused(install(&scripted, &[BASE]).await, "needs API level 23");
}

#[tokio::test]
async fn android_14_is_told_to_take_an_old_app() {
    let scripted = Scripted::start().await;
    scripted.answer("pm install", &["Failure [INSTALL_FAILED_DEPRECATED_SDK_VERSION]", "Success"]);
    install(&scripted, &[BASE]).await.unwrap();
    assert!(scripted.ran("pm install")[1].contains("--bypass-low-target-sdk-block"));
}

#[tokio::test]
async fn an_installed_app_is_read_from_its_apk_or_else_from_dumpsys() {
    let (scripted, folder) = (Scripted::start().await, TempDir::new().unwrap());
    let table =
        "Activity Resolver Table:\n android.intent.action.MAIN:\n  1 org.example.notes/.Main";
    scripted.answer("dumpsys package", &[table]);
    let mut phone = scripted.phone().await;
    assert_eq!(prepare(&mut *phone, vec![]).await.unwrap().activities, ["org.example.notes.Main"]);

    scripted.hold_file(fs::read(apk(&folder, "base.apk", BASE)).unwrap());
    assert_eq!(prepare(&mut *phone, vec![]).await.unwrap().activities.len(), 4);
    phone.release(true).await.unwrap();
    assert_eq!((scripted.ran("pm clear").len(), scripted.ran("pm uninstall").len()), (3, 0));
}

#[tokio::test]
async fn an_alias_is_started_as_itself_and_seen_as_its_activity() {
    let (scripted, mut phone) = ready().await;
    assert_eq!(phone.observe().await.unwrap().activity.unwrap().class, "org.example.notes.Main");

    let disabled = "Starting: Intent { }\nError: Activity class {a/b} does not exist.\n";
    scripted.answer("am start", &[disabled, "Starting: Intent { }\n"]);
    scripted.answer("cmd package", &["org.example.notes/.New$Icon\n"]);
    phone.perform(&Action::Launch).await.unwrap();
    let starts = scripted.ran("am start");
    assert!(starts[0].ends_with("-n org.example.notes/org.example.notes.Icon"));
    assert!(starts[1].ends_with("-n 'org.example.notes/org.example.notes.New$Icon'"));

    scripted.answer("am start", &[disabled]);
    scripted.answer("pm path", &[""]);
    assert_refused(phone.perform(&Action::Launch).await, "is not installed");
}

#[tokio::test]
async fn a_dump_is_never_paired_with_another_screens_activity() {
    let (scripted, mut phone) = ready().await;
    let mut observe = async |dumps: &[&str], activities: &[&str]| {
        scripted.answer("cat", dumps);
        scripted.answer("dumpsys activity", activities);
        phone.observe().await.map(|it| (it.xml.to_string(), it.activity.unwrap().class))
    };
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("<hierarchy of='{name}'/>"));
    let [at_a, at_b, at_c] = ["x.A", "x.B", "x.C"].map(resumed);
    observe(&[&a], &[&at_a]).await.unwrap();
    // The activity changes just after the dump, and then takes a while to draw.
    assert_eq!(observe(&[&a, &a, &b], &[&at_b]).await.unwrap(), (b.clone(), "x.B".into()));
    // The old window has changed as well, so only the focus shows that it is on its way out.
    let unfocused = format!("{at_c}mCurrentFocus=null\n");
    let settled = observe(&[&a, &a, &c], &[&unfocused, &unfocused, &at_c]).await;
    assert_eq!(settled.unwrap(), (c, "x.C".into()));
    assert!(matches!(
        observe(&[&a], &[&at_a, &at_b, &at_a, &at_b]).await,
        Err(PhoneError::Failed(_))
    ));
}

#[tokio::test]
async fn a_cut_answer_is_a_failure_and_the_action_is_not_repeated() {
    let (scripted, mut phone) = ready().await;
    scripted.answer("input tap", &[CUT]);
    assert!(matches!(phone.perform(&TAP).await, Err(PhoneError::Failed(_))));
    assert_eq!(scripted.ran("input tap").len(), 1);
}

#[tokio::test]
async fn vendors_restrictions_name_the_setting_that_lifts_them() {
    let (scripted, mut phone) = ready().await;
    scripted.answer("input tap", &["WARNING: linker: libvendor.so: unused DT entry\n"]);
    phone.perform(&TAP).await.unwrap();
    scripted
        .answer("input tap", &["java.lang.SecurityException: requires INJECT_EVENTS permission"]);
    assert_refused(phone.perform(&TAP).await, "Security settings");
    scripted.answer("dumpsys activity", &["mKeyguardShowing=true"]);
    assert_refused(phone.unlock().await, "screen lock");

    let scripted = Scripted::start().await;
    scripted.answer("dumpsys package", &["Packages:\n requested permissions:\n  a.CAMERA\n"]);
    scripted
        .answer("pm grant", &["SecurityException: android.permission.GRANT_RUNTIME_PERMISSIONS"]);
    let incidents = install(&scripted, &[BASE]).await.unwrap().news(false).await.incidents;
    assert!(incidents[0].1.contains("grant permissions"));
    assert_eq!(scripted.ran("pm grant"), ["pm grant org.example.notes a.CAMERA"]);

    scripted.answer("pm clear", &["java.lang.SecurityException: CLEAR_APP_USER_DATA"]);
    assert_refused(install(&scripted, &[BASE]).await, "permission monitoring");
}

#[tokio::test]
async fn animations_are_off_only_while_they_keep_the_screen_from_being_read() {
    let (scripted, mut phone) = ready().await;
    scripted.answer("settings get", &["0.5\n"]);
    scripted.answer("cat", &["ERROR: could not get idle state.", "<hierarchy/>"]);
    assert_eq!(&*phone.observe().await.unwrap().xml, "<hierarchy/>");
    assert_eq!(phone.news(false).await.incidents[0].0, IncidentKind::DumpFailed);
    let note = "animator_duration_scale 0.5";
    assert_eq!(scripted.ran("echo >>"), [format!("echo >>/data/local/tmp/tapswarm-undo {note}")]);
    scripted.answer("cat /data/local/tmp/tapswarm-undo", &[note]);
    phone.release(false).await.unwrap();
    let set_to = |scale| format!("settings put global animator_duration_scale {scale}");
    assert_eq!(scripted.ran("settings put"), ["0", "0.5"].map(set_to));
}

#[tokio::test]
async fn android_6_logs_the_crashes_of_the_apps_own_processes_by_the_calendar() {
    let crash = |second: u32, process: &str| {
        let lines = [
            "FATAL EXCEPTION: main".to_owned(),
            format!("Process: {process}, PID: {second}"),
            format!("java.lang.Error: {process}"),
            "\tat org.example.Main.run(Main.java:1)".to_owned(),
        ];
        lines
            .map(|it| {
                format!("03-04 05:06:{second}.000 {second} {second} E AndroidRuntime: {it}\r\n")
            })
            .concat()
    };
    let log = [
        crash(10, "org.example.notes"),
        crash(21, "org.example.notes:edit"),
        crash(22, "org.example.notes2"),
        crash(23, "org.example.sync"),
    ];
    let scripted = Scripted::start().await;
    let logcat = "logcat -b main -b system -b crash -b events -v threadtime";
    scripted.answer("getprop", &["[ro.build.version.sdk]: [23]\n"]);
    scripted.answer("date", &["03-04 05:06:20.000\r\n"]);
    scripted.answer(logcat, &[&log[0], &log.concat()]);
    let mut phone = install(&scripted, &[BASE]).await.unwrap();
    let mut messages: Vec<_> =
        phone.news(true).await.crashes.into_iter().map(|it| it.crash.message).collect();
    messages.sort();
    assert_eq!(messages, ["org.example.notes:edit", "org.example.sync"]);
    assert!(scripted.ran(logcat).contains(&format!("{logcat} -T '03-04 05:06:20.000'")));
}

#[tokio::test]
async fn the_network_comes_back_as_it_was_even_after_a_kill() {
    let (scripted, mut phone) = ready().await;
    scripted.answer("settings get global wifi_on", &["1\n"]);
    scripted.answer("settings get global mobile_data", &["null\n"]);
    scripted.answer("cat /data/local/tmp/tapswarm-undo", &["wifi_on 1\nmobile_data 0\n"]);
    phone.perform(&Action::Network { is_on: false }).await.unwrap();
    assert_eq!(scripted.ran("svc"), ["svc wifi disable"]);
    assert!(scripted.ran("echo >>").iter().any(|it| it.ends_with("wifi_on 1")));
    drop(phone);
    scripted
        .answer("cat /data/local/tmp/tapswarm-undo", &["wifi_on 1\nmobile_data 0\nwifi_on 0\n"]);
    scripted.phone().await;
    assert_eq!(scripted.ran("svc")[1..], ["svc wifi enable"]);
}

#[tokio::test]
async fn the_app_comes_back_from_the_background_without_a_force_stop() {
    let (scripted, mut phone) = ready().await;
    let stops = scripted.ran("am force-stop").len();
    for kills in [false, true] {
        phone.perform(&Action::Background { kills }).await.unwrap();
    }
    assert_eq!(scripted.ran("input keyevent KEYCODE_HOME").len(), 2);
    assert_eq!(scripted.ran("am kill"), ["am kill org.example.notes"]);
    assert_eq!((scripted.ran("am start").len(), scripted.ran("am force-stop").len()), (2, stops));
}
