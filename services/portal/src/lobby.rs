//! Who has which phone, and who waits. It has no clock or network: commands gather in an outbox.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use tapswarm_protocol::Fence;
use tapswarm_relay::{Input, PhoneStatus, PortalCommand, SessionId, SessionStart};

use crate::tester::{Session, Stage, Tester};
use crate::view::View;
use crate::{Rules, TesterId};

const INPUTS_PER_SECOND: u32 = 5;
const REQUESTS_PER_SECOND: u32 = 30;
/// A free phone says so twice a second.
const OFFER_LIFETIME: Duration = Duration::from_secs(2);
/// Longer than a phone takes to clear the app's data and start it.
const PHONE_SILENCE: Duration = Duration::from_secs(60);
/// A tester whose page is gone is passed over, but keeps their place this long.
const PAGE_SILENCE: Duration = Duration::from_secs(90);
/// One who has a phone keeps it this long while others wait, which is enough to reload the page.
const SEATED_PAGE_SILENCE: Duration = Duration::from_secs(20);

const LEFT_THE_QUEUE: &str = "You left the queue.";

pub(crate) struct Lobby {
    rules: Rules,
    testers: BTreeMap<TesterId, Tester>,
    queue: VecDeque<TesterId>,
    /// When each phone last said that it was free.
    offers: BTreeMap<Fence, Duration>,
    /// Each phone's last session that ended here, in case the phone did not hear.
    ended: BTreeMap<Fence, (SessionId, bool)>,
    last_session: u64,
    pub(crate) outbox: Vec<(Fence, PortalCommand)>,
    /// For the server to put on record.
    pub(crate) newly_earned: Vec<TesterId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Forged,
    Expired,
    TooFast,
    NoPhone,
    BadInput,
}

impl Lobby {
    /// Sessions count on from `first_session`, which must be above an earlier portal's.
    /// `earned` are those who got their code from such a portal.
    pub(crate) fn new(rules: Rules, first_session: u64, earned: &BTreeSet<TesterId>) -> Self {
        let testers = earned.iter().map(|&id| (id, Tester::finished())).collect();
        let (queue, offers, ended, outbox, newly_earned) = Default::default();
        Self {
            rules,
            testers,
            queue,
            offers,
            ended,
            last_session: first_session,
            outbox,
            newly_earned,
        }
    }

    /// Comes before each request. A link that has expired still serves a tester who started in time.
    pub(crate) fn admit(
        &mut self,
        id: TesterId,
        has_expired: bool,
        now: Duration,
    ) -> Result<(), Refusal> {
        if has_expired && self.testers.get(&id).is_none_or(|it| matches!(it.stage, Stage::Invited))
        {
            return Err(Refusal::Expired);
        }
        let tester = self.testers.entry(id).or_default();
        (tester.last_request, tester.has_left) = (now, false);
        tester.requests.take(now, REQUESTS_PER_SECOND).then_some(()).ok_or(Refusal::TooFast)
    }

    pub(crate) fn join(&mut self, id: TesterId, now: Duration) {
        if let Some(Stage::Invited | Stage::Paused(_)) =
            self.testers.get(&id).map(|tester| &tester.stage)
        {
            self.change(id, Stage::Queued, now);
            self.queue.push_back(id);
            self.seat_testers(now);
        }
    }

    /// The page is closing, or only reloading.
    pub(crate) fn leave(&mut self, id: TesterId) {
        self.testers.entry(id).and_modify(|tester| tester.has_left = true);
    }

    pub(crate) fn input(
        &mut self,
        id: TesterId,
        input: Input,
        now: Duration,
    ) -> Result<(), Refusal> {
        let Some(Tester { stage: Stage::Seated(session), inputs, .. }) = self.testers.get_mut(&id)
        else {
            return Err(Refusal::NoPhone);
        };
        if matches!(input, Input::Made { .. }) {
            return Err(Refusal::BadInput);
        } else if !inputs.take(now, INPUTS_PER_SECOND) {
            return Err(Refusal::TooFast);
        }
        session.last_input = now;
        // A host of release 0.1, which names no screens, would skip this kind of input.
        let is_old_host = session
            .view
            .as_ref()
            .is_some_and(|it| it.progress.screens.is_empty() && !it.progress.activities.is_empty());
        let input = match input {
            Input::Password(text) if is_old_host => Input::Type(text),
            other => other,
        };
        self.outbox.push((session.fence, PortalCommand::Input(session.id, input)));
        Ok(())
    }

    pub(crate) fn finish(&mut self, id: TesterId, now: Duration) {
        let has_earned = self.credit(id, now);
        let stage = if self.queue.contains(&id) {
            Stage::Paused(LEFT_THE_QUEUE)
        } else if has_earned {
            Stage::Finished
        } else {
            Stage::Paused("You have not done enough for a code yet. Your progress is kept.")
        };
        self.change(id, stage, now);
    }

