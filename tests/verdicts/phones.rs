//! Phones that differ, and phones that fail, behind adb.

use serde_json::{Value, json};
use tapswarm_testkit::wait_until;

use super::gate::assert_one_verdict;
use super::store::{crash_folder, rechecks};
use crate::over_adb::Lab;
use crate::support::{Desk, Finished, small_shop};

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("buggy.json", small_shop());
    desk.write("sound.json", small_shop().replace(r#"["@crash:pay"]"#, r#"["Cart"]"#));
    desk
}

#[test]
fn a_crash_of_one_api_level_is_replayed_there_and_another_level_cannot_call_it_gone() {
    let desk = desk();
    let mut lab = Lab::new(&desk, 2, "sound.json --api-level 34");
    lab.add(&desk, 1, "buggy.json --api-level 28");
    // Phones that learn from each other would tell the one with the bug that the button is dead.
    let flags = "--strategy monkey --seed 1 --steps 100 --throttle 0s --screenshots 0 --out out";
    lab.command(&desk, &format!("run {flags} {}", lab.serial_flags())).expect(1, &[]);
    let report = desk.report("out");
    let crash = &report["crashes"][0];
    let levels = |key: &str| {
        Value::from_iter(
            crash[key].as_array().unwrap().iter().map(|kind| kind["api_level"].clone()),
        )
    };
    assert_eq!(
        json!([levels("happens_on"), levels("not_on"), crash["replay_verdict"]]),
        json!([[28], [34], "always"])
    );

    let replay = |phone: usize| {
        lab.command(
            &desk,
            &format!(
                "replay {} --throttle 0s --serial {}",
                crash_folder(&desk, "out"),
                lab.serials[phone]
            ),
        )
    };
    replay(2).expect(1, &["still there"]);
    replay(0).expect(3, &["with API 28"]);
    let branch = |flags: &str| {
        lab.command(
            &desk,
            &format!("run {flags} --steps 6 --baseline out --fail-on new --out branch"),
        )
    };
    // A phone that runs out of steps before the right one has joined takes the replay itself.
    branch(&format!("{} --throttle 2s", lab.serial_flags())).expect(0, &["known: "]);
    branch(&format!("--serial {} --throttle 0s", lab.serials[0]));
    assert_eq!(rechecks(&desk.report("branch")), ["lost"]);
}

#[test]
fn a_campaign_on_which_most_phones_never_ran_fails() {
    let desk = desk();
    let mut lab = Lab::new(&desk, 1, "sound.json");
    lab.add(&desk, 2, "sound.json --not-installed");
    let flags =
        format!("{} --package org.example.shop --steps 20 --screenshots 0", lab.serial_flags());
    lab.run(&desk, &flags).expect(3, &["only 1 of 3 phones ran"]);
    assert_one_verdict(&desk, "out", 3, "only 1 of 3 phones ran");
    desk.write("lenient.toml", "gate.min_phones_percent = 30");
    lab.run(&desk, &format!("lenient.toml {flags}")).expect(0, &[]);
}

#[test]
fn a_campaign_that_loses_every_phone_early_fails() {
    let desk = desk();
    let mut lab = Lab::new(&desk, 1, "sound.json");
    let run = lab.spawn(
        &desk,
        "run --strategy fastbot --throttle 0s --duration 40s --screenshots 0 --out out",
    );
    wait_until("it explores", || desk.traces("out").iter().any(|trace| trace.steps().count() > 3));
    lab.racks.clear();
    Finished::of(run).expect(3, &["phones were at work for only"]);
    assert_one_verdict(&desk, "out", 3, "phones were at work for only");
}
