//! The scripts stage: runs a campaign's scripts, such as a login, when they are due.

use humantime::format_duration;
use tapswarm_core::trace::{Record, RoutineRecord};
use tapswarm_core::{Action, Cause};
use tapswarm_phone::PhoneError;
use tapswarm_steering::{Rule, RuleScreen, Script, Step, StepAction};

use super::device::Device;
use super::steering_log::SteeringLog;
use super::{CampaignRules, Situation, Snapshot};
use crate::recovery::LOOK_AGAIN_AFTER;

pub(super) struct ScriptRunner<'a> {
    campaign: &'a CampaignRules,
    scripts: Vec<ScriptState<'a>>,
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
        Self { campaign, scripts: campaign.file.steering.script.iter().map(unrun).collect() }
    }

    pub(super) fn notice_launch(&mut self) {
        for state in &mut self.scripts {
            (state.runs, state.is_spent) = (0, state.is_spent && state.script.when.is_none());
        }
    }

    pub(super) fn notice_cleared_data(&mut self) {
        self.scripts.iter_mut().for_each(|state| state.is_spent = false);
    }

    /// Leaves the screen after the scripts in `seen`.
    pub(super) async fn run_due(
        &mut self,
        device: &mut Device<'_>,
        log: &mut SteeringLog<'_>,
        seen: &mut Snapshot,
    ) -> Result<(), PhoneError> {
        let mut waiting: Vec<_> = (0..self.scripts.len()).collect();
        while let Some(place) = waiting.iter().position(|&index| self.scripts[index].is_due(seen)) {
            let index = waiting.remove(place);
            log.matched([Rule::Script(index)]);
            let mut run = ScriptRun { device, campaign: self.campaign, seen, taken: Vec::new() };
            let failure = match run.take_steps(self.scripts[index].script).await {
                Ok(()) => None,
                Err(PhoneError::Failed(why)) => Some(why),
                Err(trouble) => return Err(trouble),
            };
            self.scripts[index].finish(run, failure, log).await?;
            *seen = device.snapshot().await?;
        }
        Ok(())
    }
}

impl ScriptState<'_> {
    fn is_due(&mut self, seen: &Snapshot) -> bool {
        let Script { when, times, .. } = self.script;
        let shows = when.as_ref().map_or(Some(true), |when| Some(when.holds(&seen.scene()?)));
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
        let refusal = |why| Cause::new(format!("the script {name:?} failed: {why}"), why);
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
                    patience if patience.is_zero() => failed("it does not hold"),
                    patience => {
                        failed(&format!("nothing fits after {}", format_duration(patience)))
                    }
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
        let stays = || PhoneError::failed(format!("every step was taken, and {when} still shows"));
        self.wait_for(&Step::default(), &has_gone).await?.map(drop).ok_or_else(stays)
    }

    /// Nothing once the step's patience is over. Permission dialogs are answered meanwhile.
    async fn wait_for(
        &mut self,
        step: &Step,
        judge: &(dyn Fn(&RuleScreen<'_>) -> StepAction + Sync),
    ) -> Result<Option<StepAction>, PhoneError> {
        let deadline = self.device.phone.clock() + step.patience();
        loop {
            match self.device.snapshot().await {
                Ok(seen) => {
                    *self.seen = seen;
                    let action = self.seen.scene().map(|scene| judge(&scene));
                    if action.as_ref().is_some_and(|action| *action != StepAction::Unmet) {
                        return Ok(action);
                    }
                    self.clear_the_way().await?;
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

    async fn clear_the_way(&mut self) -> Result<(), PhoneError> {
        match Situation::of(self.seen, &self.campaign.package, None) {
            Situation::Dialog { at, .. } => self.device.perform(&Action::Tap { at }).await,
            Situation::Locked => self.device.phone.unlock().await,
            _ => Ok(()),
        }
    }
}
