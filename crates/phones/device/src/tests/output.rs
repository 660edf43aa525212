//! The readers of command output, on samples of each release's form and on real phones' dumps.

use std::fs;

use proptest::prelude::*;
use tapswarm_core::{Package, Size};
use tapswarm_phone::Health;

use super::seeded;
use crate::output::{activities, dropbox, facts, package, processes};

const FACTS: &str = "[ro.build.version.sdk]: [34]\r\n[ro.product.cpu.abilist]: [arm64-v8a,armeabi]
[ro.product.model]: [SM: [x]]\n[ro.tapswarm.simulated_app]: []
Physical size: 1440x3088\nOverride size: 1080x2316\n";
const BATTERY: &str = "Current Battery Service state:\n  present: true\n  level: 51\n  scale: 200
  temperature: -15\n  battery level: 9\n";
const SPLIT_SCREEN: &str = "    mResumedActivity: ActivityRecord{1 u0 a.b/.Upper t1}
    mResumedActivity: ActivityRecord{2 u0 c.d/e.Lower t2}
  ResumedActivity: ActivityRecord{2 u0 c.d/e.Lower} t2}
  mCurrentFocus=null\n  mCurrentFocus=Window{3 u0 c.d/e.Lower}\n    mKeyguardShowing=false\n";
const PACKAGE: &str = "Activity Resolver Table:
  Non-Data Actions:
      android.intent.action.MAIN:
        1 a.b/.Widget filter 2
          Category: \"android.intent.category.INFO\"
        3 a.b/c.Start filter 4
          Category: \"android.intent.category.LAUNCHER\"

Receiver Resolver Table:
        5 a.b/.Boot filter 6

Packages:
  Package [a.b] (7):
    versionName=2.0 beta
    requested permissions:
      android.permission.INTERNET
      android.permission.CAMERA
      android.permission.READ_SMS: restricted=true
    install permissions:
      android.permission.INTERNET: granted=true

Hidden system packages:
    versionName=1.0
";
const DROPBOX: &str = "Drop box contents: 3 entries\nSearching for: data_app_anr\n
2026-01-02 03:04:05 data_app_anr (compressed text, 7 bytes)\n    Process: a.b
2026-01-02 03:04:06 data_app_crash (text, 8 bytes)\n2026-01-02 03:04:07 system_app_anr (text, 9 bytes)\n";

fn name(package: &str) -> Package {
    package.parse().unwrap()
}

fn resumed(text: &str) -> Option<String> {
    activities::front(text).resumed.map(|component| component.to_string())
}

#[test]
fn a_phone_has_the_size_that_it_is_set_to() {
    let serial = "a".parse().unwrap();
    let info = facts::phone_info(&serial, FACTS).unwrap();
    assert_eq!((info.model.as_str(), info.api_level, info.simulated_app), ("SM: [x]", 34, None));
    assert_eq!(info.abis, ["arm64-v8a", "armeabi"]);
    assert_eq!(info.display, Size { width: 1080, height: 2316 });
    let starting = "[ro.build.version.sdk]: [34]\ncmd: Can't find service: window\n";
    assert_eq!(facts::phone_info(&serial, starting), None);
}

#[test]
fn a_battery_is_read_on_its_own_scale_and_only_if_present() {
    let expected = Health { battery_percent: Some(25), temperature_celsius: Some(-1.5) };
    assert_eq!(facts::health(BATTERY), expected);
    assert_eq!(facts::health(&BATTERY.replace("true", "false")), Health::default());
    assert_eq!(facts::health(&BATTERY.replace("200", "0")).battery_percent, None);
}

#[test]
fn the_focused_one_of_several_resumed_activities_counts() {
    assert_eq!(resumed(SPLIT_SCREEN).unwrap(), "c.d/e.Lower");
    let front = activities::front(SPLIT_SCREEN);
    assert!(!front.is_between_windows && !front.is_locked);
    let front =
        activities::front("mResumedActivity: null\nmCurrentFocus=null\nmKeyguardShowing=true");
    assert!(front.resumed.is_none() && front.is_between_windows && front.is_locked);
    let home = "  mHomeProcess: ProcessRecord{2f 912:com.miui.home/u0a21}";
    assert_eq!(activities::home_process(home), Some("com.miui.home"));
}

#[test]
fn an_installed_app_is_told_from_its_receivers_and_its_factory_version() {
    let installed = package::installed(&name("a.b"), 0, PACKAGE);
    assert_eq!(installed.version.as_deref(), Some("2.0 beta"));
    assert_eq!(installed.activities, ["a.b.Widget", "c.Start"]);
    assert_eq!(installed.launcher.as_deref(), Some("c.Start"));
    assert_eq!(
        installed.missing_permissions,
        ["android.permission.CAMERA", "android.permission.READ_SMS"]
    );
}

