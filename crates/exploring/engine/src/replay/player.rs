//! Takes recorded steps again, from a launch, and tells how that ended.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::{
    Action, ActionKind, Crash, CrashKind, Fit, Loading, Proof, Replay, ReplayStep, Signature,
    Unsupported,
};
use tapswarm_phone::{LoggedCrash, News, PhoneError, Screenshot};
use tapswarm_strategies::permits;

use super::Touch;
use crate::app::{AppUnderTest, Situation, Snapshot};
use crate::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};

/// Dialogs answered and presses of Back, for one step, before its widget counts as missing.
pub(super) const DETOURS_PER_STEP: u32 = 6;
/// Android logs an ANR 5 s after an input goes unanswered, and then takes a while to write it.
const ANR_PATIENCE: Duration = Duration::from_secs(12);
/// A restart needs no widget, and so would not wait for what the step before it began, such as a login.
const BEFORE_RESTART: Duration = Duration::from_secs(2);
/// Runs that lose their way do not count, so there can be this many for each that is needed.
const RUNS_PER_ATTEMPT: u32 = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReplayOutcome {
    SameCrash(Crash),
    OtherCrash(Crash),
    /// Every step found its own widget on its own screen, and the app did not crash.
    RanToEnd,
    /// Every step was taken, but this one only by its position, or on another screen.
    Unproven {
        step: usize,
    },
    /// Every step was taken, but this phone or this campaign could not have shown the crash.
    Untested(Untested),
    /// Every step was taken, and the app was gone after it had met this limit of the phone.
    MetLimit(Unsupported),
    /// The widget of the step with this index was not found.
    NotFound {
        step: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untested {
    /// It has no steps, and came after a script that did not run.
    NoLogin,
    /// The invariant is not in the campaign, or does not apply to the last screen.
    NoInvariant,
    NeverReproduced,
    /// It has happened only on other kinds of phone, and is known to depend on the kind.
    OtherPhone,
}

pub struct Replayed {
    pub outcome: ReplayOutcome,
    pub runs: u32,
    /// Of the run that brought the crash, or else of the one that got furthest.
    pub touches: Vec<Touch>,
}

/// What was on the screen before each step that was taken.
pub(crate) type Scenes = Vec<(Arc<Snapshot>, Option<Screenshot>)>;

pub(super) struct Limits<'a> {
    /// It only limits the runs that make up for those which lost their way.
    pub(super) most_runs: u32,
    pub(super) may_act: &'a (dyn Fn() -> bool + Sync),
    pub(super) takes_pictures: bool,
}

/// Replays on a prepared phone until the crash shows, at most `attempts` times, and at least once.
/// It has run to its end only if so many runs did.
pub async fn replay(
    app: &mut AppUnderTest<'_>,
    replay: &Replay,
    clears_data: bool,
    attempts: u32,
) -> Result<Replayed, PhoneError> {
    let limits = Limits { most_runs: u32::MAX, may_act: &|| true, takes_pictures: false };
    Ok(replay_within(app, replay, clears_data, attempts, limits).await?.0)
}

/// Also returns the scenes of the first run that took the most steps.
pub(super) async fn replay_within(
    app: &mut AppUnderTest<'_>,
    replay: &Replay,
    clears_data: bool,
    attempts: u32,
    Limits { most_runs, may_act, takes_pictures }: Limits<'_>,
) -> Result<(Replayed, Scenes), PhoneError> {
    let Replay { signature, kind, .. } = *replay;
    let clears_data = app.info().may_clear_data(clears_data);
    let mut player = Player { signature, kind, clears_data, takes_pictures, may_skip: false };
    let steps: Vec<_> = replay.steps.iter().cloned().map(Arc::new).collect();
    let (attempts, mut runs, mut proofs) = (attempts.max(1), 0, 0);
    let (mut proof, mut touches, mut scenes) = (Proof::default(), Vec::new(), Scenes::new());
    let (mut other, mut doubt) = (None, ReplayOutcome::NotFound { step: 0 });
    while runs < attempts
        || ((1..attempts).contains(&proofs) && runs < most_runs.min(attempts * RUNS_PER_ATTEMPT))
    {
        let Run { outcome, breaches, seen, .. } =
            player.play(app, &steps, &mut proof, may_act).await?;
        runs += 1;
        if seen.len() > touches.len() || matches!(outcome, ReplayOutcome::SameCrash(_)) {
            let taken = steps.iter().zip(&seen).enumerate();
            touches =
                taken.map(|(index, (step, (seen, _)))| Touch::of(index, step, seen)).collect();
        }
        if seen.len() > scenes.len() {
            player.takes_pictures &= seen.len() < steps.len();
            scenes = seen;
        }
        // The same rule, broken at the same step, is no fix just because its screen has changed.
        other = other.or(breaches
            .into_iter()
            .find(|breach| kind == CrashKind::Invariant && breach.error == replay.error));
        match (outcome, &doubt) {
            (same @ ReplayOutcome::SameCrash(_), _) => {
                return Ok((Replayed { outcome: same, runs, touches }, scenes));
            }
            (ReplayOutcome::OtherCrash(crash), _) => other = other.or(Some(crash)),
            (ReplayOutcome::RanToEnd, _) => match untested(app, replay) {
                Some(why) => doubt = ReplayOutcome::Untested(why),
                None => proofs += 1,
            },
            (ReplayOutcome::NotFound { step }, ReplayOutcome::NotFound { step: furthest })
                if step <= *furthest => {}
            (lost @ ReplayOutcome::NotFound { .. }, ReplayOutcome::NotFound { .. }) => doubt = lost,
            (ReplayOutcome::NotFound { .. }, _) => {}
            (outcome, _) => doubt = outcome,
        }
    }
    let outcome = match other {
        Some(crash) => ReplayOutcome::OtherCrash(crash),
        None if proofs < attempts => doubt,
        None => ReplayOutcome::RanToEnd,
    };
    Ok((Replayed { outcome, runs, touches }, scenes))
}

fn untested(app: &AppUnderTest<'_>, replay: &Replay) -> Option<Untested> {
    if replay.steps.iter().all(|step| step.selector.is_none())
        && !replay.scripts.is_empty()
        && !app.has_run_a_script()
    {
        Some(Untested::NoLogin)
    } else if replay.kind == CrashKind::Invariant && !app.has_checked_invariant(&replay.error) {
        Some(Untested::NoInvariant)
    } else {
        // Whether a second tap beats the next screen is a matter of the phone's speed.
        let is_race = replay.steps.iter().any(|step| step.kind == ActionKind::DoubleTap);
        let depends_on_kind =
            !replay.not_on.is_empty() || (is_race && !replay.happens_on.is_empty());
        (depends_on_kind && !replay.happens_on.contains(&app.info().kind()))
            .then_some(Untested::OtherPhone)
    }
}

pub(crate) struct Player {
    /// The crash that is expected.
    pub(crate) signature: Signature,
    pub(crate) kind: CrashKind,
    pub(crate) clears_data: bool,
    pub(crate) takes_pictures: bool,
    /// A step whose widget is missing is left out, and does not end the run.
    pub(crate) may_skip: bool,
}

pub(crate) struct Run {
    pub(crate) outcome: ReplayOutcome,
    pub(crate) seen: Scenes,
    /// The indices of the steps that were left out.
    pub(crate) skipped: Vec<usize>,
    pub(crate) crashes: Vec<LoggedCrash>,
    /// In steps, with the launch and the detours.
    pub(crate) cost: u64,
    /// The last thing that the app needed and the phone lacks.
    limit: Option<Unsupported>,
    /// The invariants that were broken after the last action, apart from the expected breach.
    breaches: Vec<Crash>,
}

pub(super) enum Next {
    Step(Action, Fit),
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
        proof: &mut Proof,
        may_act: &(dyn Fn() -> bool + Sync),
    ) -> Result<Run, PhoneError> {
        let mut run = Run {
            outcome: ReplayOutcome::RanToEnd,
            seen: Vec::new(),
            skipped: Vec::new(),
            crashes: Vec::new(),
            cost: 0,
            limit: None,
            breaches: Vec::new(),
        };
        let (mut looks, mut detours, mut has_gone_back) = (0, 0, false);
        if self.clears_data {
            app.reset().await?;
        }
        proof.start_run();
        let mut action = Some(Action::Launch);
        // Steps that were found by exploring go on after a crash, with a launch.
        let mut crashes_before_launch = 0;
        let has_ended = loop {
            if let Some(action) = action.take() {
                if !may_act() {
                    run.seen.pop();
                    break false;
                }
                run.cost += action.cost();
                if action == Action::Launch {
                    crashes_before_launch = run.crashes.len();
                }
                match app.perform(&action).await {
                    // It may have opened nothing when the crash was found, either.
                    Err(PhoneError::Failed(_)) if action.kind() == ActionKind::Open => {
                        proof.doubt_last()
                    }
                    performed => performed?,
                }
                app.settle_after(&action).await;
                run.breaches.clear();
                looks = 0;
            }
            if self.kind.is_on_screen() {
                // Only a look tells of a breach. Any failure comes again at the next call.
                if let Err(refusal @ PhoneError::Refused(_)) = app.look(true).await {
                    return Err(refusal);
                }
            }
            self.hear(app, false, &mut run).await;
            let taken = run.seen.len() + run.skipped.len();
            let has_crashed = run.crashes.len() > crashes_before_launch;
            if self.expected(&run).is_some() {
                break true;
            }
            if taken == steps.len() {
                // The crash may come of what the last step loads, or of what its dialog returns.
                let is_pending =
                    !has_crashed && self.kind != CrashKind::Anr && detours < DETOURS_PER_STEP;
                action = if is_pending { dialog_answer(app).await? } else { None };
                if action.is_none() {
                    break true;
                }
                detours += 1;
                continue;
            }
            if looks == 0 && taken > 0 && !has_crashed && steps[taken].kind == ActionKind::Launch {
                app.phone().settle(BEFORE_RESTART).await;
            }
            looks += 1;
            let seen = match app.look(steps[taken].may_close_keyboard()).await {
                Ok(seen) => seen,
                Err(PhoneError::Failed(_)) if looks < LOOKS_PER_STEP => continue,
                Err(error) => return Err(error),
            };
            let is_in_other_app = matches!(app.situation(&seen), Situation::Foreign(_));
            // Where steps may be left out, the next one may well be on this screen of the app.
            let may_go_back = if self.may_skip { is_in_other_app } else { !has_gone_back };
            let mut is_missing = false;
            let before = taken.checked_sub(1).map(|index| steps[index].as_ref());
            match next(app, &seen, &steps[taken], before) {
                Next::Step(step, fit) => {
                    seen.screen().into_iter().for_each(|screen| proof.take(steps, fit, screen));
                    let picture =
                        if self.takes_pictures { app.screenshot(&seen).await? } else { None };
                    run.seen.push((seen, picture));
                    (action, detours, has_gone_back) = (Some(step), 0, false);
                }
                _ if detours == DETOURS_PER_STEP => is_missing = true,
                Next::Dialog(answer) => (action, detours) = (Some(answer), detours + 1),
                Next::Unlock if looks < LOOKS_PER_STEP => app.phone().unlock().await?,
                _ if has_crashed => is_missing = true,
                // Only after Back, or a step that merely had no effect would be taken twice.
                Next::Repeat(again) if has_gone_back && !self.may_skip => {
                    (action, has_gone_back) = (Some(again), false)
                }
                // The screen may still be loading.
                _ if looks < LOOKS_PER_STEP => app.phone().settle(LOOK_AGAIN_AFTER).await,
                Next::Astray if may_go_back => {
                    (action, detours, has_gone_back) = (Some(Action::Back), detours + 1, true);
                }
                _ => is_missing = true,
            }
            if is_missing {
                if !self.may_skip {
                    break false;
                }
                run.skipped.push(taken);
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
            (None, None) if has_ended => proof
                .doubt()
                .map_or(ReplayOutcome::RanToEnd, |step| ReplayOutcome::Unproven { step }),
            (None, None) => ReplayOutcome::NotFound { step: run.seen.len() },
        };
        Ok(run)
    }

    /// Other findings that leave the app running stand in no replay's way.
    async fn hear(&self, app: &mut AppUnderTest<'_>, thorough: bool, run: &mut Run) {
        let News { mut crashes, unsupported, .. } = app.news(thorough).await;
        let breaches = crashes
            .iter()
            .map(|logged| &logged.crash)
            .filter(|crash| crash.kind == CrashKind::Invariant);
        run.breaches.extend(breaches.cloned());
        crashes
            .retain(|LoggedCrash { crash, .. }| crash.kind.ends_app() || crash.has(self.signature));
        run.crashes.append(&mut crashes);
        run.limit = unsupported.into_iter().last().or(run.limit.take());
    }

    fn expected<'r>(&self, run: &'r Run) -> Option<&'r Crash> {
        let mut crashes = run.crashes.iter().map(|logged| &logged.crash);
        crashes.find(|crash| crash.has(self.signature))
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
    if step.kind == ActionKind::Launch && !matches!(app.situation(seen), Situation::Dialog { .. }) {
        return Next::Step(Action::Launch, Fit::Own);
    }
    let resumed =
        seen.activity().filter(|resumed| resumed.package == app.campaign.package.as_str());
    let locate = |step: &ReplayStep| {
        let is_elsewhere =
            resumed.is_some_and(|now| !step.activity.is_empty() && now.class != step.activity);
        step.locate(screen).filter(|(action, _)| !is_elsewhere && permits(screen, action))
    };
    match app.situation(seen) {
        Situation::App => {
            // Back would cancel what the next step waits for.
            let is_loading = matches!(screen.loading(), Some(Loading::Spinner(_)));
            let repeat = || {
                before
                    .filter(|last| !matches!(last.kind, ActionKind::Back | ActionKind::Launch))
                    .and_then(locate)
            };
            (locate(step)
                .map(|(action, fit)| Next::Step(action, fit))
                .or_else(|| repeat().map(|(action, _)| Next::Repeat(action))))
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
