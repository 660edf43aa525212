//! Runs one case's trials on a phone, and writes what they show into its trace.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use tapswarm_core::trace::{Record, TriageRecord};
use tapswarm_core::{LAUNCH_COST, Proof, ReplayStep};
use tapswarm_graph::{CaseProgress, Change, OpenCase};
use tapswarm_phone::PhoneError;
use tapswarm_triage::{Replayer, ShortestReplay, Steps, Trial};

use crate::AppUnderTest;
use crate::halt::{Halt, unless_fenced};
use crate::recovery::RECONNECT_PATIENCE;
use crate::replay::{Player, ReplayOutcome, Run};
use crate::trace::StepRecorder;

const CHECKS: u32 = 5;
const ENOUGH_CRASHES: u32 = 2;
/// The shortest steps are among the last that brought the crash.
const SPARE_RUNS: usize = 4;

pub(super) struct PhoneReplayer<'r, 'a, 's> {
    pub(super) app: &'r mut AppUnderTest<'a>,
    pub(super) recorder: &'r mut StepRecorder<'s>,
    pub(super) open: &'r OpenCase,
    /// The steps that the case may take, and those that it has taken.
    pub(super) share: u64,
    pub(super) spent: u64,
    /// The run whose screens go into the report.
    pub(super) kept: Option<(Steps, Run)>,
    /// The latest other runs that brought the crash, in case no run for the record can be paid for.
    pub(super) spares: VecDeque<(Steps, Run)>,
    /// A tester wants the phone.
    pub(super) must_yield: &'r AtomicBool,
    pub(super) halt: Option<Halt>,
}

#[async_trait]
impl Replayer for PhoneReplayer<'_, '_, '_> {
    fn allowance(&self) -> u64 {
        self.share.saturating_sub(self.spent)
    }

    async fn run(&mut self, steps: &Steps, for_the_record: bool) -> Option<Trial> {
        let played = self.play(steps, for_the_record, false).await;
        Some(played.map_err(|halt| self.halt = Some(halt)).ok()??.0)
    }

    async fn run_skipping(&mut self, steps: &Steps) -> Option<(Trial, Vec<usize>)> {
        self.play(steps, false, true).await.map_err(|halt| self.halt = Some(halt)).ok()?
    }
}

