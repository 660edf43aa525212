//! Campaigns for JVM phones, and hosts that come and go with the queue.

use super::*;

#[test]
fn jvm_phones_and_jvm_campaigns_take_each_other_and_nothing_else() {
    let mut world = World::default();
    let on_jvm = world.submit(&jvm_spec(9));
    assert_eq!(world.sync("a", 2, vec![]), []);
    let note =
        "waiting for phones: no host offers JVM phones; start one with `tapswarm host --jvm`";
    assert_eq!(world.status(on_jvm).note, note);
    assert_eq!(world.sync("jvm-a", 2, vec![]).len(), 2);

    let mut world = World::default();
    let on_devices = world.submit(&spec(1, 9));
    assert_eq!(world.sync("jvm-a", 2, vec![]), []);
    assert!(world.status(on_devices).note.contains("2 JVM phones, which take only campaigns"));
}

#[test]
fn one_refusal_ends_a_campaign_although_other_jvm_phones_are_idle_or_may_come_back() {
    let mut world = World::default();
    world.sync("jvm-lost", 1, vec![]);
    world.wait(100 * SECOND);
    let id = world.submit(&jvm_spec(1));
    let leases = world.sync("jvm-a", 9, vec![]);
    assert_eq!(world.sync("jvm-a", 9, vec![ended(&leases[0], 5, ShardOutcome::Unfit)]), []);
    let status = world.status(id);
    assert_eq!(status.ending, Some(Ending::Failed));
    assert!(status.note.ends_with(": the cause)"), "{}", status.note);
}

#[test]
fn an_app_that_fails_after_a_good_run_gets_another_jvm_phone() {
    let mut world = World::default();
    world.submit(&jvm_spec(1));
    let leases = world.sync("jvm-a", 2, vec![]);
    assert_eq!(world.sync("jvm-a", 2, vec![ended(&leases[0], 500, ShardOutcome::Unfit)]).len(), 1);
}

#[test]
fn a_campaigns_phones_are_wanted_from_its_submission_until_the_last_is_back() {
    let mut world = World::default();
    world.submit(&spec(1, 7));
    world.submit(&jvm_spec(2));
    assert_eq!(world.fleet.jvm_phones_wanted(), 2);
    let leases = world.sync("jvm-a", 2, vec![]);
    for (lease, wanted) in leases.iter().zip([2, 0]) {
        world.sync("jvm-a", 2, vec![ended(lease, 1000, ShardOutcome::Spent)]);
        assert_eq!(world.fleet.jvm_phones_wanted(), wanted);
    }
}

#[test]
fn only_a_jvm_host_that_shut_down_in_good_order_is_forgotten() {
    let mut world = World::default();
    world.sync("jvm-killed", 1, vec![]);
    for host in ["jvm-left", "rack-left"] {
        let last = HostReport { draining: true, leaving: true, ..world.report(host, 1, vec![]) };
        world.fleet.hear(&last, &world.policy, world.now).unwrap();
    }
    world.wait(100 * SECOND);
    let listed = Vec::from_iter(world.fleet.hosts.keys().map(Name::to_string));
    assert_eq!(listed, ["jvm-killed", "rack-left"]);
}
