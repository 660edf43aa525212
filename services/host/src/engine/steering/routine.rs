//! Runs steering's scripts.

use humantime::format_duration;
use tapswarm_core::Action;
use tapswarm_core::trace::{Record, RoutineRecord};
use tapswarm_phone::{Observation, Phone, PhoneError};
use tapswarm_steering::{Deed, Rule, Scene, Script, Step};

use super::Steered;
use crate::engine::recovery::LOOK_AGAIN_AFTER;
use crate::engine::situation::Situation;

/// How one script stands on one phone.
#[derive(Clone, Default)]
pub(super) struct Standing {
    /// Since the last launch.
    pub(super) runs: u32,
    /// A script of the set-up has run on this data; any other has run, and its screen still shows.
    pub(super) is_spent: bool,
    /// Whether a failure, and a success, are on record.
    recorded: [bool; 2],
}

impl Steered<'_> {
    /// Returns the screen after them.
    pub(super) async fn run_due_scripts(
        &mut self,
        mut seen: Observation,
    ) -> Result<Observation, PhoneError> {
        let scripts = &self.pilot.kit.steering.script;
        let mut waiting: Vec<_> = (0..scripts.len()).collect();
        while let Some(place) = waiting.iter().position(|&at| self.is_due(at, &seen)) {
            self.run_script(waiting.remove(place)).await?;
            seen = self.phone.observe().await?;
        }
        Ok(seen)
    }

    fn is_due(&mut self, at: usize, seen: &Observation) -> bool {
        let Script { when, times, .. } = &self.pilot.kit.steering.script[at];
        let shows =
            when.as_ref().map_or(Some(true), |when| self.in_scene(seen, |scene| when.holds(scene)));
        let standing = &mut self.standings[at];
        standing.is_spent &= shows != Some(false);
        shows == Some(true) && !standing.is_spent && times.is_none_or(|most| standing.runs < most)
    }

    async fn run_script(&mut self, at: usize) -> Result<(), PhoneError> {
        let (script, mut steps) = (&self.pilot.kit.steering.script[at], Vec::new());
        self.note_matches([Rule::Script(at)]);
        let failure = match self.take_steps(script, &mut steps).await {
            Ok(()) => None,
            Err(PhoneError::Failed(why)) => Some(why),
            Err(trouble) => return Err(trouble),
        };
        let standing = &mut self.standings[at];
        // One that has seen its screen go is wanted again as soon as that is back.
        (standing.runs, standing.is_spent) =
            (standing.runs + 1, script.optional || script.when.is_none());
        if !std::mem::replace(&mut standing.recorded[usize::from(failure.is_none())], true) {
            let picture =
                if failure.is_some() { self.phone.screenshot().await.ok().flatten() } else { None };
            let (name, failure, is_optional) =
                (script.name.clone(), failure.clone(), script.optional);
            self.helm.note(
                Record::Routine(RoutineRecord { name, steps, failure, is_optional, picture: None }),
                picture,
            );
        }
        match failure.filter(|_| !script.optional) {
            Some(why) => {
                Err(PhoneError::Refused(format!("the script {:?} failed: {why}", script.name)))
            }
            None => Ok(()),
        }
    }

    async fn take_steps(
        &mut self,
        script: &Script,
        taken: &mut Vec<String>,
    ) -> Result<(), PhoneError> {
        for (number, step) in (1..).zip(&script.steps) {
            let failed = |why| PhoneError::Failed(format!("step {number}, {step}: {why}"));
            let Some(deed) = self.await_deed(step, &|scene| step.deed(scene)).await? else {
                return Err(failed(match step.patience() {
                    patience if patience.is_zero() => "it does not hold".to_owned(),
                    patience => format!("nothing fits after {}", format_duration(patience)),
                }));
            };
            if let Deed::Act(action) = &deed {
                match self.phone.perform(action).await {
                    Err(PhoneError::Failed(why)) => return Err(failed(why)),
                    performed => performed?,
                }
            }
            taken.push(step.to_string());
            let pause = step.pause.or((deed != Deed::Pass).then_some(self.pilot.throttle));
            self.settle(pause.unwrap_or_default()).await;
        }
        // A wrong password takes every step, and leaves the form where it was.
        let Some(when) = script.when.as_ref().filter(|_| !script.optional) else { return Ok(()) };
        let has_gone = |scene: &Scene<'_>| if when.holds(scene) { Deed::Unmet } else { Deed::Pass };
        let stays = || PhoneError::Failed(format!("every step was taken, and {when} still shows"));
        self.await_deed(&Step::default(), &has_gone).await?.map(drop).ok_or_else(stays)
    }

    /// Nothing once the step's patience is over. Permission dialogs are answered meanwhile.
    async fn await_deed(
        &mut self,
        step: &Step,
        judge: &(dyn Fn(&Scene<'_>) -> Deed + Sync),
    ) -> Result<Option<Deed>, PhoneError> {
        let deadline = self.clock() + step.patience();
        loop {
            match self.phone.observe().await {
                Ok(seen) => match self.in_scene(&seen, judge) {
                    Some(Deed::Unmet) | None => self.clear_the_way(&seen).await?,
                    deed => return Ok(deed),
                },
                Err(PhoneError::Failed(_)) => {}
                Err(trouble) => return Err(trouble),
            }
            if self.clock() >= deadline {
                return Ok(None);
            }
            self.settle(LOOK_AGAIN_AFTER).await;
        }
    }

    async fn clear_the_way(&mut self, seen: &Observation) -> Result<(), PhoneError> {
        let Ok(mut screen) = seen.screen() else { return Ok(()) };
        match Situation::of(&mut screen, seen.activity.as_ref(), &self.pilot.package, None) {
            Situation::Dialog { button, .. } => {
                self.phone
                    .perform(&Action::Tap { at: screen.nodes()[button].bounds.center() })
                    .await
            }
            Situation::Locked => self.phone.unlock().await,
            _ => Ok(()),
        }
    }
}
