//! When a phone turns from exploring to the campaign's open cases, and which it takes.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tapswarm_core::{PhoneKind, Signature, StateId};
use tapswarm_graph::{Case, CaseProgress, Change, Destination, Graph, OpenCase, TakenStep};
use tapswarm_triage::investigate;
use tokio::time::Instant;

use super::trials::PhoneReplayer;
use crate::halt::{Halt, unless_fenced};
use crate::trace::StepRecorder;
use crate::{AppUnderTest, Shard};

/// What a case usually takes: a dozen runs of a launch and a dozen steps.
const USUAL_CASE_STEPS: u64 = 200;
/// A case gets this much even beyond its fair share, since less is seldom of any use.
const LEAST_CASE_STEPS: u64 = 60;
/// Most cases need less than their share, so one may take this many shares.
const SHARES_PER_CASE: u64 = 2;
const CASES_PER_CLAIM: usize = 32;

/// What this phone has spent on triage.
pub(crate) struct TriageWorker {
    kind: PhoneKind,
    steps: u64,
    time: Duration,
    /// A case is dropped for another phone's sake, unless more can be spent on it now than then.
    dropped: HashSet<(Signature, u64)>,
    /// While this is set, triage stops at its next action, and leaves its case open.
    pub(crate) must_yield: Arc<AtomicBool>,
}

impl TriageWorker {
    pub(crate) fn new(kind: PhoneKind) -> Self {
        let (steps, time, dropped, must_yield) = Default::default();
        Self { kind, steps, time, dropped, must_yield }
    }

    /// Triage waits as long as it can, since the shortest ways are in the fullest graph.
    pub(crate) fn is_due(&self, shard: &Shard, graph: &Graph, step_time: Duration) -> bool {
        let Some(end) = shard.lease_check.campaign_end else { return false };
        let left = steps_in(end.saturating_duration_since(Instant::now()), step_time);
        let allowance = self.allowance(shard, step_time);
        if left > allowance || allowance < LEAST_CASE_STEPS {
            return false;
        }
        let open = self.open(shard, graph, allowance);
        left <= open.len().div_ceil(graph.phone_count()) as u64 * USUAL_CASE_STEPS
    }

    /// Takes cases until none is left, or no allowance.
    pub(crate) async fn work(
        &mut self,
        app: &mut AppUnderTest<'_>,
        recorder: &mut StepRecorder<'_>,
        step_time: Duration,
    ) -> Result<(), Halt> {
        let (shard, replica) = (recorder.shard, recorder.graph.replica().clone());
        while !self.must_yield.load(Ordering::Relaxed) {
            let allowance = self.allowance(shard, step_time);
            let mut open = self.open(shard, &replica.read(), allowance);
            let wanted: Vec<_> = open.iter().take(CASES_PER_CLAIM).map(|case| case.slot).collect();
            let cases_each = open.len().div_ceil(replica.read().phone_count()).max(1) as u64;
            let answer = unless_fenced(recorder.graph.exchange(&wanted).await)?;
            // Two phones on one case cost less than none.
            let Some(won) = answer.unwrap_or((!open.is_empty()).then_some(0)) else {
                // The exchange may have brought more.
                let now = self.open(shard, &replica.read(), allowance);
                if now.iter().all(|open| wanted.contains(&open.slot))
                    || wanted.len() == CASES_PER_CLAIM
                {
                    return Ok(());
                }
                continue;
            };
            let share =
                (SHARES_PER_CASE * allowance / cases_each).max(LEAST_CASE_STEPS).min(allowance);
            self.take(app, recorder, open.swap_remove(won), share).await?;
        }
        Ok(())
    }

    fn open(&self, shard: &Shard, graph: &Graph, allowance: u64) -> Vec<OpenCase> {
        let is_worth_it = |open: &OpenCase| {
            let mut tries = self.dropped.iter().filter(|(crash, _)| *crash == open.case.signature);
            allowance > 0 && tries.all(|&(_, had)| allowance > 2 * had)
        };
        let mut cases = graph.triage().open(shard.campaign.elapsed_ms());
        cases.retain(|open| !graph.roster().has_better(&self.kind, &open.met_on));
        let checks =
            graph.triage().checks(&self.kind).filter(|check| graph.outcomes(check.slot).is_empty());
        cases.into_iter().chain(checks).filter(is_worth_it).collect()
    }

    /// In steps.
    fn allowance(&self, shard: &Shard, step_time: Duration) -> u64 {
        let budget = shard.settings().triage_budget();
        let until_end = shard.lease_check.campaign_end.map(|end| end - Instant::now().min(end));
        let time = budget.duration.map(|all| all.saturating_sub(self.time)).min(until_end);
        let steps = budget.steps.map(|all| all.saturating_sub(self.steps));
        steps.into_iter().chain(time.map(|time| steps_in(time, step_time))).min().unwrap_or(0)
    }

    async fn take(
        &mut self,
        app: &mut AppUnderTest<'_>,
        recorder: &mut StepRecorder<'_>,
        open: OpenCase,
        share: u64,
    ) -> Result<(), Halt> {
        let (began, replica) = (Instant::now(), recorder.graph.replica().clone());
        let start = match recorder.shard.may_clear_data(app.info()) {
            true => replica.read().transitions().first_start(),
            false => replica.read().transitions().usual_start(),
        };
        let (open, must_yield, (spent, kept, spares, halt)) =
            (&open, &*self.must_yield, Default::default());
        let mut replayer =
            PhoneReplayer { app, recorder, open, share, spent, kept, spares, must_yield, halt };
        let shortest = if open.is_check() {
            replayer.recorder.graph.record(Change::Moved(open.slot, Destination::Outside));
            replayer.check().await
        } else {
            let shortest =
                investigate(&open.case, &open.spares, &replica, start, &mut replayer).await;
            shortest.map(|shortest| {
                replayer.keep_a_whole_run(&shortest.steps);
                replayer.name_as_taken(shortest)
            })
        };
        // A search that a tester cut short is no sign that the crash does not replay.
        let has_yielded = must_yield.load(Ordering::Relaxed);
        let shortest = shortest.filter(|it| !has_yielded || it.is_complete || it.reproduced > 0);
        let is_complete = shortest.as_ref().is_some_and(|replay| replay.is_complete);
        (self.steps, self.time) = (self.steps + replayer.spent, self.time + began.elapsed());
        if !is_complete && !has_yielded {
            self.dropped.insert((open.case.signature, share));
        }
        if let Some(found) = shortest.as_ref().filter(|found| is_complete && found.reproduced > 0) {
            let history = found
                .steps
                .iter()
                .map(|step| TakenStep { state: StateId(0), step: step.clone() })
                .collect();
            let case = Arc::new(Case { history, ..Case::clone(&open.case) });
            replayer.recorder.graph.record(Change::Shortened(case, self.kind.clone()));
        }
        shortest.map_or(Ok(()), |replay| replayer.record(replay))?;
        replayer.report(if is_complete { CaseProgress::Closed } else { CaseProgress::Dropped });
        replayer.halt.map_or(Ok(()), Err)
    }
}

fn steps_in(time: Duration, step_time: Duration) -> u64 {
    (time.as_micros() / step_time.as_micros().max(1)) as u64
}
