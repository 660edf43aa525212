//! Replays the crashes of a baseline and of the app's history before exploring starts. The phones share them out.

use std::collections::HashSet;
use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, Record, RegressionRecord, TriageRecord};
use tapswarm_core::{ActionId, Hasher, LAUNCH_COST, Replay, StateId};
use tapswarm_graph::{Change, Destination, Slot};
use tapswarm_phone::LoggedCrash;
use tapswarm_steering::Regression;

use super::player::{Limits, ReplayOutcome, Replayed, Scenes, replay_within};
use crate::halt::{Halt, unless_fenced};
use crate::phone_run::PhoneRun;
use crate::trace::StepRecorder;

const CLAIMS_AT_ONCE: usize = 32;

/// Phones on which a replay may fail before it is given up.
const ROUNDS: u64 = 3;
/// How long a replay waits for a phone of its crash's kind to join the campaign.
const JOINING_TIME: Duration = Duration::from_secs(60);

/// Lets even a very short campaign show a few crashes to be fixed.
const LEAST_HISTORY_STEPS: u64 = 150;

fn cost_of_a_run(regression: &Regression) -> u64 {
    LAUNCH_COST + regression.replay.steps.len() as u64
}

/// Under a budget of steps, the history's replays may take as many again, as they may take half of
/// a duration.
fn affordable_runs(run: &PhoneRun<'_>, regression: &Regression) -> u32 {
    let budget = run.shard.settings().budget.steps.filter(|_| regression.is_from_history);
    let left = budget.map(|it| it.max(LEAST_HISTORY_STEPS).saturating_sub(run.history_steps));
    left.and_then(|left| (left / cost_of_a_run(regression)).try_into().ok()).unwrap_or(u32::MAX)
}

/// Claimed and marked as an action is, in a state that no screen has.
fn slot(regression: &Regression, round: u64) -> Slot {
    let state = Hasher::new("regression").number(regression.replay.signature.0).finish();
    Slot {
        state: StateId(state.wrapping_add(round)),
        action: ActionId(Hasher::new("regression").finish()),
    }
}

/// Those that nobody has taken, or on which a phone has failed, and that are this phone's to try.
pub(crate) fn open_regressions<'a>(
    run: &PhoneRun<'a>,
    is_last_call: bool,
) -> Vec<(&'a Regression, Slot)> {
    let elapsed = Duration::from_millis(run.shard.campaign.elapsed_ms());
    // Exploring keeps half of the time, however long the baseline is.
    let limit = run.shard.settings().budget.duration.map_or(Duration::MAX, |all| all / 2);
    let (own, graph) = (run.app.info().kind(), run.recorder.graph.replica().read());
    let may_yet_join = !is_last_call
        && elapsed < JOINING_TIME.min(limit / 4)
        && run.shard.campaign.spec.max_phones > 1;
    let is_own = |regression: &&Regression| {
        let wanted = &regression.replay.happens_on;
        wanted.is_empty()
            || wanted.contains(&own)
            || !(may_yet_join || graph.roster().has_better(&own, wanted))
    };
    let has_failed =
        |slot: &Slot| graph.outcomes(*slot).iter().any(|&(to, _)| to == Destination::Crash);
    let open = |regression| {
        let due =
            (0..ROUNDS).map(|round| slot(regression, round)).find(|slot| !has_failed(slot))?;
        graph.outcomes(due).is_empty().then_some((regression, due))
    };
    run.app
        .campaign
        .file
        .regressions
        .iter()
        .filter(|_| elapsed < limit)
        .filter(|regression| affordable_runs(run, regression) >= regression.attempts)
        .filter(is_own)
        .filter_map(open)
        .collect()
}

pub(crate) async fn replay_baseline(
    run: &mut PhoneRun<'_>,
    is_last_call: bool,
) -> Result<(), Halt> {
    let (shard, mut passed) = (run.shard, HashSet::new());
    loop {
        // One that has failed here is left for the next pass, so that another phone can take it first.
        let mut open = open_regressions(run, is_last_call);
        open.retain(|(regression, _)| !passed.contains(&regression.replay.signature));
        open.truncate(CLAIMS_AT_ONCE);
        if open.is_empty() {
            return Ok(());
        }
        run.recorder.report_presence(true);
        let (graph, wanted) =
            (&mut run.recorder.graph, Vec::from_iter(open.iter().map(|&(_, slot)| slot)));
        let won = unless_fenced(graph.exchange(&wanted).await)?.unwrap_or(Some(0));
        passed.extend(
            open.iter()
                .take(won.map_or(open.len(), |won| won + 1))
                .map(|(regression, _)| regression.replay.signature),
        );
        let Some(&(regression @ Regression { replay, attempts, .. }, slot)) =
            won.and_then(|won| open.get(won))
        else {
            continue;
        };
        graph.record(Change::Moved(slot, Destination::Outside));
        // Published now, since the replay can outlast the claim.
        let _ = graph.exchange(&[]).await;
        let limits = Limits {
            most_runs: affordable_runs(run, regression),
            may_act: &|| shard.lease_check.check().is_ok(),
            takes_pictures: shard.settings().screenshots > 0,
        };
        match replay_within(&mut run.app, replay, shard.settings().clear_data, *attempts, limits)
            .await
        {
            Ok((Replayed { outcome, runs, .. }, scenes)) => {
                if regression.is_from_history {
                    run.history_steps += u64::from(runs) * cost_of_a_run(regression);
                }
                record(&mut run.recorder, replay, outcome, runs, scenes).await?
            }
            Err(error) => {
                run.recorder.graph.record(Change::Moved(slot, Destination::Crash));
                let _ = run.recorder.graph.exchange(&[]).await;
                run.recover(error, IncidentKind::ActionFailed).await?;
            }
        }
    }
}

async fn record(
    recorder: &mut StepRecorder<'_>,
    replay: &Replay,
    outcome: ReplayOutcome,
    attempts: u32,
    scenes: Scenes,
) -> Result<(), Halt> {
    let campaign = &recorder.shard.campaign;
    if let ReplayOutcome::SameCrash(crash) | ReplayOutcome::OtherCrash(crash) = &outcome {
        let taken = replay.steps.iter().take(scenes.len()).cloned().collect();
        let mut steps = TriageRecord::as_found(crash.signature, campaign.elapsed_ms(), taken);
        recorder.trace.illustrate(&mut steps, scenes, &format!("of-{}", replay.signature))?;
        let logged = LoggedCrash { crash: crash.clone(), log: String::new() };
        recorder.replayed_crash(
            logged,
            TriageRecord { attempts, reproduced: 1, ..steps },
            matches!(outcome, ReplayOutcome::SameCrash(_)),
        )?;
        recorder.trace.flush().await?;
        campaign
            .discoveries
            .lock()
            .crashes
            .extend(crash.kind.is_crash().then_some(crash.signature));
    }
    if !matches!(outcome, ReplayOutcome::SameCrash(_)) {
        let (signature, ran_to_end) = (replay.signature, outcome == ReplayOutcome::RanToEnd);
        recorder.trace.write(Record::Regression(RegressionRecord { signature, ran_to_end }))?;
    }
    Ok(())
}
