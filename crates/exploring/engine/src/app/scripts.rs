//! The scripts stage: runs a campaign's scripts, such as a login, when they are due.

use std::time::Duration;

use humantime::format_duration;
use tapswarm_core::trace::{Record, RoutineRecord};
use tapswarm_core::{Action, Cause};
use tapswarm_phone::PhoneError;
use tapswarm_steering::{Rule, RuleScreen, Script, Steering, Step, StepAction};

use super::device::Device;
use super::readiness::close_keyboard;
use super::steering_log::SteeringLog;
use super::system_dialogs::is_credential_sheet;
use super::{CampaignRules, Situation, Snapshot};
use crate::recovery::LOOK_AGAIN_AFTER;

/// A step that is meant for Credential Manager's sheet has this long to find its widget there.
const SHEET_PATIENCE: Duration = Duration::from_secs(2);
/// So many runs in a row may be cut short by the app's death before the script has failed.
const DEATHS_FORGIVEN: u32 = 2;

pub(super) struct ScriptRunner<'a> {
    campaign: &'a CampaignRules,
    scripts: Vec<ScriptState<'a>>,
    /// Runs in a row that the app has not lived through.
    deaths: u32,
    awaits_launch: bool,
}

/// How one script stands on one phone.
struct ScriptState<'a> {
    script: &'a Script,
    /// Since the last launch.
    runs: u32,
    /// A script of the set-up has run on this data; any other has run, and its screen still shows.
    is_spent: bool,
    /// Whether a failure, and a success, are on record.
    recorded: [bool; 2],
}

impl<'a> ScriptRunner<'a> {
    pub(super) fn new(campaign: &'a CampaignRules) -> Self {
        let unrun = |script| ScriptState { script, runs: 0, is_spent: false, recorded: [false; 2] };
        let scripts = campaign.file.steering.script.iter().map(unrun).collect();
        Self { campaign, scripts, deaths: 0, awaits_launch: false }
    }

    pub(super) fn notice_launch(&mut self) {
        self.awaits_launch = false;
        for state in &mut self.scripts {
            (state.runs, state.is_spent) = (0, state.is_spent && state.script.when.is_none());
        }
    }

    pub(super) fn notice_cleared_data(&mut self) {
        self.scripts.iter_mut().for_each(|state| state.is_spent = false);
    }

    /// Leaves the screen after the scripts in `seen`, and returns whether any ran.
    pub(super) async fn run_due(
        &mut self,
        device: &mut Device<'_>,
        log: &mut SteeringLog<'_>,
        seen: &mut Snapshot,
        home_package: Option<&str>,
    ) -> Result<bool, PhoneError> {
        if self.awaits_launch {
            return Ok(false);
        }
        let mut waiting: Vec<_> = (0..self.scripts.len()).collect();
        while let Some(place) = waiting
            .iter()
            .position(|&index| self.scripts[index].is_due(seen, &self.campaign.file.steering))
        {
            let index = waiting.remove(place);
            log.matched([Rule::Script(index)]);
            let mut run = ScriptRun { device, campaign: self.campaign, seen, taken: Vec::new() };
            let failure = match run.take_steps(self.scripts[index].script).await {
                Ok(()) => None,
                Err(PhoneError::Failed(why)) => Some(why),
                Err(trouble) => return Err(trouble),
            };
            let has_died = failure.is_some()
                && Situation::of(run.seen, &self.campaign.package, home_package) == Situation::Home;
            self.deaths = if has_died { self.deaths + 1 } else { 0 };
            if (1..=DEATHS_FORGIVEN).contains(&self.deaths) {
                // Its crash is reported as any other is, and the next launch runs the script again.
                self.awaits_launch = true;
                return Ok(true);
            }
            self.scripts[index].finish(run, failure, log).await?;
            *seen = device.snapshot().await?;
        }
        Ok(waiting.len() < self.scripts.len())
    }
}

impl ScriptState<'_> {
    fn is_due(&mut self, seen: &Snapshot, steering: &Steering) -> bool {
        let Script { when, times, .. } = self.script;
        let shows =
            when.as_ref().map_or(Some(true), |when| Some(when.holds(&seen.for_rules(steering)?)));
        self.is_spent &= shows != Some(false);
        shows == Some(true) && !self.is_spent && times.is_none_or(|most| self.runs < most)
    }

    async fn finish(
        &mut self,
        run: ScriptRun<'_, '_>,
        failure: Option<Cause>,
        log: &mut SteeringLog<'_>,
    ) -> Result<(), PhoneError> {
        let Script { ref name, ref when, optional: is_optional, .. } = *self.script;
        // One that has seen its screen go is wanted again as soon as that is back.
        (self.runs, self.is_spent) = (self.runs + 1, is_optional || when.is_none());
        if !std::mem::replace(&mut self.recorded[usize::from(failure.is_none())], true) {
            let (name, steps, failure) =
                (name.clone(), run.taken, failure.as_ref().map(Cause::to_string));
            let screenshot =
                if failure.is_some() { run.device.screenshot(run.seen).await } else { Ok(None) };
            let record = RoutineRecord { name, steps, failure, is_optional, picture: None };
            log.records.push((Record::Routine(record), screenshot.ok().flatten()));
        }
        let refusal = |why| {
            Cause::from(run.device.redactor.hide(&format!("the script {name:?} failed: {why}")))
        };
        failure
            .filter(|_| !is_optional)
            .map_or(Ok(()), |why| Err(PhoneError::Refused(refusal(why))))
    }
}

