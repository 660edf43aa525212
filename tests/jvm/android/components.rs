//! Services, broadcasts, time and permissions.

use tapswarm_contract::PACKAGE;
use tapswarm_core::{Action, DriverChoice};
use tapswarm_phone::{App, Preparation};

use crate::jvm::probe::Probe;

pub fn services_live_while_started_or_bound(probe: &mut Probe) {
    probe.start("services").tap("Start service").tap("Start service").tap("Bind service");
    probe.shows(&["starts: 2", "bound: 2 starts"]);
    probe.tap("Stop service").shows(&["stop service: true", "service: created"]);
    probe.tap("Unbind service").has_seen(
        "CountingService.onCreate CountingService.onStartCommand CountingService.onBind \
         CountingService.onUnbind CountingService.onDestroy",
    );
    probe.tap("Stop service").shows(&["stop service: false"]);
    probe.tap("Bind service").shows(&["bound: 0 starts"]);
    probe.tap("Start foreground").shows(&["service: in the foreground"]);
    probe.tap("Intent service").shows(&["intent service: hello on worker"]).is_calm();
}

pub fn broadcasts_reach_their_receivers(probe: &mut Probe) {
    probe.start("broadcasts").tap("Send to manifest").tap("Send to registered");
    probe
        .tap("Send ordered")
        .tap("Send pending intent")
        .tap("Unregister")
        .tap("Send to registered");
    probe.shows(&[
        "manifest receiver: 1",
        "registered receiver: 1",
        "ordered: start high low",
        "pending intent: 1",
    ]);
    let level = probe.tap("Sticky battery").result("sticky battery").unwrap_or_default();
    assert!(level.parse::<u8>().is_ok_and(|percent| (1..=100).contains(&percent)), "{level}");
    probe.tap("Send pending activity").is_on("Standard").is_calm();
}

pub fn an_alarm_fires_once_it_is_due_unless_cancelled(probe: &mut Probe) {
    assert_eq!(probe.start("broadcasts").tap("Set alarm").wait(50).result("alarm"), None);
    probe.wait(15).shows(&["alarm: 1"]);
    probe.tap("Set alarm").tap("Cancel alarm").wait(120).shows(&["alarm: 1"]).is_calm();
}

pub fn every_way_to_wait_follows_virtual_time(probe: &mut Probe) {
    let ways = ["post delayed", "handler thread", "sleep on worker", "timer", "executor"];
    probe.start("timers");
    for way in ways {
        probe.tap(way);
    }
    for (seconds, state) in [(45, "waiting"), (20, "done")] {
        let states = ways.map(|way| format!("{way}: {state}"));
        probe.wait(seconds).shows(&states.each_ref().map(String::as_str));
    }
    probe.tap("Read clocks");
    // The waits above, and the pause after each touch.
    for clock in ["wall seconds", "nano seconds", "elapsed seconds"] {
        let seconds = probe.result(clock).and_then(|seconds| seconds.parse().ok());
        assert!(matches!(seconds, Some(65..=80)), "{clock}: {seconds:?}");
    }
    probe.is_calm();
}

/// It needs a phone that is prepared otherwise, so it comes last.
pub fn permissions_are_granted_ahead_or_asked_for(probe: &mut Probe) {
    probe.start("permissions").tap("Check location").tap("Check undeclared");
    probe.shows(&["check location: granted", "check undeclared: denied"]);
    probe.tap("Request location").shows(&["answer: granted"]);
    probe.tap("Request undeclared").shows(&["answer: denied"]).is_calm();

    let app = App { package: PACKAGE.parse().expect("a name"), apks: probe.subject.apks.clone() };
    let sparing = Preparation {
        driver: DriverChoice::Auto,
        clear_data: false,
        grant_permissions: false,
        seed: 0,
    };
    probe.runtime.block_on(probe.subject.phone.prepare(&app, &sparing)).expect("it is prepared");
    probe.relaunch("permissions").tap("Check location").shows(&["check location: denied"]);
    for (button, answer) in
        [("permission_deny", "answer: denied"), ("permission_allow", "answer: granted")]
    {
        probe.tap("Request location").is_outside();
        let (at, _) = probe.find(button, |node| node.id().contains(button));
        probe.act(Action::Tap { at }).shows(&[answer]);
    }
    probe.relaunch("permissions").tap("Check location").shows(&["check location: granted"]);
    probe.runtime.block_on(probe.subject.phone.reset()).expect("the data is cleared");
    probe.relaunch("permissions").tap("Check location").shows(&["check location: denied"]);
}
