//! With the real `adb` and `aapt`.

use std::fs;
use std::process::Command;

use tapswarm_testkit::{Process, free_ports, tool, wait_until};

use super::fixture::{RackFixture, assert_has};
use crate::tests::fixture::{PACKAGE, notes};
use crate::{Fault, RackOptions, TcpRack};

fn aapt(fixture: &RackFixture, arguments: &[&str]) -> String {
    let output =
        Command::new(tool("aapt")).current_dir(&fixture.folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_shell_keeps_its_outputs_and_its_status_apart() {
    let fixture = RackFixture::ready(RackOptions::default());
    assert_has(&fixture.text(&["devices", "-l"]), "model:tapswarm_simulator");
    let output = fixture.adb(&["shell", "echo out; echo err >&2; exit 7"]);
    assert_eq!((&*output.stdout, &*output.stderr), (&b"out\n"[..], &b"err\n"[..]));
    assert_eq!(output.status.code(), Some(7));
    assert_eq!(fixture.shell("getprop ro.tapswarm.simulated_app"), format!("{PACKAGE}\n"));
    fixture.write("script", "a=piped\necho $a\n");
    let script = fs::File::open(fixture.folder.path().join("script")).unwrap();
    assert_eq!(fixture.command(&["shell"]).stdin(script).output().unwrap().stdout, b"piped\n");
}

#[test]
fn exec_out_carries_a_screenshot_and_a_dump() {
    let fixture = RackFixture::ready(RackOptions::default());
    fixture.shell(&format!("monkey -p {PACKAGE} 1"));
    let png =
        image::load_from_memory(&fixture.adb(&["exec-out", "screencap", "-p"]).stdout).unwrap();
    assert_eq!((png.width(), png.height()), (1080, 2112));
    let dump = fixture.text(&["exec-out", "uiautomator", "dump", "/dev/tty"]);
    assert_has(&dump, "text=\"Open list\"");
    assert!(dump.ends_with("</hierarchy>UI hierchary dumped to: /dev/tty\n"), "{dump}");
}

#[test]
fn files_come_back_as_they_were_pushed() {
    let fixture = RackFixture::ready(RackOptions::default());
    let content: Vec<u8> = (0..1_500_000_u32).map(|at| (at % 251) as u8).collect();
    fixture.write("sent", &content);
    assert!(fixture.adb(&["push", "sent", "/data/local/tmp/new/file"]).status.success());
    assert!(fixture.adb(&["pull", "/data/local/tmp/new", "back"]).status.success());
    assert!(fs::read(fixture.folder.path().join("back/file")).unwrap() == content);
    assert_has(&fixture.text(&["push", "sent", "/system/file"]), "Read-only file system");
    assert_has(&fixture.text(&["pull", "/sdcard/none"]), "does not exist");
}

#[test]
fn apks_install_on_old_and_new_releases() {
    for api_level in [22, 33] {
        let fixture =
            RackFixture::ready(RackOptions { installed: false, api_level, ..Default::default() });
        let path = || fixture.shell(&format!("pm path {PACKAGE}"));
        assert_eq!(path(), "");
        fixture.write("base.apk", crate::apk_of(&notes()));
        fixture.write("corrupt.apk", &crate::apk_of(&notes())[..200]);
        assert_has(&fixture.text(&["install", "corrupt.apk"]), "INSTALL_PARSE_FAILED_NOT_APK");
        assert_has(&fixture.text(&["install", "base.apk"]), "Success");
        assert_has(&path(), "/base.apk");
        let again = if api_level < 28 { "INSTALL_FAILED_ALREADY_EXISTS" } else { "Success" };
        assert_has(&fixture.text(&["install", "base.apk"]), again);
        assert_has(&fixture.text(&["uninstall", PACKAGE]), "Success");
        assert_eq!(path(), "");

        for (file, package) in [("en.apk", PACKAGE), ("alien.apk", "org.example.alien")] {
            fixture.write(
                "AndroidManifest.xml",
                format!(r#"<manifest package="{package}" split="config.en"/>"#),
            );
            aapt(&fixture, &["package", "-M", "AndroidManifest.xml", "-F", file]);
        }
        assert_has(&fixture.text(&["install-multiple", "en.apk"]), "must include a base package");
        assert_has(&fixture.text(&["install-multiple", "base.apk", "alien.apk"]), "inconsistent");
        assert_has(&fixture.text(&["install-multiple", "en.apk", "base.apk"]), "Success");
        assert_has(&path(), "/split_config.en.apk");
    }
}

#[test]
fn aapt_reads_the_models_apk() {
    let fixture = RackFixture::new(RackOptions::default());
    fixture.write("app.apk", crate::apk_of(&notes()));
    let badging = aapt(&fixture, &["dump", "badging", "app.apk"]);
    assert_has(&badging, &format!("package: name='{PACKAGE}' versionCode='1'"));
    assert_has(&badging, &format!("launchable-activity: name='{PACKAGE}.Home'"));
    assert_has(&badging, "uses-permission: name='android.permission.CAMERA'");
    assert_has(&aapt(&fixture, &["dump", "xmltree", "app.apk", "AndroidManifest.xml"]), ".Unused");
}

#[test]
fn logcat_follows_crashes_that_the_rack_counts() {
    let fixture = RackFixture::ready(RackOptions::default());
    let logcat = Process::spawn(&mut fixture.command(&["logcat", "-b", "crash,events,system"]));
    for (y, sign) in
        [(700, "Home.save(Home.java:41)"), (1100, "draw_tile"), (1300, "for MotionEvent")]
    {
        fixture.shell("logcat -c -b all");
        fixture.shell(&format!("am start -n {PACKAGE}/.Home; input tap 500 {y}"));
        wait_until(sign, || logcat.output().contains(sign));
    }
    assert_eq!(fixture.rack.score().crashes, ["hang", "map", "save"]);
    drop(logcat);
    wait_until("logcat ends with its reader", || fixture.shell("pidof logcat").is_empty());
}

#[test]
fn an_old_release_has_a_terminal_and_no_exit_status() {
    let fixture = RackFixture::ready(RackOptions { api_level: 22, ..Default::default() });
    let output = fixture.adb(&["shell", "cmd package list packages"]);
    assert_eq!(output.stdout, b"/system/bin/sh: cmd: not found\r\n");
    assert!(output.status.success());
}

#[test]
fn a_phone_drops_out_hangs_and_distrusts_until_it_is_mended() {
    let forever = std::time::Duration::MAX;
    let faults = vec!["unauthorized".parse().unwrap()];
    let fixture = RackFixture::new(RackOptions {
        faults,
        outage: forever,
        hang: forever,
        ..Default::default()
    });
    fixture.wait_for("unauthorized");
    fixture.rack.mend(0, Fault::Unauthorized);
    fixture.wait_for("device");

    fixture.shell("echo kept > /sdcard/note");
    fixture.rack.inject(0, Fault::Drop);
    fixture.wait_for("offline");
    fixture.rack.mend(0, Fault::Drop);
    fixture.wait_for("device");
    assert_eq!(fixture.shell("cat /sdcard/note"), "kept\n");

    fixture.rack.inject(0, Fault::Hang);
    let mut launch = Process::spawn(&mut fixture.command(&["shell", "monkey", "-p", PACKAGE, "1"]));
    std::thread::sleep(std::time::Duration::from_millis(300));
    fixture.wait_for("device");
    assert!(launch.exit_status().is_none() && fixture.rack.score().screens.is_empty());
    fixture.rack.mend(0, Fault::Hang);
    assert!(launch.wait().success());
    assert_eq!(fixture.rack.score().screens, ["home"]);
}

#[tokio::test]
async fn impossible_racks_are_refused_with_the_reason() {
    let first_port = free_ports(2);
    let start = |options| TcpRack::start(notes(), options);
    let good = || RackOptions { first_port, phones: 2, ..Default::default() };
    let rack = start(good()).await.unwrap();
    assert_eq!(rack.addresses()[1].port(), first_port + 1);
    for (options, reason) in [
        (good(), "cannot listen"),
        (RackOptions { phones: 0, ..good() }, "1 to 1000 phones"),
        (RackOptions { first_port: u16::MAX, ..good() }, "do not lie within"),
        (RackOptions { api_level: 19, ..good() }, "from 21 to 36"),
    ] {
        assert_has(&start(options).await.err().unwrap().to_string(), reason);
    }
}
