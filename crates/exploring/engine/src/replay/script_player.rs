//! Plays a session or a suite, at its own pace.

use std::time::Duration;

use tapswarm_core::{
    Abstraction, Action, ActionKind, Crash, Fit, RecordedScript, ReplayStep, StateId, untitled_name,
};
use tapswarm_phone::PhoneError;
use tokio::time::Instant;

use super::Touch;
use super::player::{DETOURS_PER_STEP, Next, next};
use crate::app::{AppUnderTest, Situation};
use crate::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};

#[derive(Debug, Default)]
pub struct ScriptOutcome {
    /// Each distinct one once.
    pub crashes: Vec<Crash>,
    /// The indices of the steps whose widget was not found.
    pub skipped: Vec<usize>,
    /// The first step that found a widget with another name in its place.
    pub misplaced: Option<usize>,
    pub touches: Vec<Touch>,
    /// Absent unless the app was in front after the last step.
    pub last_screen: Option<LastScreen>,
}

#[derive(Debug)]
pub struct LastScreen {
    pub activity: String,
    /// As the report names it.
    pub name: String,
    pub state: StateId,
}

/// A step comes as long after the one before as it did when it was recorded, unless its widget
/// takes longer to show. With `clears_data`, each launch starts from cleared data.
pub async fn replay_script(
    app: &mut AppUnderTest<'_>,
    script: &RecordedScript,
    clears_data: bool,
) -> Result<ScriptOutcome, PhoneError> {
    let (mut outcome, throttle) = (ScriptOutcome::default(), app.campaign.throttle);
    let (mut last, mut pause, mut look_time) =
        (app.phone().clock(), Duration::ZERO, Duration::ZERO);
    for (index, timed) in script.script.iter().enumerate() {
        let gap = timed.after_ms.map_or(pause, |ms| Duration::from_millis(ms.min(u32::MAX.into())));
        // The screen is read just in time, so that reading it does not delay the step.
        settle_until(app, last + gap.saturating_sub(look_time)).await;
        let began = app.phone().clock();
        let action = if timed.step.kind == ActionKind::Launch {
            Some((
                Action::Launch,
                Fit::Own,
                Touch { step: index, activity: None, widget: None, at: None },
            ))
        } else {
            locate(app, index, &timed.step).await?
        };
        look_time = (app.phone().clock() - began).min(LOOK_AGAIN_AFTER);
        let Some((action, fit, touch)) = action else {
            outcome.skipped.push(index);
            continue;
        };
        outcome.touches.push(touch);
        outcome.misplaced = outcome.misplaced.or((fit == Fit::Position).then_some(index));
        settle_until(app, last + gap).await;
        outcome.hear(app, action == Action::Launch).await;
        if clears_data && action == Action::Launch {
            app.reset().await?;
        }
        (last, pause) = (app.phone().clock(), throttle * action.cost() as u32);
        app.perform(&action).await?;
    }
    app.phone().settle(throttle).await;
    outcome.last_screen = last_screen(app).await;
    outcome.hear(app, true).await;
    Ok(outcome)
}

async fn last_screen(app: &mut AppUnderTest<'_>) -> Option<LastScreen> {
    let seen = app.look(false).await.ok().filter(|seen| app.situation(seen) == Situation::App)?;
    let (screen, activity) = (seen.screen().ok()?, seen.activity().map_or("", |it| &it.class));
    Some(LastScreen {
        name: screen.name().unwrap_or_else(|| untitled_name(activity).to_owned()),
        state: Abstraction::of(screen, activity).state,
        activity: activity.to_owned(),
    })
}

async fn settle_until(app: &mut AppUnderTest<'_>, moment: Instant) {
    let pause = moment.saturating_duration_since(app.phone().clock());
    if !pause.is_zero() {
        app.phone().settle(pause).await;
    }
}

impl ScriptOutcome {
    async fn hear(&mut self, app: &mut AppUnderTest<'_>, thorough: bool) {
        for logged in app.news(thorough).await.crashes {
            if logged.crash.kind.is_crash()
                && self.crashes.iter().all(|known| known.signature != logged.crash.signature)
            {
                self.crashes.push(logged.crash);
            }
        }
    }
}

async fn locate(
    app: &mut AppUnderTest<'_>,
    index: usize,
    step: &ReplayStep,
) -> Result<Option<(Action, Fit, Touch)>, PhoneError> {
    let (package, mut looks, mut detours) = (app.campaign.package.as_str(), 0, 0);
    while looks < LOOKS_PER_STEP && detours < DETOURS_PER_STEP {
        looks += 1;
        let seen = match app.look(step.may_close_keyboard()).await {
            Err(PhoneError::Failed(_)) => continue,
            seen => seen?,
        };
        let detour = match next(app, &seen, step, None) {
            Next::Step(action, fit) => {
                return Ok(Some((action, fit, Touch::of(index, step, &seen))));
            }
            Next::Dialog(answer) => answer,
            Next::Astray if seen.activity().is_some_and(|front| front.package != package) => {
                Action::Back
            }
            Next::Unlock => {
                app.phone().unlock().await?;
                continue;
            }
            _ => {
                app.phone().settle(LOOK_AGAIN_AFTER).await;
                continue;
            }
        };
        app.perform(&detour).await?;
        (looks, detours) = (looks - 1, detours + 1);
        app.settle_after(&detour).await;
    }
    Ok(None)
}
