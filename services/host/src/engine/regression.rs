//! Replays a baseline's crashes before exploring starts. The phones share them out.

use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, Record, RegressionRecord, TriageRecord};
use tapswarm_core::{ActionId, Crash, Hasher, StateId};
use tapswarm_graph::{Change, Destination, GraphError, Slot};
use tapswarm_phone::{LoggedCrash, PhoneError};
use tapswarm_steering::Regression;

use super::explorer::Explorer;
use super::halt::Halt;
use super::player::{ReplayOutcome, replay_counting};

const CLAIMS_AT_ONCE: usize = 32;

/// Claimed and marked as an action is, in a state that no screen has.
fn slot(regression: &Regression) -> Slot {
    let state = Hasher::new("regression").number(regression.replay.signature.0).finish();
    Slot { state: StateId(state), action: ActionId(Hasher::new("regression").finish()) }
}

impl Explorer<'_> {
    pub(super) async fn check_regressions(&mut self) -> Result<(), Halt> {
        let (campaign, pilot) = (&self.shard.campaign, self.pilot);
        // Exploring keeps half of the time, however long the baseline is.
        let limit = campaign.spec.exploration.budget.duration.map_or(Duration::MAX, |all| all / 2);
        let mut open: Vec<_> = pilot.kit.regressions.iter().rev().collect();
        while !open.is_empty() && Duration::from_millis(campaign.elapsed_ms()) < limit {
            let wanted: Vec<_> =
                open.iter().rev().take(CLAIMS_AT_ONCE).map(|it| slot(it)).collect();
            let won = match self.graph.exchange(&wanted).await {
                Err(fenced @ GraphError::Fenced) => return Err(Halt::Released(fenced.to_string())),
                answer => answer.unwrap_or(Some(0)),
            };
            open.truncate(open.len() - won.unwrap_or(wanted.len()));
            let Some(regression) = open.pop_if(|_| won.is_some()) else { continue };
            self.graph.record(Change::Moved(slot(regression), Destination::Outside));
            // Published now, since the replay can outlast the claim.
            let _ = self.graph.exchange(&[]).await;
            match self.replay(regression).await {
                Ok(ending) => self.record_regression(regression, ending)?,
                Err(error) => self.get_over(error, IncidentKind::ActionFailed).await?,
            }
        }
        Ok(())
    }

    async fn replay(
        &mut self,
        regression: &Regression,
    ) -> Result<(ReplayOutcome, u32), PhoneError> {
        let (permit, settings) = (&self.shard.permit, &self.shard.campaign.spec.exploration);
        let (Regression { replay, attempts }, may_act) = (regression, || permit.check().is_ok());
        replay_counting(
            self.phone,
            replay,
            settings.throttle,
            settings.clear_data,
            *attempts,
            &may_act,
        )
        .await
    }

    fn record_regression(
        &mut self,
        regression: &Regression,
        (outcome, attempts): (ReplayOutcome, u32),
    ) -> Result<(), Halt> {
        let (signature, ran_to_end) =
            (regression.replay.signature, outcome == ReplayOutcome::RanToEnd);
        let is_back = matches!(outcome, ReplayOutcome::SameCrash(_));
        if let ReplayOutcome::SameCrash(crash) | ReplayOutcome::OtherCrash(crash) = outcome {
            self.record_replayed(crash, regression, attempts)?;
        }
        if !is_back {
            self.recorder.write(&Record::Regression(RegressionRecord { signature, ran_to_end }))?;
        }
        Ok(())
    }

    fn record_replayed(
        &mut self,
        crash: Crash,
        regression: &Regression,
        attempts: u32,
    ) -> Result<(), Halt> {
        let (signature, at_ms, steps) =
            (crash.signature, self.shard.campaign.elapsed_ms(), regression.replay.steps.clone());
        self.graph.record(Change::Crashed(signature));
        self.recorder.crash(LoggedCrash { crash, log: String::new() }, at_ms, None, 0)?;
        self.recorder.write(&Record::Triage(TriageRecord {
            at_ms,
            signature,
            original_steps: steps.len() as u32,
            steps,
            screens: Vec::new(),
            pictures: Vec::new(),
            attempts,
            reproduced: 1,
            is_complete: false,
        }))?;
        self.shard.campaign.discoveries.lock().crashes.insert(signature);
        Ok(())
    }
}