#[test]
fn only_a_definite_activity_is_resolved() {
    assert_eq!(
        package::resolved("priority=0 isDefault=true\na.b/.Main\n").unwrap().class,
        "a.b.Main"
    );
    for none in [
        "No activity found",
        "/system/bin/sh: cmd: not found",
        "priority=0\nandroid/com.android.internal.app.ResolverActivity",
    ] {
        assert_eq!(package::resolved(none), None);
    }
    assert_eq!(package::session_id("Success: created install session [417]\n"), Some(417));
}

#[test]
fn anr_entries_come_newest_first() {
    assert_eq!(
        dropbox::anr_entries(DROPBOX).collect::<Vec<_>>(),
        [["2026-01-02", "03:04:07", "system_app_anr"], ["2026-01-02", "03:04:05", "data_app_anr"]]
    );
}

#[test]
fn the_holder_of_uiautomation_is_named() {
    let holder = processes::automation_holder("77 io.appium.uiautomator2.server\n78 sh");
    assert_eq!(holder, "Appium's UiAutomator2 server");
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn spliced_output_yields_only_what_it_holds(
        cuts in prop::collection::vec((0..1200_usize, 0..300_usize, "\\PC{0,2}|[0-9]{20}"), 0..8),
    ) {
        let samples = [FACTS, BATTERY, SPLIT_SCREEN, PACKAGE, DROPBOX].concat();
        let text: String =
            cuts.iter().flat_map(|(at, length, noise)| [&samples[*at..(at + length).min(samples.len())], noise]).collect();
        let info = facts::phone_info(&"a".parse().unwrap(), &text);
        prop_assert!(info.is_none_or(|info| !info.display.rect().is_empty()));
        prop_assert!(facts::health(&text).battery_percent.is_none_or(|percent| percent <= 100));
        let components = activities::front(&text).resumed.into_iter().chain(package::resolved(&text));
        prop_assert!(components.into_iter().all(|component| text.contains(&component.package)));
        let installed = package::installed(&name("a.b"), 0, &text);
        prop_assert!(installed.launcher.is_none_or(|it| installed.activities.contains(&it)));
        prop_assert!(dropbox::anr_entries(&text).all(|entry| text.contains(&entry.join(" "))));
    }
}

fn real(file: &str) -> String {
    let bytes = fs::read(tapswarm_testkit::corpus().join("device-output/dumpsys").join(file));
    encoding_rs::UTF_8.decode(&bytes.unwrap()).0.into_owned()
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn real_phones_tell_their_activity() {
    for (file, package, class) in [
        (
            "activities_emulator.txt",
            "com.google.android.apps.nexuslauncher",
            "NexusLauncherActivity",
        ),
        ("activities_mResumedActivity.txt", "com.nexon.bluearchive", "MxUnityPlayerActivity"),
        (
            "activities_samsung_utf16.txt",
            "com.sec.android.app.launcher",
            "activities.LauncherActivity",
        ),
        ("windows_miui.txt", "com.xiaomi.account", "ui.LoginActivity"),
        (
            "avc_dumpsys_window_windows_sample_ui.txt",
            "com.dtmilano.android.sampleui",
            "MainActivity",
        ),
    ] {
        let text = real(file);
        assert_eq!(resumed(&text), Some(format!("{package}/{package}.{class}")));
        let front = activities::front(&text);
        assert!(!front.is_locked && !front.is_between_windows, "{file}");
    }
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn real_phones_describe_their_apps() {
    let storage = "android.permission.WRITE_EXTERNAL_STORAGE".to_owned();
    for (app, version, launcher, lacks_storage) in [
        ("com.lolo.io.onelist", "1.3.1", "com.lolo.io.onelist.MainActivity", true),
        (
            "com.tencent.qqmusic",
            "10.2.5.7",
            "com.tencent.qqmusic.activity.AppStarterActivity",
            true,
        ),
        (
            "org.wikipedia.beta",
            "2.7.50408-beta-2022-06-23",
            "org.wikipedia.main.MainActivity",
            true,
        ),
        // Dumped without categories; this is the first of two main activities.
        ("com.yelp.android", "9.17.0", "com.yelp.android.ui.ActivityNearby", false),
    ] {
        let installed = package::installed(&name(app), 0, &real(&format!("package_{app}.txt")));
        assert_eq!(installed.version.as_deref(), Some(version));
        assert_eq!(installed.launcher.as_deref(), Some(launcher));
        assert_eq!(installed.missing_permissions.contains(&storage), lacks_storage, "{app}");
        assert!(!installed.activities.iter().any(|class| class.ends_with("Receiver")), "{app}");
    }
}
