//! Recovery from each fault of a simulated phone behind a real adb server.

use std::fmt::Debug;
use std::fs;
use std::net::Ipv4Addr;
use std::time::Duration;

use tapswarm_adbd::{Fault, RackOptions};
use tapswarm_contract::{PACKAGE, PATIENCE, Row, model};
use tapswarm_core::DriverChoice::{Agent, Auto, Shell};
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, CrashKind, Screen};
use tapswarm_phone::{Connection, News, PhoneError, Rack};
use tapswarm_testkit::{agent_jar, free_port};
use tokio::time::timeout;

use super::rig::{Rig, on_every_release};
use crate::AdbRack;

macro_rules! recoveries {
    ($module:ident, $api_level:literal) => {
        recoveries!($module, $api_level;
            text_replaces_a_fields_content_and_stays_text
            an_agent_that_cannot_start_gives_way_or_is_refused
            a_dead_agent_is_restarted_and_no_action_lands_twice
            an_agent_that_keeps_dying_gives_way
            a_failed_shell_dump_never_yields_the_previous_screen
            a_phone_that_shows_or_takes_nothing_says_so
            another_apps_crash_and_a_silent_death_are_no_crashes
            an_unplugged_phone_returns_with_each_crash_once
            a_restarted_server_and_a_killed_logcat_lose_no_crash
            a_phone_that_stops_trusting_the_host_is_unusable_until_it_does_again
            an_empty_or_reordered_dump_is_passed_on_as_it_is
            system_dialogs_are_seen_and_a_launch_gets_past_them
            a_low_or_hot_battery_is_read
        );
    };
    ($module:ident, $api_level:literal; $($test:ident)*) => {
        mod $module {
            $(
                #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
                async fn $test() {
                    super::$test($api_level).await;
                }
            )*
        }
    };
}

on_every_release!(recoveries);

