//! What real phones do to a driver, on simulated ones that have been told to do the same.

use tapswarm_adbd::{Fault, RackOptions};
use tapswarm_contract::{PACKAGE, Row};
use tapswarm_core::{Action, Display, DriverChoice, Screen};
use tapswarm_testkit::agent_jar;

use super::rig::Rig;

async fn with(faults: &[Fault]) -> Rig {
    let faults = faults.iter().map(|fault| fault.name().parse().unwrap()).collect();
    let options = RackOptions { faults, keyboard: true, ..RackOptions::default() };
    Rig::with(DriverChoice::Agent, Some(agent_jar()), options).await.launched().await
}

fn typing() -> Action {
    Action::Text { at: Row::Field.center(), text: "two words".to_owned() }
}

#[tokio::test]
async fn back_is_pressed_for_the_keyboard_only_while_it_shows() {
    let mut rig = with(&[]).await;
    assert!(!rig.phone.close_keyboard().await.unwrap());
    rig.act(&Row::Field.tap()).await;
    assert!(Screen::parse(&rig.phone.observe().await.unwrap().xml).unwrap().shows_keyboard());
    assert!(
        rig.phone.close_keyboard().await.unwrap() && !rig.phone.close_keyboard().await.unwrap()
    );
    assert_eq!(rig.place().await, "Home");
}

#[tokio::test]
async fn text_waits_for_the_focus_and_needs_no_paste() {
    assert_eq!(with(&[Fault::SlowFocus]).await.step(typing()).await, "Typed");
    assert_eq!(with(&[Fault::BrokenPaste]).await.step(typing()).await, "Typed");
}

#[tokio::test]
async fn the_size_is_the_phones_whatever_windows_a_dump_has() {
    let mut rig = with(&[Fault::GestureNavigation, Fault::SecondDisplay]).await;
    let (xml, size) = (rig.phone.observe().await.unwrap().xml, rig.phone.info().display);
    let screen = Screen::parse_on(&xml, &Display { size, keyboard: None }).unwrap();
    assert_eq!((screen.size(), screen.front_package()), (size, Some(PACKAGE)));
    assert!(Screen::parse(&xml).unwrap().size().height < size.height);
}

#[tokio::test(flavor = "multi_thread")]
async fn permissions_go_to_the_user_in_front() {
    let rig = with(&[Fault::SecondUser]).await;
    let listed = rig.shell(&format!("dumpsys package {PACKAGE}"));
    assert!(
        listed.contains("CAMERA: granted=true") && !listed.contains("granted=false"),
        "{listed}"
    );
}

#[tokio::test]
async fn a_death_without_a_crash_is_told_of_and_a_restart_is_not() {
    let mut rig = with(&[]).await;
    rig.step(Action::Launch).await;
    assert!(!rig.phone.news(true).await.has_died_silently);
    rig.step(Row::Next.tap()).await;
    rig.inject(Fault::AppDeath);
    let news = rig.phone.news(true).await;
    assert!(news.crashes.is_empty() && news.has_died_silently);
}
