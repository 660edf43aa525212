//! Each check prepares the phone itself, so they may share one.

use std::time::Duration;

use tapswarm_core::{Action, CrashKind, SimulatorScore, SimulatorTotals};
use tapswarm_phone::{Connection, ImageFormat, News, PhoneError};

use crate::{PACKAGE, PATIENCE, Row, Subject};

pub async fn a_rack_lists_and_opens_its_phones(subject: &mut Subject) {
    let (listed, info) = (subject.rack.list().await.unwrap(), subject.phone.info().clone());
    assert_eq!(listed.len(), 1);
    assert_eq!((&listed[0].serial, &listed[0].connection), (&info.serial, &Connection::Ready));
    assert_eq!(info.display.width, 1080);
    assert_eq!(info.is_jvm, subject.driver_name == "jvm");
    // A JVM phone runs any app, and has no battery.
    assert_eq!(info.simulated_app, (!info.is_jvm).then(|| PACKAGE.parse().unwrap()));
    let battery = subject.phone.health().await.unwrap().battery_percent;
    assert_eq!(battery.map(|percent| percent > 50), (!info.is_jvm).then_some(true));
    let absent = subject.rack.open(&"absent".parse().unwrap()).await.err();
    assert!(matches!(&absent, Some(PhoneError::Gone(why)) if why.contains("absent")), "{absent:?}");
}

pub async fn preparing_describes_the_app_and_leaves_it_stopped(subject: &mut Subject) {
    let other = subject.prepare_app("org.example.other", Vec::new()).await;
    assert!(matches!(other, Err(PhoneError::Refused(_))), "{other:?}");

    subject.launch().await;
    let prepared = subject.prepare().await.unwrap();
    assert_eq!(prepared.driver, subject.driver_name);
    // The APK has further activities, in a package of their own.
    let shared = prepared.activities.iter().filter(|name| !name.contains(".topics."));
    assert_eq!(shared.count(), 6);
    assert!(prepared.activities.contains(&format!("{PACKAGE}.Third")));
    let is_jvm = subject.phone.info().is_jvm;
    assert_eq!(prepared.simulator, (!is_jvm).then_some(SimulatorTotals { screens: 6, crashes: 3 }));
    assert_eq!(prepared.code.is_some(), is_jvm);
    assert_eq!(Some(subject.place().await), prepared.home_package);
    assert_eq!(News { log_lines: 0, ..subject.phone.news(true).await }, News::default());
}

pub async fn each_action_lands_once(subject: &mut Subject) {
    subject.launch().await;
    for (action, arrival) in [
        (Row::Next.tap(), "Second"),
        (Action::Back, "Home"),
        (Action::LongTap { at: Row::Next.center() }, "Held"),
        (Action::Key { code: 4 }, "Home"),
        (Action::Swipe { from: Row::Anr.center(), to: Row::Next.center() }, "Swiped"),
        (Action::Launch, "Home"),
        (Action::Text { at: Row::Field.center(), text: "a b".into() }, "Typed"),
    ] {
        assert_eq!(subject.step(action).await, arrival);
    }
}

pub async fn each_crash_is_told_once_with_one_signature_everywhere(subject: &mut Subject) {
    let mut reference = Subject::in_process().await;
    subject.launch().await;
    reference.launch().await;
    for (row, kind, frame) in [
        (Row::Java, CrashKind::Java, "Cart.pay"),
        (Row::Native, CrashKind::Native, "draw_tile"),
        (Row::Anr, CrashKind::Anr, "Cart.sync"),
        (Row::Java, CrashKind::Java, "Cart.pay"),
    ] {
        if kind == CrashKind::Native && subject.phone.info().is_jvm {
            native_code_is_unsupported_and_no_crash(subject).await;
            continue;
        }
        let mut told = Vec::new();
        for subject in [&mut *subject, &mut reference] {
            subject.act(&row.tap()).await;
            let crashes = subject.phone.news(true).await.crashes;
            let [logged] = &crashes[..] else { panic!("{kind}: {crashes:?}") };
            assert_eq!((logged.crash.kind, logged.crash.package.as_str()), (kind, PACKAGE));
            assert!(
                logged.crash.stack.contains(frame) && logged.log.contains(PACKAGE),
                "{logged:?}"
            );
            told.push(logged.crash.clone());
            subject.act(&Action::Launch).await;
        }
        assert_eq!(told[0].signature, told[1].signature, "{}\n{}", told[0].stack, told[1].stack);
    }
    assert_ne!(subject.step(Row::Quit.tap()).await, "Home");
    assert_eq!(subject.crashes().await, []);
}

async fn native_code_is_unsupported_and_no_crash(subject: &mut Subject) {
    subject.act(&Row::Native.tap()).await;
    let News { crashes, unsupported, .. } = subject.phone.news(true).await;
    let [limit] = &unsupported[..] else { panic!("{unsupported:?} {crashes:?}") };
    assert!(
        crashes.is_empty() && limit.to_string().contains("Cart.showMap"),
        "{limit} {crashes:?}"
    );
    subject.act(&Action::Launch).await;
}

pub async fn a_screenshot_is_in_the_format_that_it_names(subject: &mut Subject) {
    subject.launch().await;
    let screenshot = subject.phone.screenshot().await.unwrap().unwrap();
    let (start, end): (&[u8], &[u8]) = match screenshot.format() {
        ImageFormat::Png => (b"\x89PNG", b"\x60\x82"),
        ImageFormat::Jpeg => (b"\xff\xd8", b"\xff\xd9"),
    };
    let bytes = screenshot.into_bytes();
    assert!(bytes.starts_with(start) && bytes.ends_with(end));
}

pub async fn needless_recovery_changes_nothing(subject: &mut Subject) {
    subject.launch().await;
    subject.step(Row::Next.tap()).await;
    subject.phone.unlock().await.unwrap();
    subject.phone.reconnect(PATIENCE).await.unwrap();
    assert_eq!(subject.place().await, "Second");
    assert_eq!(News { log_lines: 0, ..subject.phone.news(true).await }, News::default());
}

pub async fn settling_moves_the_clock_on(subject: &mut Subject) {
    let (before, pause) = (subject.phone.clock(), Duration::from_millis(20));
    subject.phone.settle(pause).await;
    assert!(subject.phone.clock() >= before + pause);
}

/// Only a simulated phone keeps a score.
pub async fn a_campaign_gets_only_its_own_score_and_crashes(subject: &mut Subject) {
    let keeps_score = !subject.phone.info().is_jvm;
    let names = |name: &str| Vec::from_iter(keeps_score.then(|| name.to_owned()));
    for _ in 0..2 {
        subject.launch().await;
        assert_eq!(subject.phone.score().await.screens, names("Home"));
        subject.step(Row::Java.tap()).await;
        let crashed = SimulatorScore { screens: Vec::new(), crashes: names("java") };
        assert_eq!(subject.phone.score().await, crashed);
        assert!(subject.phone.score().await.is_empty());
        subject.phone.release(true).await.unwrap();
    }
    // Neither campaign asked for its crash, and the next must not get it.
    subject.launch().await;
    assert_eq!(subject.crashes().await, []);
}