#[track_caller]
fn assert_error<T: Debug>(
    result: Result<T, PhoneError>,
    kind: fn(tapswarm_core::Cause) -> PhoneError,
    words: &str,
) {
    let error = result.unwrap_err();
    assert!(
        error == kind(error.to_string().into()) && error.to_string().contains(words),
        "{error:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_server_or_a_phone_the_next_step_is_named() {
    let nowhere = AdbRack::at((Ipv4Addr::LOCALHOST, free_port()).into(), None);
    assert_error(nowhere.list().await, PhoneError::Gone, "adb start-server");
    let server = tapswarm_testkit::AdbServer::start();
    let rack = AdbRack::at((Ipv4Addr::LOCALHOST, server.port()).into(), None);
    let serial = format!("127.0.0.1:{}", free_port()).parse().unwrap();
    assert_error(rack.connect(&serial).await, PhoneError::Gone, "listens on that port");
    assert_eq!(rack.list().await.unwrap(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_apk_is_installed_tested_and_removed_on_every_api_level() {
    let folder = tempfile::tempdir().unwrap();
    let apk = folder.path().join("shop.apk");
    fs::write(&apk, tapswarm_adbd::apk_of(&model())).unwrap();
    for (api_level, driver) in (21..=36).zip([Shell, Agent].into_iter().cycle()) {
        let options = RackOptions { api_level, installed: false, ..RackOptions::default() };
        let mut rig = Rig::with(driver, Some(agent_jar()), options).await;
        assert_error(rig.prepare().await, PhoneError::Refused, "--apk");
        let prepared = rig.prepare_app(PACKAGE, vec![apk.clone()]).await.unwrap();
        assert_eq!(prepared.version.as_deref(), Some("1.0"));
        let details = rig.shell(&format!("dumpsys package {PACKAGE}"));
        assert!(api_level < 23 || details.contains("CAMERA: granted=true"), "{details}");
        assert_eq!(rig.step(Action::Launch).await, "Home");
        assert_eq!(Some(rig.step(Row::Java.tap()).await), prepared.home_package, "{api_level}");
        assert_eq!(rig.crashes().await, [CrashKind::Java], "{api_level}");
        rig.phone.release(true).await.unwrap();
        assert_eq!(rig.shell(&format!("pm path {PACKAGE}")), "");
        assert!(!rig.shell("ls /data/local/tmp").contains("tapswarm"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_display_that_goes_off_while_it_is_unlocked_is_woken_again() {
    for (api_level, locks) in [(21, 3), (36, 12)] {
        let faults = vec!["lock=0.2".parse().unwrap()];
        let options = RackOptions { api_level, faults, ..RackOptions::default() };
        let mut rig = Rig::with(Shell, None, options).await.launched().await;
        for _ in 0..locks {
            rig.inject(Fault::Lock);
            rig.phone.unlock().await.unwrap();
            assert_eq!(rig.place().await, "Home");
        }
    }
}

#[tokio::test]
async fn a_hung_phone_is_gone_and_a_cancelled_call_leaves_nothing_behind() {
    for driver in [Agent, Shell] {
        let mut rig = Rig::over_adb(driver, 36).await.launched().await;
        rig.inject(Fault::Hang);
        assert!(timeout(Duration::from_millis(50), rig.phone.observe()).await.is_err());
        // The deadlines pass at once on a paused clock.
        tokio::time::pause();
        let late = timeout(Duration::from_secs(60), rig.phone.observe()).await.unwrap();
        tokio::time::resume();
        assert_error(late, PhoneError::Gone, "does not answer");
        rig.mend(Fault::Hang);
        rig.phone.reconnect(PATIENCE).await.unwrap();
        assert_eq!(rig.step(Row::Next.tap()).await, "Second");
    }
}

async fn text_replaces_a_fields_content_and_stays_text(api_level: u32) {
    let awkward = r#"-a 'b' "c" $(id) `id`; 5%s & é中"#;
    for (driver, expected) in [(Agent, awkward), (Shell, awkward.trim_end_matches(['é', '中']))] {
        let mut rig = Rig::over_adb(driver, api_level).await.launched().await;
        rig.step(Row::Next.tap()).await;
        for text in ["earlier", awkward] {
            rig.step(Action::Text { at: Row::Field.center(), text: text.into() }).await;
        }
        let xml = rig.phone.observe().await.unwrap().xml;
        let screen = Screen::parse(&xml).unwrap();
        let field = screen.nodes().iter().find(|node| node.class.ends_with("EditText")).unwrap();
        assert_eq!(field.text(), expected);
        if driver == Shell {
            assert!(rig.only_incident(IncidentKind::ActionFailed).await.contains("ASCII"));
        }
    }
}

async fn an_agent_that_cannot_start_gives_way_or_is_refused(api_level: u32) {
    let missing = || Some("/nonexistent/u2.jar".into());
    for (jar, faults, words) in [
        (missing(), &[][..], "tapswarm agent fetch"),
        (Some(agent_jar()), &[Fault::NoAgent], "quit as it started"),
        (Some(agent_jar()), &[Fault::AlreadyRegistered; 6], "another tool holds"),
    ] {
        let mut rig =
            Rig::with(Agent, jar, RackOptions { api_level, ..RackOptions::default() }).await;
        faults.iter().for_each(|fault| rig.inject(*fault));
        assert_error(rig.prepare().await, PhoneError::Refused, words);
        rig.driver = Auto;
        let mut rig = rig.launched().await;
        assert!(rig.only_incident(IncidentKind::DriverFallback).await.contains(words));
    }
}

async fn a_dead_agent_is_restarted_and_no_action_lands_twice(api_level: u32) {
    let mut rig = Rig::over_adb(Agent, api_level).await.launched().await;
    rig.inject(Fault::AgentDeath);
    assert_eq!(rig.step(Row::Next.tap()).await, "Second");
    rig.only_incident(IncidentKind::AgentRestarted).await;

    // This call reaches the agent, so nothing proves that it did not land.
    rig.inject(Fault::AgentDisconnect);
    assert_error(rig.phone.perform(&Row::Next.tap()).await, PhoneError::Failed, "not connected");
    assert_eq!(rig.place().await, "Second");
    rig.only_incident(IncidentKind::AgentRestarted).await;

    for fault in [Fault::AgentDisconnect, Fault::AgentDeath, Fault::AgentDeath] {
        rig.inject(fault);
        rig.inject(Fault::AlreadyRegistered);
        assert_eq!(rig.place().await, "Second");
        rig.only_incident(IncidentKind::AgentRestarted).await;
    }
}

async fn an_agent_that_keeps_dying_gives_way(api_level: u32) {
    let mut rig = Rig::over_adb(Auto, api_level).await.launched().await;
    for expected in
        [[IncidentKind::AgentRestarted; 3].as_slice(), &[IncidentKind::DriverFallback]].concat()
    {
        rig.inject(Fault::AgentDeath);
        assert_eq!(rig.place().await, "Home");
        rig.only_incident(expected).await;
    }
    assert_eq!(rig.step(Row::Next.tap()).await, "Second");
}

async fn a_failed_shell_dump_never_yields_the_previous_screen(api_level: u32) {
    let mut rig = Rig::over_adb(Shell, api_level).await.launched().await;
    rig.phone.perform(&Row::Next.tap()).await.unwrap();
    for fault in [Fault::StaleDump, Fault::NullRoot, Fault::SilentDump] {
        rig.inject(fault);
        assert_error(rig.phone.observe().await, PhoneError::Failed, "uiautomator dump failed");
        assert_eq!(rig.place().await, "Second");
    }
    for fault in [Fault::IdleState, Fault::AlreadyRegistered] {
        rig.inject(fault);
        assert_eq!(rig.place().await, "Second");
    }
    [Fault::AlreadyRegistered; 2].into_iter().for_each(|fault| rig.inject(fault));
    assert_error(rig.phone.observe().await, PhoneError::Failed, "another tool holds");
}

async fn a_phone_that_shows_or_takes_nothing_says_so(api_level: u32) {
    for driver in [Agent, Shell] {
        let mut rig = Rig::over_adb(driver, api_level).await.launched().await;
        rig.inject(Fault::NullScreenshot);
        assert!(rig.phone.screenshot().await.unwrap().is_none());
        for fault in [Fault::Lock, Fault::Shade] {
            rig.inject(fault);
            assert_ne!(rig.place().await, "Home");
            rig.phone.unlock().await.unwrap();
            assert_eq!(rig.place().await, "Home");
        }
        rig.inject(Fault::NoInjection);
        assert_error(rig.phone.perform(&Row::Next.tap()).await, PhoneError::Refused, "Xiaomi");
    }
}

async fn another_apps_crash_and_a_silent_death_are_no_crashes(api_level: u32) {
    let mut rig = Rig::over_adb(Agent, api_level).await.launched().await;
    rig.inject(Fault::OtherCrash);
    rig.inject(Fault::AppDeath);
    assert_eq!(News { log_lines: 0, ..rig.phone.news(true).await }, News::default());
}

async fn an_unplugged_phone_returns_with_each_crash_once(api_level: u32) {
    for driver in [Agent, Shell] {
        let mut rig = Rig::over_adb(driver, api_level).await.launched().await;
        rig.step(Row::Java.tap()).await;
        assert_eq!(rig.crashes().await, [CrashKind::Java]);
        rig.step(Action::Launch).await;
        rig.phone.perform(&Row::Native.tap()).await.unwrap();
        rig.inject(Fault::Drop);
        assert_error(rig.phone.observe().await, PhoneError::Gone, "127.0.0.1");
        assert_error(
            rig.phone.reconnect(Duration::from_millis(300)).await,
            PhoneError::Gone,
            "not back",
        );

        rig.mend(Fault::Drop);
        rig.phone.reconnect(PATIENCE).await.unwrap();
        let news = rig.phone.news(true).await;
        assert!(news.crashes.iter().map(|it| it.crash.kind).eq([CrashKind::Native]), "{news:?}");
        assert_eq!(news.incidents, []);
        assert_eq!(rig.step(Action::Launch).await, "Home");
    }
}

async fn a_restarted_server_and_a_killed_logcat_lose_no_crash(api_level: u32) {
    let mut rig = Rig::over_adb(Agent, api_level).await.launched().await;
    let at = Row::Java.center();
    let crash_unseen = format!("input tap {} {}", at.x, at.y);
    rig.server.restart();
    assert_error(rig.phone.health().await, PhoneError::Gone, "not attached");
    rig.server.connect(rig.phones.addresses()[0].port());
    rig.shell(&crash_unseen);
    rig.server.restart();
    rig.phone.reconnect(PATIENCE).await.unwrap();
    assert_eq!(rig.crashes().await, [CrashKind::Java]);

    rig.step(Action::Launch).await;
    // Android 5 has no `pidof`, and `ps` takes `-A` only from Android 8.
    let processes = rig.shell(if api_level < 26 { "ps" } else { "ps -A" });
    let logcat = processes.lines().find(|line| line.ends_with("logcat")).expect(&processes);
    rig.shell(&format!("kill {}; {crash_unseen}", logcat.split_whitespace().nth(1).unwrap()));
    assert_eq!(rig.crashes().await, [CrashKind::Java]);
}

async fn a_phone_that_stops_trusting_the_host_is_unusable_until_it_does_again(api_level: u32) {
    let mut rig = Rig::over_adb(Shell, api_level).await.launched().await;
    rig.inject(Fault::Unauthorized);
    let asks = |it: Option<Connection>| matches!(it, Some(Connection::Unusable(why)) if why.contains("Allow USB"));
    let listed = async {
        while !asks(rig.connection().await) {
            assert!(rig.phone.reconnect(Duration::from_secs(1)).await.is_err());
        }
    };
    timeout(PATIENCE, listed).await.unwrap();
    assert_error(rig.phone.health().await, PhoneError::Gone, "Allow USB debugging");
    rig.mend(Fault::Unauthorized);
    rig.phone.reconnect(PATIENCE).await.unwrap();
    assert_eq!(rig.place().await, "Home");
}

async fn an_empty_or_reordered_dump_is_passed_on_as_it_is(api_level: u32) {
    let mut rig = Rig::over_adb(Agent, api_level).await.launched().await;
    let usual = rig.phone.observe().await.unwrap().xml;
    rig.inject(Fault::EmptyDump);
    assert_eq!(rig.place().await, "");
    rig.inject(Fault::ReorderedDump);
    assert_ne!(rig.phone.observe().await.unwrap().xml, usual);
    for _ in 0..3 {
        rig.inject(Fault::ReorderedDump);
        assert_eq!(rig.place().await, "Home");
    }
    assert_eq!(News { log_lines: 0, ..rig.phone.news(true).await }, News::default());
}

async fn system_dialogs_are_seen_and_a_launch_gets_past_them(api_level: u32) {
    for driver in [Agent, Shell] {
        let mut rig = Rig::over_adb(driver, api_level).await.launched().await;
        rig.inject(Fault::PermissionDialog);
        assert!(rig.place().await.ends_with("permissioncontroller"));
        assert_eq!(rig.step(Action::Launch).await, "Home");
        for (row, kind) in [(Row::Java, CrashKind::Java), (Row::Anr, CrashKind::Anr)] {
            rig.inject(Fault::CrashDialog);
            assert_eq!(rig.step(row.tap()).await, "android");
            assert_eq!(rig.crashes().await, [kind]);
            assert_eq!(rig.step(Action::Launch).await, "Home");
        }
    }
}

async fn a_low_or_hot_battery_is_read(api_level: u32) {
    let mut rig = Rig::over_adb(Shell, api_level).await;
    rig.inject(Fault::LowBattery);
    rig.inject(Fault::Hot);
    let health = rig.phone.health().await.unwrap();
    assert_eq!((health.battery_percent, health.temperature_celsius), (Some(4), Some(52.0)));
}
