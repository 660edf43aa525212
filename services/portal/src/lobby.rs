//! Who has which phone, and who waits. It has no clock or network: commands gather in an outbox.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use serde::Serialize;
use tapswarm_protocol::Fence;
use tapswarm_relay::{Field, Input, PhoneStatus, PortalCommand, SessionId, SessionStart};

use crate::tester::{Session, Stage, Tester};
use crate::{Checks, Rules, TesterId};

const INPUTS_PER_SECOND: u32 = 5;
const REQUESTS_PER_SECOND: u32 = 30;
/// A free phone says so twice a second.
const OFFER_LIFETIME: Duration = Duration::from_secs(2);
/// Longer than a phone takes to clear the app's data and start it.
const PHONE_SILENCE: Duration = Duration::from_secs(60);
/// A browser slows the timers of a tab that is not in front.
const PAGE_SILENCE: Duration = Duration::from_secs(90);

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Forged,
    Expired,
    TooFast,
    NoPhone,
    BadInput,
}

/// All that the page shows.
#[derive(Debug, Serialize)]
pub(crate) struct View {
    pub(crate) revision: u64,
    pub(crate) stage: &'static str,
    /// In the queue, from 1.
    pub(crate) place: Option<usize>,
    /// Absent if the page has it already.
    pub(crate) picture: Option<String>,
    pub(crate) field: Option<Field>,
    pub(crate) notice: String,
    pub(crate) screens: BTreeSet<String>,
    pub(crate) activities: BTreeSet<String>,
    pub(crate) activities_total: u64,
    pub(crate) crashes: u64,
    pub(crate) done: Checks,
    pub(crate) needed: Checks,
    pub(crate) code: Option<String>,
}

impl Lobby {
    /// Sessions count on from `first_session`, which must be above an earlier portal's.
    pub(crate) fn new(rules: Rules, first_session: u64) -> Self {
        let (testers, queue, offers, ended, outbox) = Default::default();
        Self { rules, testers, queue, offers, ended, last_session: first_session, outbox }
    }

    /// Comes before each request. A link that expires in a session holds until the session ends.
    pub(crate) fn admit(
        &mut self,
        id: TesterId,
        has_expired: bool,
        now: Duration,
    ) -> Result<(), Refusal> {
        if has_expired && self.testers.get(&id).and_then(Tester::session).is_none() {
            return Err(Refusal::Expired);
        }
        let tester = self.testers.entry(id).or_default();
        tester.last_request = now;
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
        self.outbox.push((session.fence, PortalCommand::Input(session.id, input)));
        Ok(())
    }

    pub(crate) fn finish(&mut self, id: TesterId, now: Duration) {
        let passes =
            self.testers.get(&id).is_some_and(|tester| tester.passes(self.rules.checks, now));
        let short =
            Stage::Paused("You have not done enough for a code yet. Your progress is kept.");
        self.change(id, if passes { Stage::Finished } else { short }, now);
    }

    pub(crate) fn hear(&mut self, status: PhoneStatus, now: Duration) {
        let PhoneStatus { fence, session, picture } = status;
        let Some(view) = session else {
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
        let mut changes = Vec::new();
        for (&id, tester) in &self.testers {
            let stage = match &tester.stage {
                Stage::Queued if now > tester.last_request + PAGE_SILENCE => {
                    Stage::Paused("You left the queue.")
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
                Stage::Seated(it) => {
                    self.outbox.push((it.fence, seat(&self.rules, id, it.id)));
                    continue;
                }
                _ => continue,
            };
            changes.push((id, stage));
        }
        for (id, stage) in changes {
            // A tester whose phone was lost has waited once already.
            let is_owed_a_phone = matches!(stage, Stage::Queued);
            self.change(id, stage, now);
            if is_owed_a_phone {
                self.queue.push_front(id);
            }
        }
        self.seat_testers(now);
    }

    /// The page has shown everything up to the revision `after`.
    pub(crate) fn view(&self, id: TesterId, after: u64, now: Duration) -> Option<View> {
        let tester = self.testers.get(&id)?;
        let (session, (progress, _)) = (tester.session(), tester.progress(now));
        let live = session.and_then(|session| session.view.as_ref());
        let picture = session.and_then(|session| session.picture.as_ref());
        let (stage, notice) = match &tester.stage {
            Stage::Invited => ("invited", ""),
            Stage::Queued => ("queued", ""),
            Stage::Seated(_) if picture.is_none() => ("starting", ""),
            Stage::Seated(_) => ("live", live.map_or("", |live| &live.notice)),
            Stage::Paused(why) => ("paused", *why),
            Stage::Finished => ("finished", ""),
        };
        Some(View {
            revision: tester.revision,
            stage,
            place: self.queue.iter().position(|&queued| queued == id).map(|index| index + 1),
            picture: picture.filter(|picture| picture.0 > after).map(|picture| picture.1.clone()),
            field: live.and_then(|live| live.field),
            notice: notice.to_owned(),
            screens: progress.screens,
            activities: progress.activities,
            activities_total: live.map_or(0, |live| live.activities_total),
            crashes: progress.crashes,
            done: tester.done(now),
            needed: self.rules.checks,
            code: None,
        })
    }

    fn change(&mut self, id: TesterId, stage: Stage, now: Duration) {
        self.queue.retain(|&queued| queued != id);
        let Some(tester) = self.testers.get_mut(&id) else { return };
        if let Some((fence, session)) = tester.enter(stage, now) {
            let passes = tester.passes(self.rules.checks, now);
            self.ended.insert(fence, (session, passes));
            self.outbox.push((fence, PortalCommand::End(session, Some(passes))));
        }
    }

    fn seat_testers(&mut self, now: Duration) {
        let taken: BTreeSet<_> =
            self.testers.values().filter_map(|tester| Some(tester.session()?.fence)).collect();
        self.offers.retain(|fence, at| now < *at + OFFER_LIFETIME && !taken.contains(fence));
        while let Some(&id) = self.queue.front()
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
            self.outbox.push((fence, seat(&self.rules, id, session_id)));
        }
    }
}

fn seat(rules: &Rules, tester: TesterId, session: SessionId) -> PortalCommand {
    let (tester, reset_after) = (tester.to_string(), Some(rules.reset_every));
    PortalCommand::Seat(SessionStart { session, tester, reset_after, is_in_hand: false })
}