impl PhoneReplayer<'_, '_, '_> {
    /// Nothing if the phone has to yield.
    async fn play(
        &mut self,
        steps: &Steps,
        for_the_record: bool,
        may_skip: bool,
    ) -> Result<Option<(Trial, Vec<usize>)>, Halt> {
        self.halt.take().map_or(Ok(()), Err)?;
        let (shard, case) = (self.recorder.shard, &self.open.case);
        self.report(CaseProgress::Working(shard.campaign.elapsed_ms()));
        self.recorder.report_presence(true);
        let _ = unless_fenced(self.recorder.graph.exchange(&[]).await)?;
        let worth = |run: &Run| {
            (run.seen.len() == steps.len(), matches!(run.outcome, ReplayOutcome::SameCrash(_)))
        };
        let kept = self.kept.as_ref().filter(|(kept, _)| kept == steps).map(|(_, run)| worth(run));
        let is_wanted = for_the_record && kept != Some((true, true));
        let may_be_last = self.allowance() < 2 * (LAUNCH_COST + steps.len() as u64);
        let must_yield = || self.must_yield.load(Ordering::Relaxed);
        let may_act = || shard.lease_check.check().is_ok() && !must_yield();
        let player = Player {
            signature: case.signature,
            kind: case.kind,
            clears_data: shard.may_clear_data(self.app.info()),
            takes_pictures: (is_wanted || (may_be_last && !for_the_record))
                && shard.settings().screenshots > 0,
            may_skip,
        };
        let mut run = loop {
            shard.lease_check.check()?;
            if must_yield() {
                return Ok(None);
            }
            match player.play(self.app, steps, &mut Proof::default(), &may_act).await {
                Ok(run) => break run,
                Err(refusal @ PhoneError::Refused(_)) => return Err(refusal.into()),
                // The phone is to blame and not the steps, so the run does not count.
                Err(error) if self.allowance() > 0 => {
                    self.spent += LAUNCH_COST + steps.len() as u64;
                    if let PhoneError::Gone(_) = error {
                        self.app.phone().reconnect(RECONNECT_PATIENCE).await?;
                    }
                }
                Err(error) => return Err(error.into()),
            }
        };
        self.spent += run.cost;
        let skipped = std::mem::take(&mut run.skipped);
        let taken = (0..steps.len()).filter(|at| !skipped.contains(at));
        let steps = &taken.map(|at| steps[at].clone()).collect::<Steps>();
        self.record_new_crashes(&mut run, steps).await?;
        let trial = match run.outcome {
            ReplayOutcome::SameCrash(_) => Trial::Crashed(run.seen.len()),
            _ if run.seen.len() == steps.len() => Trial::Survived,
            _ if must_yield() => return Ok(None),
            _ => shard.lease_check.check().map(|()| Trial::Lost(run.seen.len()))?,
        };
        if is_wanted && kept <= Some(worth(&run)) {
            self.kept = Some((steps.clone(), run));
        } else if let Trial::Crashed(taken) = trial {
            self.spares.push_front((steps[..taken].to_vec(), run));
            self.spares.truncate(SPARE_RUNS);
        }
        Ok(Some((trial, skipped)))
    }

    /// Unless the kept run shows each of these steps, a run of the search takes its place.
    pub(super) fn keep_a_whole_run(&mut self, steps: &Steps) {
        let shows_all =
            |(taken, run): &(Steps, Run)| taken.starts_with(steps) && run.seen.len() >= steps.len();
        if !self.kept.as_ref().is_some_and(|kept| kept.0 == *steps && shows_all(kept))
            && let Some((_, run)) = self.spares.drain(..).find(shows_all)
        {
            self.kept = Some((steps.clone(), run));
        }
    }

    /// A way is pieced together from steps that were recorded on screens of the same state. The
    /// replay must name the screens and widgets on which the crash really came.
    pub(super) fn name_as_taken(&mut self, mut shortest: ShortestReplay) -> ShortestReplay {
        let has_crashed = |(steps, run): &&mut (Steps, Run)| {
            *steps == shortest.steps && matches!(run.outcome, ReplayOutcome::SameCrash(_))
        };
        if let Some((steps, run)) = self.kept.as_mut().filter(has_crashed) {
            for (step, (seen, _)) in steps.iter_mut().zip(&run.seen) {
                if let Some(taken) = seen.screen().ok().and_then(|screen| step.as_taken_on(screen))
                {
                    *step = Arc::new(taken);
                }
            }
            shortest.steps.clone_from(steps);
        }
        shortest
    }

    /// Tries steps that were shortened on another kind of phone.
    pub(super) async fn check(&mut self) -> Option<ShortestReplay> {
        let steps: Steps = self.open.case.history.iter().map(|taken| taken.step.clone()).collect();
        let (mut attempts, mut reproduced) = (0, 0);
        while attempts < CHECKS && reproduced < ENOUGH_CRASHES && self.allowance() > 0 {
            let Some(trial) = self.run(&steps, false).await else { break };
            (attempts, reproduced) =
                (attempts + 1, reproduced + u32::from(matches!(trial, Trial::Crashed(_))));
        }
        (attempts > 0).then_some(ShortestReplay { steps, attempts, reproduced, is_complete: false })
    }

    pub(super) fn report(&mut self, progress: CaseProgress) {
        let OpenCase { case, round, .. } = self.open;
        self.recorder.graph.record(Change::CaseProgressed(case.signature, *round, progress));
    }

    /// A replay can run into a crash that exploring has not. Known ones are not counted again.
    async fn record_new_crashes(&mut self, run: &mut Run, steps: &Steps) -> Result<(), Halt> {
        for logged in run.crashes.drain(..) {
            let (crash, at_ms) = (logged.crash.clone(), self.recorder.shard.campaign.elapsed_ms());
            if self.recorder.graph.replica().read().occurrences(crash.signature) == 0 {
                let taken = owned(&steps[..run.seen.len()]);
                self.recorder.replayed_crash(
                    logged,
                    TriageRecord::as_found(crash.signature, at_ms, taken),
                    false,
                )?;
                self.recorder.announce(&crash).await?;
            }
        }
        Ok(())
    }

    pub(super) fn record(&mut self, shortest: ShortestReplay) -> Result<(), Halt> {
        let ShortestReplay { steps, attempts, reproduced, is_complete } = shortest;
        let (OpenCase { case, round, .. }, trace) = (self.open, &mut *self.recorder.trace);
        let seen = self.kept.take().filter(|(kept, _)| *kept == steps).map(|(_, run)| run.seen);
        let at_ms = self.recorder.shard.campaign.elapsed_ms();
        let mut record = TriageRecord {
            original_steps: case.length,
            attempts,
            reproduced,
            is_complete,
            ..TriageRecord::as_found(case.signature, at_ms, owned(&steps))
        };
        trace.illustrate(&mut record, seen.unwrap_or_default(), &round.to_string())?;
        Ok(trace.write(Record::Triage(record))?)
    }
}

fn owned(steps: &[Arc<ReplayStep>]) -> Vec<ReplayStep> {
    steps.iter().map(|step| step.as_ref().clone()).collect()
}
