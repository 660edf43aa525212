//! When a phone turns from exploring to the campaign's open cases, and which it takes.

use std::collections::HashSet;
use std::time::Duration;

use tapswarm_core::Signature;
use tapswarm_graph::{Cases, Graph, GraphError, OpenCase, Progress};
use tapswarm_triage::investigate;
use tokio::time::Instant;

use super::Shard;
use super::halt::Halt;
use super::stand::{Means, PhoneStand};

/// What a case usually takes: a dozen runs of a launch and a dozen steps.
const USUAL_CASE_STEPS: u64 = 200;
/// A case gets this much even beyond its fair share, since less is seldom of any use.
const LEAST_CASE_STEPS: u64 = 60;
/// Most cases need less than their share, so one may take this many shares.
const SHARES_PER_CASE: u64 = 2;
const CASES_PER_CLAIM: usize = 32;

/// What this phone has spent on triage.
#[derive(Default)]
pub(super) struct Triager {
    steps: u64,
    time: Duration,
    /// A case is dropped for another phone's sake, unless more can be spent on it now than then.
    dropped: HashSet<(Signature, u64)>,
}

impl Triager {
    /// Triage waits as long as it can, since the shortest ways are in the fullest graph.
    pub(super) fn is_due(&self, shard: &Shard, cases: &Cases, step_time: Duration) -> bool {
        let Some(end) = shard.permit.campaign_end else { return false };
        let left = steps_in(end.saturating_duration_since(Instant::now()), step_time);
        let allowance = self.allowance(shard, step_time);
        if left > allowance || allowance < LEAST_CASE_STEPS {
            return false;
        }
        let open = self.open(shard, cases, allowance);
        left <= open.len().div_ceil(cases.crew()) as u64 * USUAL_CASE_STEPS
    }

    /// Takes cases until none is left, or no allowance.
    pub(super) async fn work(&mut self, mut means: Means<'_>) -> Result<(), Halt> {
        let shard = means.shard;
        loop {
            let allowance = self.allowance(shard, means.step_time);
            let (mut open, crew) = {
                let graph = means.graph.replica().read();
                (self.open(shard, graph.cases(), allowance), graph.cases().crew())
            };
            let wanted: Vec<_> = open.iter().take(CASES_PER_CLAIM).map(|it| it.slot).collect();
            let share = SHARES_PER_CASE * allowance / open.len().div_ceil(crew).max(1) as u64;
            let won = match means.graph.exchange(&wanted).await {
                Err(fenced @ GraphError::Fenced) => return Err(Halt::Released(fenced.to_string())),
                // Two phones on one case cost less than none.
                answer => answer.unwrap_or((!open.is_empty()).then_some(0)),
            };
            let Some(won) = won else { return Ok(()) };
            let share = share.max(LEAST_CASE_STEPS).min(allowance);
            self.take(&mut means, open.swap_remove(won), share).await?;
        }
    }

    fn open(&self, shard: &Shard, cases: &Cases, allowance: u64) -> Vec<OpenCase> {
        let is_worth_it = |open: &OpenCase| {
            let mut tries = self.dropped.iter().filter(|it| it.0 == open.case.signature);
            allowance > 0 && tries.all(|&(_, had)| allowance > 2 * had)
        };
        cases.open(shard.campaign.elapsed_ms()).into_iter().filter(is_worth_it).collect()
    }

    /// In steps.
    fn allowance(&self, shard: &Shard, step_time: Duration) -> u64 {
        let budget = shard.campaign.spec.exploration.triage_budget();
        let until_end = shard.permit.campaign_end.map(|end| end - Instant::now().min(end));
        let time = budget.duration.map(|all| all.saturating_sub(self.time)).min(until_end);
        let steps = budget.steps.map(|all| all.saturating_sub(self.steps));
        steps.into_iter().chain(time.map(|it| steps_in(it, step_time))).min().unwrap_or(0)
    }

    async fn take(
        &mut self,
        means: &mut Means<'_>,
        open: OpenCase,
        share: u64,
    ) -> Result<(), Halt> {
        let (began, replica) = (Instant::now(), means.graph.replica().clone());
        let roads = |graph: &Graph| {
            let is_fresh = means.shard.campaign.spec.exploration.clear_data;
            if is_fresh { graph.roads().first_start() } else { graph.roads().usual_start() }
        };
        let start = roads(&replica.read());
        let mut stand = PhoneStand::new(means, &open, share);
        let finding = investigate(&open.case, &replica, start, &mut stand).await;
        let is_complete = finding.as_ref().is_some_and(|it| it.is_complete);
        (self.steps, self.time) = (self.steps + stand.spent, self.time + began.elapsed());
        if !is_complete {
            self.dropped.insert((open.case.signature, share));
        }
        if let Some(finding) = finding {
            stand.record(finding)?;
        }
        stand.report(if is_complete { Progress::Closed } else { Progress::Dropped });
        stand.halt.map_or(Ok(()), Err)
    }
}

fn steps_in(time: Duration, step_time: Duration) -> u64 {
    (time.as_micros() / step_time.as_micros().max(1)) as u64
}
