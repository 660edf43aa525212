use std::time::Duration;

use tapswarm_core::RelativePoint;
use tapswarm_protocol::Fence;
use tapswarm_relay::{Input, PhoneStatus, PortalCommand, Progress, SessionId, SessionView};

use crate::lobby::{Lobby, Refusal};
use crate::{Checks, Key, Ledger, Rules, TesterId};

const PHONE: Fence = Fence(7);

fn key() -> Key {
    Key::generate().unwrap().parse().unwrap()
}

fn at(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// One free phone, and two testers who have asked for it.
fn lobby() -> (Lobby, [TesterId; 2]) {
    let checks = Checks { screens: 2, seconds: 180, activities: 2, log_lines: 300 };
    let rules =
        Rules { idle_limit: at(120), session_limit: at(600), reset_every: at(1800), checks };
    let (mut lobby, testers) =
        (Lobby::new(rules, 0, &[].into()), [(); 2].map(|()| key().invite(0).unwrap().0));
    offer(&mut lobby, 0);
    for id in testers {
        lobby.admit(id, false, at(0)).unwrap();
        lobby.join(id, at(0));
    }
    (lobby, testers)
}

fn offer(lobby: &mut Lobby, seconds: u64) {
    lobby.hear(PhoneStatus { fence: PHONE, session: None, picture: None }, at(seconds));
}

fn report(lobby: &mut Lobby, session: u64, activity: &str, log_lines: u64, seconds: u64) {
    let progress = Progress {
        screens: Default::default(),
        activities: [activity.to_owned()].into(),
        log_lines,
        crashes: 0,
    };
    let (id, notice) = (SessionId(session), String::new());
    let session = Some(SessionView { id, progress, activities_total: 9, field: None, notice });
    lobby.hear(
        PhoneStatus { fence: PHONE, session, picture: Some("data:".to_owned()) },
        at(seconds),
    );
}

fn stages(lobby: &Lobby, testers: [TesterId; 2]) -> [&'static str; 2] {
    testers.map(|id| lobby.view(id, 0, at(0)).unwrap().stage)
}

#[test]
fn only_links_and_codes_that_the_key_signed_are_taken() {
    let (key, other) = (key(), key());
    let (tester, token) = key.invite(99).unwrap();
    assert_eq!(key.read(&token).map(|it| (it.tester, it.expires_unix)), Some((tester, 99)));
    assert_eq!((other.read(&token), key.read("")), (None, None));
    for index in 0..token.len() {
        let mut forged = token.clone();
        forged.replace_range(index..=index, if &token[index..=index] == "A" { "Q" } else { "A" });
        assert_eq!(key.read(&forged), None);
    }
    assert_eq!(key.verify(&format!(" {}\r", key.code(tester).to_uppercase())), Some(tester));
    assert_eq!(other.verify(&key.code(tester)), None);
}

#[test]
fn an_idle_tester_hands_the_phone_to_the_next_in_the_queue() {
    let (mut lobby, testers) = lobby();
    // A phone says that it is free until it has heard of its tester.
    offer(&mut lobby, 0);
    assert_eq!(stages(&lobby, testers), ["starting", "queued"]);
    assert_eq!(lobby.input(testers[1], Input::Back, at(1)), Err(Refusal::NoPhone));
    report(&mut lobby, 1, "Home", 0, 1);
    report(&mut lobby, 1, "Home", 0, 120);
    lobby.admit(testers[1], false, at(120)).unwrap();
    lobby.tick(at(122));
    assert_eq!(lobby.outbox.pop(), Some((PHONE, PortalCommand::End(SessionId(1), Some(false)))));
    offer(&mut lobby, 123);
    assert_eq!(stages(&lobby, testers), ["paused", "starting"]);
}

#[test]
fn a_tester_whose_phone_is_lost_goes_first_and_keeps_their_progress_towards_the_code() {
    let (mut lobby, testers @ [first, second]) = lobby();
    report(&mut lobby, 1, "Home", 200, 0);
    testers.into_iter().for_each(|id| lobby.admit(id, false, at(61)).unwrap());
    lobby.tick(at(61));
    assert_eq!(testers.map(|id| lobby.view(id, 0, at(61)).unwrap().place), [Some(1), Some(2)]);
    offer(&mut lobby, 62);
    report(&mut lobby, 2, "Cart", 100, 62);
    lobby.finish(first, at(180));
    lobby.finish(second, at(180));
    assert_eq!(stages(&lobby, testers), ["paused", "paused"]);
    lobby.admit(first, false, at(181)).unwrap();
    lobby.join(first, at(181));
    offer(&mut lobby, 181);
    report(&mut lobby, 3, "Cart", 0, 181);
    lobby.finish(first, at(182));
    assert_eq!(stages(&lobby, testers), ["finished", "paused"]);
    lobby.outbox.clear();
    report(&mut lobby, 3, "Cart", 0, 183);
    assert_eq!(lobby.outbox, [(PHONE, PortalCommand::End(SessionId(3), Some(true)))]);
}

#[test]
fn input_is_rate_limited_and_an_expired_link_serves_only_those_who_started_in_time() {
    let (mut lobby, [seated, waiting]) = lobby();
    let mut taken = |seconds| {
        (0..50)
            .filter(|_| lobby.input(seated, Input::Tap(RelativePoint(1, 1)), at(seconds)).is_ok())
            .count()
    };
    assert_eq!([taken(1), taken(2)], [10, 5]);
    assert_eq!(lobby.admit(seated, true, at(3)), Ok(()));
    assert_eq!(lobby.admit(waiting, true, at(3)), Ok(()));
    let late = key().invite(0).unwrap().0;
    lobby.admit(late, false, at(3)).unwrap();
    assert_eq!(lobby.admit(late, true, at(4)), Err(Refusal::Expired));
}

#[test]
fn a_phone_that_has_dropped_its_session_seats_the_same_tester_again_at_once() {
    let (mut lobby, testers) = lobby();
    report(&mut lobby, 1, "Home", 0, 1);
    offer(&mut lobby, 2);
    assert_eq!(stages(&lobby, testers), ["starting", "queued"]);
    assert!(
        matches!(lobby.outbox.pop(), Some((PHONE, PortalCommand::Seat(it))) if it.session == SessionId(2))
    );
}

#[test]
fn a_tester_whose_page_is_gone_is_passed_over_and_loses_a_phone_that_others_wait_for() {
    let (mut lobby, testers @ [first, second]) = lobby();
    report(&mut lobby, 1, "Home", 0, 21);
    lobby.tick(at(21));
    assert_eq!(stages(&lobby, testers), ["live", "queued"]);
    lobby.admit(second, false, at(22)).unwrap();
    lobby.tick(at(22));
    lobby.admit(first, false, at(30)).unwrap();
    lobby.join(first, at(30));
    assert_eq!(lobby.view(first, 0, at(30)).unwrap().place, Some(1));
    offer(&mut lobby, 30);
    assert_eq!(stages(&lobby, testers), ["starting", "queued"]);
}

#[test]
fn a_ledger_of_format_1_is_read_and_a_newer_one_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |json: &str| std::fs::write(&file, json).and_then(|()| Ledger::read(file.path()));
    let ledger = read(r#"{"format": 1, "url": "http://a/", "earned": ["00fe4c1e0c3a"]}"#).unwrap();
    ledger.save();
    let Ledger { url, earned, .. } = Ledger::read(file.path()).unwrap();
    assert_eq!(
        (url.unwrap(), Vec::from_iter(earned.iter().map(TesterId::to_string))),
        ("http://a/".into(), vec!["00fe4c1e0c3a".into()])
    );
    assert!(read(r#"{"format": 2}"#).is_err_and(|it| it.to_string().contains("upgrade")));
}

#[test]
fn portals_that_share_a_ledger_keep_each_others_testers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ledger");
    let key: Key = Key::generate().unwrap().parse().unwrap();
    let ledgers = [(); 4].map(|()| Ledger::read(&path).unwrap());
    std::thread::scope(|portals| {
        for mut ledger in ledgers {
            let key = &key;
            portals.spawn(move || {
                for _ in 0..5 {
                    ledger.earned.insert(key.invite(0).unwrap().0);
                    ledger.save();
                }
            });
        }
    });
    assert_eq!(Ledger::read(&path).unwrap().earned.len(), 20);
}
