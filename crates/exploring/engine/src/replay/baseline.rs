//! Replays a baseline's crashes before exploring starts. The phones share them out.

use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, Record, RegressionRecord, TriageRecord};
use tapswarm_core::{ActionId, Hasher, Replay, StateId};
use tapswarm_graph::{Change, Destination, Slot};
use tapswarm_phone::LoggedCrash;
use tapswarm_steering::Regression;

use super::player::{ReplayOutcome, replay_counting};
use crate::halt::{Halt, unless_fenced};
use crate::phone_run::PhoneRun;
use crate::trace::StepRecorder;

const CLAIMS_AT_ONCE: usize = 32;

/// Claimed and marked as an action is, in a state that no screen has.
fn slot(regression: &Regression) -> Slot {
    let state = Hasher::new("regression").number(regression.replay.signature.0).finish();
    Slot { state: StateId(state), action: ActionId(Hasher::new("regression").finish()) }
}

pub(crate) async fn replay_baseline(run: &mut PhoneRun<'_>) -> Result<(), Halt> {
    let (shard, settings) = (run.shard, run.shard.settings());
    // Exploring keeps half of the time, however long the baseline is.
    let limit = settings.budget.duration.map_or(Duration::MAX, |all| all / 2);
    let mut open: Vec<_> = run.app.campaign.file.regressions.iter().rev().collect();
    while !open.is_empty() && Duration::from_millis(shard.campaign.elapsed_ms()) < limit {
        let graph = &mut run.recorder.graph;
        let wanted: Vec<_> = open.iter().copied().rev().take(CLAIMS_AT_ONCE).map(slot).collect();
        let won = unless_fenced(graph.exchange(&wanted).await)?.unwrap_or(Some(0));
        open.truncate(open.len() - won.unwrap_or(wanted.len()));
        let Some(regression) = open.pop_if(|_| won.is_some()) else { continue };
        graph.record(Change::Moved(slot(regression), Destination::Outside));
        // Published now, since the replay can outlast the claim.
        let _ = graph.exchange(&[]).await;
        let (Regression { replay, attempts }, may_act) =
            (regression, || shard.lease_check.check().is_ok());
        match replay_counting(&mut run.app, replay, settings.clear_data, *attempts, &may_act).await
        {
            Ok((outcome, attempts)) => record(&mut run.recorder, replay, outcome, attempts).await?,
            Err(error) => run.recover(error, IncidentKind::ActionFailed).await?,
        }
    }
    Ok(())
}

async fn record(
    recorder: &mut StepRecorder<'_>,
    replay: &Replay,
    outcome: ReplayOutcome,
    attempts: u32,
) -> Result<(), Halt> {
    let campaign = &recorder.shard.campaign;
    if let ReplayOutcome::SameCrash(crash) | ReplayOutcome::OtherCrash(crash) = &outcome {
        let steps =
            TriageRecord::as_found(crash.signature, campaign.elapsed_ms(), replay.steps.clone());
        let logged = LoggedCrash { crash: crash.clone(), log: String::new() };
        recorder.replayed_crash(logged, TriageRecord { attempts, reproduced: 1, ..steps })?;
        recorder.trace.flush().await?;
        campaign.discoveries.lock().crashes.insert(crash.signature);
    }
    if !matches!(outcome, ReplayOutcome::SameCrash(_)) {
        let (signature, ran_to_end) = (replay.signature, outcome == ReplayOutcome::RanToEnd);
        recorder.trace.write(Record::Regression(RegressionRecord { signature, ran_to_end }))?;
    }
    Ok(())
}
