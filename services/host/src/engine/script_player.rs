//! Plays a session or a suite, at its own pace.

use std::time::Duration;

use tapswarm_core::{Action, ActionKind, Crash, Package, ReplayStep, Script};
use tapswarm_phone::{Phone, PhoneError};
use tokio::time::Instant;

use super::player::{DETOURS_PER_STEP, Next, next};
use super::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};

#[derive(Debug, Default)]
pub struct ScriptOutcome {
    /// Each distinct one once.
    pub crashes: Vec<Crash>,
    /// The indices of the steps whose widget was not found.
    pub skipped: Vec<usize>,
}

/// A step comes as long after the one before as it did when it was recorded, unless its widget
/// takes longer to show. With `clears_data`, each launch starts from cleared data.
pub async fn replay_script(
    phone: &mut dyn Phone,
    script: &Script,
    throttle: Duration,
    clears_data: bool,
) -> Result<ScriptOutcome, PhoneError> {
    let mut outcome = ScriptOutcome::default();
    let (mut last, mut pause, mut look_time) = (phone.clock(), Duration::ZERO, Duration::ZERO);
    for (index, timed) in script.script.iter().enumerate() {
        let gap = timed.after_ms.map_or(pause, |ms| Duration::from_millis(ms.min(u32::MAX.into())));
        // The screen is read just in time, so that reading it does not delay the step.
        settle_until(phone, last + gap.saturating_sub(look_time)).await;
        let began = phone.clock();
        let action = match timed.step.kind {
            ActionKind::Launch => Some(Action::Launch),
            _ => locate(phone, &script.package, &timed.step, throttle).await?,
        };
        look_time = (phone.clock() - began).min(LOOK_AGAIN_AFTER);
        let Some(action) = action else {
            outcome.skipped.push(index);
            continue;
        };
        settle_until(phone, last + gap).await;
        outcome.hear(phone, action == Action::Launch).await;
        if clears_data && action == Action::Launch {
            phone.reset().await?;
        }
        (last, pause) = (phone.clock(), throttle * action.cost() as u32);
        phone.perform(&action).await?;
    }
    phone.settle(throttle).await;
    outcome.hear(phone, true).await;
    Ok(outcome)
}

async fn settle_until(phone: &mut dyn Phone, moment: Instant) {
    let pause = moment.saturating_duration_since(phone.clock());
    if !pause.is_zero() {
        phone.settle(pause).await;
    }
}

impl ScriptOutcome {
    async fn hear(&mut self, phone: &mut dyn Phone, thorough: bool) {
        for logged in phone.news(thorough).await.crashes {
            if self.crashes.iter().all(|known| known.signature != logged.crash.signature) {
                self.crashes.push(logged.crash);
            }
        }
    }
}

async fn locate(
    phone: &mut dyn Phone,
    package: &Package,
    step: &ReplayStep,
    throttle: Duration,
) -> Result<Option<Action>, PhoneError> {
    let (mut looks, mut detours) = (0, 0);
    while looks < LOOKS_PER_STEP && detours < DETOURS_PER_STEP {
        looks += 1;
        let observation = match phone.observe().await {
            Err(PhoneError::Failed(_)) => continue,
            observation => observation?,
        };
        let detour = match next(package, &observation, step, None) {
            Next::Step(action) => return Ok(Some(action)),
            Next::Dialog(answer) => answer,
            Next::Astray
                if observation.activity.is_some_and(|it| it.package != package.as_str()) =>
            {
                Action::Back
            }
            Next::Unlock => {
                phone.unlock().await?;
                continue;
            }
            _ => {
                phone.settle(LOOK_AGAIN_AFTER).await;
                continue;
            }
        };
        phone.perform(&detour).await?;
        (looks, detours) = (looks - 1, detours + 1);
        phone.settle(throttle).await;
    }
    Ok(None)
}
