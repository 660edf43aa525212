//! What every phone and rack must do, in process and over adb with either driver.

use tapswarm_core::{Action, CrashKind, DriverChoice, SimulatorTotals};
use tapswarm_phone::{Connection, ImageFormat, News, PhoneError};

use super::rig::{PACKAGE, PATIENCE, Rig, Row, on_every_release};

macro_rules! contract {
    ($module:ident, $rig:expr) => {
        contract!($module, $rig;
            a_rack_lists_and_opens_its_phones
            preparing_describes_the_app_and_leaves_it_stopped
            each_action_lands_once
            each_crash_is_told_once_with_one_signature_everywhere
            a_screenshot_is_in_the_format_that_it_names
            the_score_tells_each_thing_once_in_each_campaign
            needless_recovery_changes_nothing
        );
    };
    ($module:ident, $rig:expr; $($test:ident)*) => {
        mod $module {
            use crate::tests::contract::*;
            $(
                #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
                async fn $test() {
                    crate::tests::contract::$test($rig.await).await;
                }
            )*
        }
    };
}

macro_rules! with_each_driver {
    ($module:ident, $api_level:literal) => {
        mod $module {
            contract!(agent, Rig::over_adb(DriverChoice::Agent, $api_level));
            contract!(shell, Rig::over_adb(DriverChoice::Shell, $api_level));
        }
    };
}

contract!(in_process, Rig::in_process());
on_every_release!(with_each_driver);

async fn a_rack_lists_and_opens_its_phones(mut rig: Rig) {
    let (listed, info) = (rig.rack.list().await.unwrap(), rig.phone.info());
    assert_eq!(listed.len(), 1);
    assert_eq!((&listed[0].serial, &listed[0].connection), (&info.serial, &Connection::Ready));
    assert_eq!(info.display.width, 1080);
    assert_eq!(info.simulated_app.as_ref().unwrap().as_str(), PACKAGE);
    assert!(rig.phone.health().await.unwrap().battery_percent.unwrap() > 50);
    let absent = rig.rack.open(&"absent".parse().unwrap()).await.err();
    assert!(matches!(&absent, Some(PhoneError::Gone(why)) if why.contains("absent")), "{absent:?}");
}

async fn preparing_describes_the_app_and_leaves_it_stopped(mut rig: Rig) {
    let other = rig.prepare_app("org.example.other", Vec::new()).await;
    assert!(matches!(other, Err(PhoneError::Refused(_))), "{other:?}");

    let mut rig = rig.launched().await;
    let prepared = rig.prepare().await.unwrap();
    let driver = if rig.adb.is_some() { rig.driver.as_str() } else { "simulator" };
    assert_eq!(prepared.driver, driver);
    assert_eq!(prepared.activities.len(), 6);
    assert!(prepared.activities.contains(&format!("{PACKAGE}.Third")));
    assert_eq!(prepared.simulator, Some(SimulatorTotals { screens: 6, crashes: 3 }));
    assert_eq!(Some(rig.place().await), prepared.home_package);
    assert_eq!(News { log_lines: 0, ..rig.phone.news(true).await }, News::default());
}

async fn each_action_lands_once(rig: Rig) {
    let mut rig = rig.launched().await;
    for (action, arrival) in [
        (Row::Next.tap(), "Second"),
        (Action::Back, "Home"),
        (Action::LongTap { at: Row::Next.center() }, "Held"),
        (Action::Key { code: 4 }, "Home"),
        (Action::Swipe { from: Row::Anr.center(), to: Row::Next.center() }, "Swiped"),
        (Action::Launch, "Home"),
        (Action::Text { at: Row::Field.center(), text: "a b".into() }, "Typed"),
    ] {
        assert_eq!(rig.step(action).await, arrival);
    }
}

async fn each_crash_is_told_once_with_one_signature_everywhere(rig: Rig) {
    let (mut rig, mut reference) = (rig.launched().await, Rig::in_process().await.launched().await);
    for (row, kind, frame) in [
        (Row::Java, CrashKind::Java, "Cart.pay"),
        (Row::Native, CrashKind::Native, "draw_tile"),
        (Row::Anr, CrashKind::Anr, "Cart.sync"),
        (Row::Java, CrashKind::Java, "Cart.pay"),
    ] {
        let mut signatures = Vec::new();
        for phone in [&mut rig.phone, &mut reference.phone] {
            phone.perform(&row.tap()).await.unwrap();
            let crashes = phone.news(true).await.crashes;
            let [logged] = &crashes[..] else { panic!("{crashes:?}") };
            assert_eq!((logged.crash.kind, logged.crash.package.as_str()), (kind, PACKAGE));
            assert!(
                logged.crash.stack.contains(frame) && logged.log.contains(PACKAGE),
                "{logged:?}"
            );
            signatures.push(logged.crash.signature);
            phone.perform(&Action::Launch).await.unwrap();
        }
        assert_eq!(signatures[0], signatures[1]);
    }
    assert_ne!(rig.step(Row::Quit.tap()).await, "Home");
    assert_eq!(rig.crashes().await, []);
}

async fn a_screenshot_is_in_the_format_that_it_names(rig: Rig) {
    let screenshot = rig.launched().await.phone.screenshot().await.unwrap().unwrap();
    let (start, end): (&[u8], &[u8]) = match screenshot.format() {
        ImageFormat::Png => (b"\x89PNG", b"\x60\x82"),
        ImageFormat::Jpeg => (b"\xff\xd8", b"\xff\xd9"),
    };
    let bytes = screenshot.into_bytes();
    assert!(bytes.starts_with(start) && bytes.ends_with(end));
}

async fn the_score_tells_each_thing_once_in_each_campaign(mut rig: Rig) {
    for _ in 0..2 {
        rig = rig.launched().await;
        assert_eq!(rig.phone.score().await.screens, ["Home"]);
        rig.step(Row::Java.tap()).await;
        let score = rig.phone.score().await;
        assert_eq!((score.screens.len(), score.crashes), (0, vec!["java".to_owned()]));
        assert!(rig.phone.score().await.is_empty());
        rig.phone.release(true).await.unwrap();
    }
    // Neither campaign asked for its crash, and the next must not get it.
    assert_eq!(rig.launched().await.crashes().await, []);
}

async fn needless_recovery_changes_nothing(rig: Rig) {
    let mut rig = rig.launched().await;
    rig.step(Row::Next.tap()).await;
    rig.phone.unlock().await.unwrap();
    rig.phone.reconnect(PATIENCE).await.unwrap();
    assert_eq!(rig.place().await, "Second");
    assert_eq!(News { log_lines: 0, ..rig.phone.news(true).await }, News::default());
}