struct ScriptRun<'r, 'a> {
    device: &'r mut Device<'a>,
    campaign: &'r CampaignRules,
    /// The latest look.
    seen: &'r mut Snapshot,
    /// In words.
    taken: Vec<String>,
}

impl ScriptRun<'_, '_> {
    async fn take_steps(&mut self, script: &Script) -> Result<(), PhoneError> {
        for (number, step) in (1..).zip(&script.steps) {
            let failed = |why: &str| PhoneError::failed(format!("step {number}, {step}: {why}"));
            let Some(action) = self.wait_for(step, &|scene| step.action(scene)).await? else {
                return Err(match step.patience() {
                    patience if patience.is_zero() => failed("the screen does not match this step"),
                    patience => failed(&format!(
                        "the screen still does not match this step after {}",
                        format_duration(patience)
                    )),
                });
            };
            if let StepAction::Act(action) = &action {
                match self.device.perform(action).await {
                    Err(PhoneError::Failed(why)) => return Err(failed(&why)),
                    performed => performed?,
                }
            }
            self.taken.push(step.to_string());
            let pause =
                step.pause.or((action != StepAction::Pass).then_some(self.campaign.throttle));
            self.device.phone.settle(pause.unwrap_or_default()).await;
        }
        // A wrong password takes every step, and leaves the form where it was.
        let Some(when) = script.when.as_ref().filter(|_| !script.optional) else { return Ok(()) };
        let has_gone = |scene: &RuleScreen<'_>| {
            if when.holds(scene) { StepAction::Unmet } else { StepAction::Pass }
        };
        let stays = || {
            PhoneError::failed(format!(
                "every step ran, but the screen still matches the script's `when` ({when})"
            ))
        };
        self.wait_for(&Step::default(), &has_gone).await?.map(drop).ok_or_else(stays)
    }

    /// Nothing once the step's patience is over. Whatever is in its way is closed meanwhile.
    async fn wait_for(
        &mut self,
        step: &Step,
        judge: &(dyn Fn(&RuleScreen<'_>) -> StepAction + Sync),
    ) -> Result<Option<StepAction>, PhoneError> {
        let began = self.device.phone.clock();
        let deadline = began + step.patience();
        loop {
            match self.device.snapshot().await {
                Ok(seen) => {
                    *self.seen = seen;
                    let waited = self.device.phone.clock() - began;
                    if let Some(action) = self.try_step(step, judge, waited).await? {
                        return Ok(Some(action));
                    }
                }
                Err(PhoneError::Failed(_)) => {}
                Err(trouble) => return Err(trouble),
            }
            if self.device.phone.clock() >= deadline {
                return Ok(None);
            }
            self.device.phone.settle(LOOK_AGAIN_AFTER).await;
        }
    }

    async fn try_step(
        &mut self,
        step: &Step,
        judge: &(dyn Fn(&RuleScreen<'_>) -> StepAction + Sync),
        waited: Duration,
    ) -> Result<Option<StepAction>, PhoneError> {
        let steering = &self.campaign.file.steering;
        let on = |seen: &Snapshot| {
            seen.for_rules(steering)
                .map(|screen| judge(&screen))
                .filter(|action| *action != StepAction::Unmet)
        };
        let action = on(self.seen);
        match Situation::of(self.seen, &self.campaign.package, None) {
            // The app's widgets can show behind a dialog, which would take a tap that is meant for them.
            Situation::Dialog { package, at, purpose, .. } => {
                let is_meant = self
                    .seen
                    .for_rules(steering)
                    .is_some_and(|screen| step.names_widget_of(package, &screen));
                let is_blind = step.tap_at.is_some() || step.press.is_some();
                // A script that opens a picker may have steps of its own for it.
                let may_load = purpose.starts_with("pick") && waited < SHEET_PATIENCE;
                let is_covered = matches!(&action, Some(StepAction::Act(act)) if act.landing().is_some() && !is_meant && !is_blind);
                if action.is_some() && !is_covered {
                    return Ok(action);
                }
                if !may_load {
                    self.device.perform(&Action::Tap { at }).await?;
                }
                Ok(None)
            }
            Situation::Foreign(package) if action.is_none() => {
                let activity = self.seen.activity().map_or("", |resumed| &resumed.class);
                if is_credential_sheet(package, activity) && waited >= SHEET_PATIENCE {
                    self.device.perform(&Action::Back).await?;
                }
                Ok(None)
            }
            Situation::Locked if action.is_none() => {
                self.device.phone.unlock().await.map(|()| None)
            }
            // A script may press Back to close the keyboard, so that stays unless it is in the way.
            _ if self.may_be_under_keyboard(step, action.as_ref()) => {
                let Some(without) = close_keyboard(self.device, self.seen).await? else {
                    return Ok(action);
                };
                *self.seen = without;
                Ok(on(self.seen))
            }
            _ => Ok(action),
        }
    }

    /// Where a dump shows no keyboard, any of the screen but its top third can be under one.
    fn may_be_under_keyboard(&self, step: &Step, action: Option<&StepAction>) -> bool {
        let Ok(screen) = self.seen.screen() else { return false };
        match action {
            None => true,
            Some(StepAction::Act(action)) if step.tap_at.is_none() && !screen.shows_keyboard() => {
                action.landing().is_some_and(|at| at.y > screen.size().height / 3)
            }
            Some(_) => false,
        }
    }
}
