//! All that a tester's page shows.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use tapswarm_relay::Field;

use crate::tester::{Stage, Tester};
use crate::{Checks, Rules};

/// A phone reports several times a second, unless it is busy with the app.
const STALL: Duration = Duration::from_secs(4);

#[derive(Debug, Serialize)]
pub(crate) struct View {
    pub(crate) revision: u64,
    pub(crate) stage: &'static str,
    /// In the queue, from 1.
    pub(crate) place: Option<usize>,
    /// Absent if the page has it already.
    picture: Option<String>,
    /// The phone has not been heard of lately, so the picture may be old.
    is_stalled: bool,
    field: Option<Field>,
    notice: String,
    screens: BTreeSet<String>,
    activities: BTreeSet<String>,
    activities_total: u64,
    crashes: u64,
    done: Checks,
    needed: Checks,
    idle_limit_seconds: u64,
    session_limit_seconds: u64,
    #[serde(skip)]
    pub(crate) has_earned: bool,
    pub(crate) code: Option<String>,
}

impl View {
    /// The page has shown everything up to the revision `after`.
    pub(crate) fn of(
        tester: &Tester,
        rules: &Rules,
        place: Option<usize>,
        after: u64,
        now: Duration,
    ) -> Self {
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
        Self {
            revision: tester.revision,
            stage,
            place,
            picture: picture.filter(|picture| picture.0 > after).map(|picture| picture.1.clone()),
            is_stalled: picture.and(session).is_some_and(|it| now > it.last_status + STALL),
            field: live.and_then(|live| live.field),
            notice: notice.to_owned(),
            screens: progress.screens,
            activities: progress.activities,
            activities_total: live.map_or(0, |live| live.activities_total),
            crashes: progress.crashes,
            done: tester.done(now),
            needed: rules.checks,
            idle_limit_seconds: rules.idle_limit.as_secs(),
            session_limit_seconds: rules.session_limit.as_secs(),
            has_earned: tester.has_earned,
            code: None,
        }
    }
}