    pub(crate) fn hear(&mut self, status: PhoneStatus, now: Duration) {
        let PhoneStatus { fence, session, picture } = status;
        let Some(view) = session else {
            // A phone that is free again has given up on this portal, and will not resume its session.
            let was_live = |it: &Session| it.fence == fence && it.view.is_some();
            let left =
                self.testers.iter().find(|(_, tester)| tester.session().is_some_and(was_live));
            if let Some((&id, _)) = left {
                self.queue_first(id, now);
            }
            self.offers.insert(fence, now);
            return self.seat_testers(now);
        };
        self.offers.remove(&fence);
        let is_there =
            |tester: &&mut Tester| tester.session().is_some_and(|session| session.id == view.id);
        let Some(Tester { stage: Stage::Seated(session), revision, .. }) =
            self.testers.values_mut().find(is_there)
        else {
            let ended = self.ended.get(&fence).filter(|(session, _)| *session == view.id);
            return self
                .outbox
                .push((fence, PortalCommand::End(view.id, ended.map(|ended| ended.1))));
        };
        session.last_status = now;
        let shown = |view: &tapswarm_relay::SessionView| {
            (
                view.field,
                view.notice.clone(),
                view.progress.activities.len(),
                view.progress.screens.len(),
            )
        };
        *revision += u64::from(session.view.as_ref().map(shown) != Some(shown(&view)));
        session.view = Some(view);
        if let Some(picture) =
            picture.filter(|new| session.picture.as_ref().is_none_or(|old| old.1 != *new))
        {
            *revision += 1;
            session.picture = Some((*revision, picture));
            if session.live_since.is_none() {
                (session.live_since, session.last_input) = (Some(now), now);
            }
        }
    }

    /// Once a second: keeps sessions open, and ends those that should end.
    pub(crate) fn tick(&mut self, now: Duration) {
        let Rules { idle_limit, session_limit, .. } = self.rules;
        let seated = self.testers.iter().filter(|(_, tester)| tester.session().is_some());
        for id in Vec::from_iter(seated.map(|(&id, _)| id)) {
            self.credit(id, now);
        }
        let is_wanted = self.next_in_queue(now).is_some();
        let mut changes = Vec::new();
        for (&id, tester) in &self.testers {
            let stage = match &tester.stage {
                Stage::Queued if now > tester.last_request + PAGE_SILENCE => {
                    Stage::Paused(LEFT_THE_QUEUE)
                }
                Stage::Seated(it) if now > it.last_status + PHONE_SILENCE => Stage::Queued,
                Stage::Seated(it)
                    if it.live_since.is_some_and(|since| now > since + session_limit) =>
                {
                    Stage::Paused("Your time on the phone is up. Your progress is kept.")
                }
                Stage::Seated(it) if now > it.last_input + idle_limit => {
                    Stage::Paused("You were idle, so the phone went back. Your progress is kept.")
                }
                Stage::Seated(_)
                    if is_wanted && now > tester.last_request + SEATED_PAGE_SILENCE =>
                {
                    Stage::Paused(
                        "You were away, so the phone went to the next tester. Your progress is kept.",
                    )
                }
                Stage::Seated(it) => {
                    self.outbox.push((it.fence, seat(&self.rules, id, it.id, tester.has_earned)));
                    continue;
                }
                _ => continue,
            };
            changes.push((id, stage));
        }
        for (id, stage) in changes {
            match stage {
                Stage::Queued => self.queue_first(id, now),
                stage => self.change(id, stage, now),
            }
        }
        self.seat_testers(now);
    }

    /// The page has shown everything up to the revision `after`.
    pub(crate) fn view(&self, id: TesterId, after: u64, now: Duration) -> Option<View> {
        let present = self.queue.iter().filter(|&it| *it == id || self.testers[it].is_present(now));
        let place = (1..).zip(present).find(|(_, queued)| **queued == id).map(|(place, _)| place);
        Some(View::of(self.testers.get(&id)?, &self.rules, place, after, now))
    }

    /// Returns whether the tester has earned their code, now or before.
    fn credit(&mut self, id: TesterId, now: Duration) -> bool {
        let Some(tester) = self.testers.get_mut(&id) else { return false };
        let has_started = !matches!(tester.stage, Stage::Invited);
        if !tester.has_earned && has_started && tester.passes(self.rules.checks, now) {
            (tester.has_earned, tester.revision) = (true, tester.revision + 1);
            self.newly_earned.push(id);
        }
        tester.has_earned
    }

    fn change(&mut self, id: TesterId, stage: Stage, now: Duration) {
        self.queue.retain(|&queued| queued != id);
        let Some(tester) = self.testers.get_mut(&id) else { return };
        if let Some((fence, session)) = tester.enter(stage, now) {
            let passes = self.credit(id, now);
            self.ended.insert(fence, (session, passes));
            self.outbox.push((fence, PortalCommand::End(session, Some(passes))));
        }
    }

    /// For a tester whose phone was lost, who has waited once already.
    fn queue_first(&mut self, id: TesterId, now: Duration) {
        self.change(id, Stage::Queued, now);
        self.queue.push_front(id);
    }

    fn next_in_queue(&self, now: Duration) -> Option<TesterId> {
        self.queue.iter().copied().find(|id| self.testers[id].is_present(now))
    }

    fn seat_testers(&mut self, now: Duration) {
        let taken: BTreeSet<_> =
            self.testers.values().filter_map(|tester| Some(tester.session()?.fence)).collect();
        self.offers.retain(|fence, at| now < *at + OFFER_LIFETIME && !taken.contains(fence));
        while let Some(id) = self.next_in_queue(now)
            && let Some((fence, _)) = self.offers.pop_first()
        {
            self.last_session += 1;
            let (session_id, (live_since, view, picture)) =
                (SessionId(self.last_session), Default::default());
            let session = Session {
                fence,
                id: session_id,
                live_since,
                last_input: now,
                last_status: now,
                view,
                picture,
            };
            self.change(id, Stage::Seated(Box::new(session)), now);
            self.outbox.push((fence, seat(&self.rules, id, session_id, false)));
        }
    }
}

fn seat(rules: &Rules, tester: TesterId, session: SessionId, has_passed: bool) -> PortalCommand {
    let (tester, reset_after) = (tester.to_string(), Some(rules.reset_every));
    PortalCommand::Seat(SessionStart {
        session,
        tester,
        reset_after,
        is_in_hand: false,
        has_passed,
    })
}
