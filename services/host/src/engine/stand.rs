//! Runs one case's trials on a phone, and writes what they show into its trace.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_core::trace::{Record, TriageRecord};
use tapswarm_core::{LAUNCH_COST, ReplayStep, Screen};
use tapswarm_graph::{Change, GraphError, GraphSession, OpenCase, Progress};
use tapswarm_phone::{Phone, PhoneError};
use tapswarm_triage::{Finding, Stand, Steps, Trial};

use super::Shard;
use super::chronicle::title;
use super::halt::Halt;
use super::player::{Player, ReplayOutcome, Run};
use super::recorder::Recorder;
use super::recovery::RECONNECT_PATIENCE;

pub(super) struct Means<'a> {
    pub(super) shard: &'a Shard,
    pub(super) phone: &'a mut dyn Phone,
    pub(super) recorder: &'a mut Recorder,
    pub(super) graph: &'a mut dyn GraphSession,
    /// What a step has taken on this phone so far.
    pub(super) step_time: Duration,
}

pub(super) struct PhoneStand<'a, 'm> {
    means: &'a mut Means<'m>,
    open: &'a OpenCase,
    share: u64,
    pub(super) spent: u64,
    /// The run whose screens go into the report.
    kept: Option<(Steps, Run)>,
    pub(super) halt: Option<Halt>,
}

#[async_trait]
impl Stand for PhoneStand<'_, '_> {
    fn allowance(&self) -> u64 {
        self.share.saturating_sub(self.spent)
    }

    async fn run(&mut self, steps: &Steps, for_the_record: bool) -> Option<Trial> {
        self.play(steps, for_the_record).await.map_err(|halt| self.halt = Some(halt)).ok()
    }
}

impl<'a, 'm> PhoneStand<'a, 'm> {
    pub(super) fn new(means: &'a mut Means<'m>, open: &'a OpenCase, share: u64) -> Self {
        Self { means, open, share, spent: 0, kept: None, halt: None }
    }

    async fn play(&mut self, steps: &Steps, for_the_record: bool) -> Result<Trial, Halt> {
        self.halt.take().map_or(Ok(()), Err)?;
        let (shard, case) = (self.means.shard, &self.open.case);
        self.report(Progress::Working(shard.campaign.elapsed_ms()));
        if let Err(fenced @ GraphError::Fenced) = self.means.graph.exchange(&[]).await {
            return Err(Halt::Released(fenced.to_string()));
        }
        let spec = &shard.campaign.spec;
        let is_on_record = self
            .kept
            .as_ref()
            .is_some_and(|(kept, run)| kept == steps && run.seen.len() == steps.len());
        let is_wanted = for_the_record && !is_on_record;
        let player = Player {
            package: &spec.package,
            throttle: spec.exploration.throttle,
            signature: case.signature,
            kind: case.kind,
            clears_data: spec.exploration.clear_data,
            takes_pictures: is_wanted && spec.exploration.screenshots > 0,
        };
        let mut run = loop {
            shard.permit.check()?;
            match player.play(self.means.phone, steps, &|| shard.permit.check().is_ok()).await {
                Ok(run) => break run,
                Err(refusal @ PhoneError::Refused(_)) => return Err(refusal.into()),
                // The phone is to blame and not the steps, so the run does not count.
                Err(error) if self.allowance() > 0 => {
                    self.spent += LAUNCH_COST + steps.len() as u64;
                    if let PhoneError::Gone(_) = error {
                        self.means.phone.reconnect(RECONNECT_PATIENCE).await?;
                    }
                }
                Err(error) => return Err(error.into()),
            }
        };
        self.spent += run.cost;
        self.record_new_crashes(&mut run, steps)?;
        let trial = match run.outcome {
            ReplayOutcome::SameCrash(_) => Trial::Crashed(run.seen.len()),
            _ if run.seen.len() == steps.len() => Trial::Survived,
            _ => shard.permit.check().map(|()| Trial::Lost(run.seen.len()))?,
        };
        if is_wanted {
            self.kept = Some((steps.clone(), run));
        }
        Ok(trial)
    }

    pub(super) fn report(&mut self, progress: Progress) {
        let OpenCase { case, round, .. } = self.open;
        self.means.graph.record(Change::Progressed(case.signature, *round, progress));
    }

    /// A replay can run into a crash that exploring has not. Known ones are not counted again.
    fn record_new_crashes(&mut self, run: &mut Run, steps: &Steps) -> Result<(), Halt> {
        let Means { shard, recorder, graph, .. } = self.means;
        for logged in run.crashes.drain(..) {
            let signature = logged.crash.signature;
            if graph.replica().read().occurrences(signature) == 0 {
                graph.record(Change::Crashed(signature));
                let (at_ms, taken) = (shard.campaign.elapsed_ms(), &steps[..run.seen.len()]);
                let title = title(&logged.crash);
                recorder.crash(logged, at_ms, None, 0)?;
                recorder.as_found(signature, at_ms, owned(taken), taken.len() as u32)?;
                shard.campaign.discoveries.lock().add_crash(signature, &title);
            }
        }
        Ok(())
    }

    pub(super) fn record(&mut self, finding: Finding) -> Result<(), Halt> {
        let Finding { steps, attempts, reproduced, is_complete } = finding;
        let (Means { shard, recorder, .. }, OpenCase { case, round, .. }) =
            (&mut *self.means, self.open);
        let seen = self.kept.take().filter(|(kept, _)| *kept == steps).map(|(_, run)| run.seen);
        let (mut screens, mut pictures) = (Vec::new(), Vec::new());
        for ((index, (observation, shot)), step) in (0..).zip(seen.unwrap_or_default()).zip(&steps)
        {
            let screen = Screen::parse(&observation.xml).ok().map(|mut screen| {
                screen.prefer(shard.campaign.spec.package.as_str());
                recorder.replayed_screen(&screen, &step.activity)
            });
            screens.push(screen.transpose()?);
            if let Some(shot) = shot {
                let name = format!("{}-{round}-{index:03}", case.signature);
                pictures.push(recorder.picture(&name, index, shot)?);
            }
        }
        Ok(recorder.write(&Record::Triage(TriageRecord {
            at_ms: shard.campaign.elapsed_ms(),
            signature: case.signature,
            steps: owned(&steps),
            screens,
            pictures,
            original_steps: case.length,
            attempts,
            reproduced,
            is_complete,
        }))?)
    }
}

fn owned(steps: &[Arc<ReplayStep>]) -> Vec<ReplayStep> {
    steps.iter().map(|step| step.as_ref().clone()).collect()
}
