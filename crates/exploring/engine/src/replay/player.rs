//! Takes recorded steps again, from a launch, and tells how that ended.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::{
    Action, ActionKind, Crash, CrashKind, Loading, Replay, ReplayStep, Signature, Unsupported,
};
use tapswarm_phone::{LoggedCrash, News, PhoneError, Screenshot};
use tapswarm_strategies::permits;

use crate::app::{AppUnderTest, Situation, Snapshot};
use crate::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};

/// Dialogs answered and presses of Back, for one step, before its widget counts as missing.
pub(super) const DETOURS_PER_STEP: u32 = 6;
/// Android logs an ANR 5 s after an input goes unanswered, and then takes a while to write it.
const ANR_PATIENCE: Duration = Duration::from_secs(12);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplayOutcome {
    SameCrash(Crash),
    OtherCrash(Crash),
    /// Every step was taken, and the app did not crash.
    RanToEnd,
    /// Every step was taken, and the app was gone after it had met this limit of the phone.
    MetLimit(Unsupported),
    /// The widget of the step with this index was not found.
    NotFound {
        step: usize,
    },
}

/// Replays on a prepared phone until the crash shows, at most `attempts` times, and at least once.
/// Returns the most telling outcome, in the order of [`ReplayOutcome`]'s variants.
pub async fn replay(
    app: &mut AppUnderTest<'_>,
    replay: &Replay,
    clears_data: bool,
    attempts: u32,
) -> Result<ReplayOutcome, PhoneError> {
    Ok(replay_counting(app, replay, clears_data, attempts, &|| true).await?.0)
}

/// Also returns the number of runs.
pub(super) async fn replay_counting(
    app: &mut AppUnderTest<'_>,
    replay: &Replay,
    clears_data: bool,
    attempts: u32,
    may_act: &(dyn Fn() -> bool + Sync),
) -> Result<(ReplayOutcome, u32), PhoneError> {
    let Replay { signature, kind, .. } = *replay;
    let player = Player { signature, kind, clears_data, takes_pictures: false };
    let steps: Vec<_> = replay.steps.iter().cloned().map(Arc::new).collect();
    let mut best = ReplayOutcome::NotFound { step: 0 };
    for runs in 1..=attempts.max(1) {
        let outcome = player.play(app, &steps, may_act).await?.outcome;
        best = match (best, outcome) {
            (_, same @ ReplayOutcome::SameCrash(_)) => return Ok((same, runs)),
            (other @ ReplayOutcome::OtherCrash(_), _) => other,
            (ReplayOutcome::NotFound { step: a }, ReplayOutcome::NotFound { step: b }) => {
                ReplayOutcome::NotFound { step: a.max(b) }
            }
            (best, ReplayOutcome::NotFound { .. }) => best,
            (_, outcome) => outcome,
        };
    }
    Ok((best, attempts.max(1)))
}

pub(crate) struct Player {
    /// The crash that is expected.
    pub(crate) signature: Signature,
    pub(crate) kind: CrashKind,
    pub(crate) clears_data: bool,
    pub(crate) takes_pictures: bool,
}

pub(crate) struct Run {
    pub(crate) outcome: ReplayOutcome,
    /// What was on the screen before each step that was taken.
    pub(crate) seen: Vec<(Arc<Snapshot>, Option<Screenshot>)>,
    pub(crate) crashes: Vec<LoggedCrash>,
    /// In steps, with the launch and the detours.
    pub(crate) cost: u64,
    /// The last thing that the app needed and the phone lacks.
    limit: Option<Unsupported>,
}

pub(super) enum Next {
    Step(Action),
    /// The step before, again: it did not lead where it had led.
    Repeat(Action),
    Dialog(Action),
    Astray,
    Unlock,
    LookAgain,
}

