//! Pulses, lost phones, failing reports and the archive.

use super::*;

#[test]
fn a_host_at_work_is_never_written_again_and_its_steps_still_show() {
    let mut world = World::default();
    let id = world.submit(&spec(1, 1));
    let lease = world.sync("a", 2, vec![]).remove(0);
    let before = world.fleet.clone();
    for steps in 1..=100 {
        assert_eq!(world.sync("a", 2, vec![running(&lease, steps)]), std::slice::from_ref(&lease));
        world.wait(SECOND);
    }
    assert!(world.fleet.is_untouched_copy_of(&before));
    assert_eq!(world.status(id).steps, 100);
}

#[test]
fn a_lost_phone_is_offline_until_it_is_back_removed_or_long_gone() {
    let (mut world, host) = (World::default(), "a".parse().unwrap());
    let states =
        |world: &World| Vec::from_iter(world.fleet.devices(None).iter().map(|it| it.state));
    let (idle, offline) = (DeviceState::Idle, DeviceState::Offline);
    world.sync("a", 4, vec![]);
    world.sync("a", 1, vec![]);
    assert_eq!(states(&world), [idle, offline, offline, offline]);
    world.sync("a", 2, vec![]);
    for phone in [None, Some("phone-1".parse().unwrap())] {
        assert!(world.fleet.remove(&host, phone.as_ref()).is_err());
    }
    world.fleet.remove(&host, Some(&"phone-2".parse().unwrap())).unwrap();
    assert_eq!(states(&world), [idle, idle, offline]);
    world.policy.retention = 10 * SECOND;
    world.wait(10 * SECOND);
    assert_eq!(states(&world), [idle, idle]);
}

#[test]
fn a_failing_report_backs_off_and_lets_others_go_first() {
    let mut world = World::default();
    let [failing, fresh] = [(); 2].map(|()| world.submit(&spec(1, 1)));
    [failing, fresh].into_iter().for_each(|id| world.fleet.cancel(id, world.now));
    let mut attempts = Vec::new();
    for second in 0..500 {
        world.wait(SECOND);
        let due = Vec::from_iter(world.fleet.due_reports(world.now).iter().map(|it| it.id));
        assert!(second == 0 || due[0] == fresh);
        if due.contains(&failing) {
            world.fleet.campaign_mut(failing).unwrap().put_off_report("no room", world.now);
            attempts.push(second);
        }
    }
    assert_eq!(attempts, [0, 2, 6, 14, 30, 62, 126, 246, 366, 486]);
    assert_eq!(
        world.status(failing).note,
        "attempt 10 to build the report failed, and it will be retried in 107s: no room"
    );
}

#[test]
fn a_finished_campaign_is_archived_once_its_notice_is_sent() {
    let mut world = World::default();
    world.policy.has_webhook = true;
    let id = world.submit(&spec(1, 1));
    world.fleet.cancel(id, world.now);
    world.fleet.campaign_mut(id).unwrap().finish(None, 0);
    for owes_notice in [true, false] {
        world.fleet.campaign_mut(id).unwrap().owes_notice = owes_notice;
        world.fleet.archive(&world.policy, world.now);
        assert_eq!(world.fleet.campaign(id).is_ok(), owes_notice);
    }
}

#[test]
fn a_named_phone_is_told_from_its_like() {
    let mut world = World::default();
    let serials = ["phone-2".parse().unwrap()].into_iter().collect();
    world.submit(&CampaignSpec {
        selector: PhoneFilter { serials, ..PhoneFilter::default() },
        ..spec(1, 4)
    });
    let leases = world.sync("a", 4, vec![]);
    assert_eq!(Vec::from_iter(leases.iter().map(|it| it.serial.as_str())), ["phone-2"]);
}
