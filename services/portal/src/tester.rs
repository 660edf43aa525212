//! One tester's standing. Times count from the portal's start.

use std::time::Duration;

use serde::Serialize;
use tapswarm_protocol::Fence;
use tapswarm_relay::{Progress, SessionId, SessionView};

/// An open page asks for news every second, also from a tab that is not in front.
const PRESENCE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// A tester who gives no input for this long loses the phone, and may queue again.
    pub idle_limit: Duration,
    pub session_limit: Duration,
    pub reset_every: Duration,
    pub checks: Checks,
}

/// What earns a completion code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Checks {
    pub seconds: u64,
    pub screens: u64,
    pub activities: u64,
    pub log_lines: u64,
}

#[derive(Default)]
pub(crate) enum Stage {
    #[default]
    Invited,
    Queued,
    Seated(Box<Session>),
    /// Without a phone for now, and why.
    Paused(&'static str),
    Finished,
}

pub(crate) struct Session {
    pub(crate) fence: Fence,
    pub(crate) id: SessionId,
    /// When the first picture came.
    pub(crate) live_since: Option<Duration>,
    pub(crate) last_input: Duration,
    pub(crate) last_status: Duration,
    pub(crate) view: Option<SessionView>,
    /// With the tester's revision when it came.
    pub(crate) picture: Option<(u64, String)>,
}

#[derive(Default)]
pub(crate) struct Tester {
    pub(crate) stage: Stage,
    /// Rises with each change that the page should show at once.
    pub(crate) revision: u64,
    pub(crate) last_request: Duration,
    /// Since that request, their page has said that it is closing.
    pub(crate) has_left: bool,
    /// Once they have passed the checks, the code is theirs whatever happens.
    pub(crate) has_earned: bool,
    pub(crate) requests: RateLimit,
    pub(crate) inputs: RateLimit,
    /// From sessions that have ended.
    earlier: (Progress, Duration),
}

/// Lets through so many a second, and two seconds' worth at once.
#[derive(Default)]
pub(crate) struct RateLimit {
    paid_until: Duration,
}

impl RateLimit {
    pub(crate) fn take(&mut self, now: Duration, per_second: u32) -> bool {
        let paid_until = self.paid_until.max(now) + Duration::from_secs(1) / per_second;
        let is_allowed = paid_until <= now + Duration::from_secs(2);
        if is_allowed {
            self.paid_until = paid_until;
        }
        is_allowed
    }
}

impl Tester {
    pub(crate) fn finished() -> Self {
        Self { stage: Stage::Finished, has_earned: true, ..Self::default() }
    }

    /// Whether their page is open.
    pub(crate) fn is_present(&self, now: Duration) -> bool {
        !self.has_left && now <= self.last_request + PRESENCE
    }

    pub(crate) fn session(&self) -> Option<&Session> {
        if let Stage::Seated(session) = &self.stage { Some(session) } else { None }
    }

    /// Over all their sessions, with the time that they have had a live phone.
    pub(crate) fn progress(&self, now: Duration) -> (Progress, Duration) {
        let (mut progress, mut time) = self.earlier.clone();
        if let Some(Session { view: Some(view), live_since, .. }) = self.session() {
            progress.activities.extend(view.progress.activities.iter().cloned());
            // A host of release 0.1 names no screens.
            let Progress { screens, activities, .. } = &view.progress;
            let names = if screens.is_empty() { activities } else { screens };
            names.iter().for_each(|name| progress.add_screen(name.clone()));
            progress.log_lines += view.progress.log_lines;
            progress.crashes += view.progress.crashes;
            time += now.saturating_sub(live_since.unwrap_or(now));
        }
        (progress, time)
    }

    pub(crate) fn done(&self, now: Duration) -> Checks {
        let (Progress { screens, activities, log_lines, .. }, time) = self.progress(now);
        let (screens, activities) = (screens.len() as u64, activities.len() as u64);
        Checks { seconds: time.as_secs(), screens, activities, log_lines }
    }

    pub(crate) fn passes(&self, needed: Checks, now: Duration) -> bool {
        let done = self.done(now);
        done.seconds >= needed.seconds
            && done.screens >= needed.screens
            && done.activities >= needed.activities
            && done.log_lines >= needed.log_lines
    }

    /// Returns the session that this ends.
    pub(crate) fn enter(&mut self, stage: Stage, now: Duration) -> Option<(Fence, SessionId)> {
        let left = self.session().map(|session| (session.fence, session.id));
        (self.earlier, self.stage, self.revision) = (self.progress(now), stage, self.revision + 1);
        left
    }
}