impl Player {
    /// `may_act` is asked before every action; its refusal ends the run as a missing widget does.
    pub(crate) async fn play(
        &self,
        app: &mut AppUnderTest<'_>,
        steps: &[Arc<ReplayStep>],
        may_act: &(dyn Fn() -> bool + Sync),
    ) -> Result<Run, PhoneError> {
        let mut run = Run {
            outcome: ReplayOutcome::RanToEnd,
            seen: Vec::new(),
            crashes: Vec::new(),
            cost: 0,
            limit: None,
        };
        let (mut looks, mut detours, mut has_gone_back) = (0, 0, false);
        if self.clears_data {
            app.reset().await?;
        }
        let mut action = Some(Action::Launch);
        let has_ended = loop {
            if let Some(action) = action.take() {
                if !may_act() {
                    run.seen.pop();
                    break false;
                }
                run.cost += action.cost();
                app.perform(&action).await?;
                app.settle_after(&action).await;
                looks = 0;
            }
            if self.kind == CrashKind::Invariant {
                // Only a look tells of a breach. Any failure comes again at the next call.
                if let Err(refusal @ PhoneError::Refused(_)) = app.look(true).await {
                    return Err(refusal);
                }
            }
            self.hear(app, false, &mut run).await;
            let taken = run.seen.len();
            if self.expected(&run).is_some() {
                break true;
            }
            if taken == steps.len() {
                // The crash may come of what the last step loads, or of what its dialog returns.
                let is_pending = run.crashes.is_empty()
                    && self.kind != CrashKind::Anr
                    && detours < DETOURS_PER_STEP;
                action = if is_pending { dialog_answer(app).await? } else { None };
                if action.is_none() {
                    break true;
                }
                detours += 1;
                continue;
            }
            looks += 1;
            let seen = match app.look(steps[taken].may_close_keyboard()).await {
                Ok(seen) => seen,
                Err(PhoneError::Failed(_)) if looks < LOOKS_PER_STEP => continue,
                Err(error) => return Err(error),
            };
            let before = taken.checked_sub(1).map(|index| steps[index].as_ref());
            match next(app, &seen, &steps[taken], before) {
                Next::Step(step) => {
                    let picture =
                        if self.takes_pictures { app.screenshot(&seen).await? } else { None };
                    run.seen.push((seen, picture));
                    (action, detours, has_gone_back) = (Some(step), 0, false);
                }
                _ if detours == DETOURS_PER_STEP => break false,
                Next::Dialog(answer) => (action, detours) = (Some(answer), detours + 1),
                Next::Unlock if looks < LOOKS_PER_STEP => app.phone().unlock().await?,
                _ if !run.crashes.is_empty() => break false,
                // Only after Back, or a step that merely had no effect would be taken twice.
                Next::Repeat(again) if has_gone_back => {
                    (action, has_gone_back) = (Some(again), false)
                }
                // The screen may still be loading.
                _ if looks < LOOKS_PER_STEP => app.phone().settle(LOOK_AGAIN_AFTER).await,
                Next::Astray if !has_gone_back => {
                    (action, detours, has_gone_back) = (Some(Action::Back), detours + 1, true);
                }
                _ => break false,
            }
        };
        if self.expected(&run).is_none() {
            if self.kind == CrashKind::Anr && has_ended {
                app.phone().poke();
                app.phone().settle(ANR_PATIENCE).await;
            }
            self.hear(app, true, &mut run).await;
        }
        // An app that died of the phone's limit has not shown that the crash is gone.
        if let Some(limit) = run.limit.take().filter(|_| has_ended && run.crashes.is_empty())
            && !is_in_front(app).await?
        {
            return Ok(Run { outcome: ReplayOutcome::MetLimit(limit), ..run });
        }
        run.outcome = match (self.expected(&run), run.crashes.first()) {
            (Some(same), _) => ReplayOutcome::SameCrash(same.clone()),
            (None, Some(other)) => ReplayOutcome::OtherCrash(other.crash.clone()),
            (None, None) if has_ended => ReplayOutcome::RanToEnd,
            (None, None) => ReplayOutcome::NotFound { step: run.seen.len() },
        };
        Ok(run)
    }

    /// Another invariant's breach leaves the app running, and so stands in no replay's way.
    async fn hear(&self, app: &mut AppUnderTest<'_>, thorough: bool, run: &mut Run) {
        let News { mut crashes, unsupported, .. } = app.news(thorough).await;
        crashes.retain(|LoggedCrash { crash, .. }| {
            crash.kind != CrashKind::Invariant || crash.signature == self.signature
        });
        run.crashes.append(&mut crashes);
        run.limit = unsupported.into_iter().last().or(run.limit.take());
    }

    fn expected<'r>(&self, run: &'r Run) -> Option<&'r Crash> {
        let mut crashes = run.crashes.iter().map(|logged| &logged.crash);
        crashes.find(|crash| crash.signature == self.signature)
    }
}

async fn dialog_answer(app: &mut AppUnderTest<'_>) -> Result<Option<Action>, PhoneError> {
    let seen = match app.look(true).await {
        Err(PhoneError::Failed(_)) => return Ok(None),
        seen => seen?,
    };
    let Next::Dialog(answer) = next(app, &seen, &ReplayStep::back(), None) else { return Ok(None) };
    Ok(Some(answer))
}

async fn is_in_front(app: &mut AppUnderTest<'_>) -> Result<bool, PhoneError> {
    let seen = app.look(true).await?;
    Ok(app.situation(&seen) == Situation::App)
}

pub(super) fn next(
    app: &AppUnderTest<'_>,
    seen: &Snapshot,
    step: &ReplayStep,
    before: Option<&ReplayStep>,
) -> Next {
    let Ok(screen) = seen.screen() else { return Next::LookAgain };
    let resumed =
        seen.activity().filter(|resumed| resumed.package == app.campaign.package.as_str());
    let locate = |step: &ReplayStep| {
        let is_elsewhere =
            resumed.is_some_and(|now| !step.activity.is_empty() && now.class != step.activity);
        step.locate(screen).filter(|action| !is_elsewhere && permits(screen, action))
    };
    match app.situation(seen) {
        Situation::App => {
            // Back would cancel what the next step waits for.
            let is_loading = matches!(screen.loading(), Some(Loading::Spinner(_)));
            let repeat = || before.filter(|last| last.kind != ActionKind::Back).and_then(locate);
            (locate(step).map(Next::Step).or_else(|| repeat().map(Next::Repeat)))
                .unwrap_or(if is_loading { Next::LookAgain } else { Next::Astray })
        }
        Situation::Dialog { at, .. } | Situation::Loading { at, .. }
            if permits(screen, &Action::Tap { at }) =>
        {
            Next::Dialog(Action::Tap { at })
        }
        Situation::Locked => Next::Unlock,
        Situation::Unreadable | Situation::Loading { .. } => Next::LookAgain,
        Situation::Dialog { .. } | Situation::Home | Situation::Foreign(_) => Next::Astray,
    }
}
