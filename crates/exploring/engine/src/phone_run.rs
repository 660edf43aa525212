//! The parts of a step that are the same whether a strategy or a person chooses.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, Outcome, Record};
use tapswarm_core::{Abstraction, Action, Author, Screen, TimedStep};
use tapswarm_graph::{Change, GraphError, Landmark, widget_key};
use tapswarm_phone::PhoneError;
use tapswarm_strategies::{Choice, Perception};
use tokio::time::Instant;

use crate::app::{AppUnderTest, Situation, Snapshot};
use crate::halt::Halt;
use crate::metrics::METRICS;
use crate::recovery::{RECONNECT_PATIENCE, Recovery};
use crate::replay::{open_regressions, replay_baseline};
use crate::step::{Arrival, Place, PlannedStep, RanCode, StepResult};
use crate::trace::StepRecorder;
use crate::triage::TriageWorker;
use crate::{Services, Shard};

const MAX_FAILED_ACTIONS: u32 = 10;
const CHECK_UP_EVERY: Duration = Duration::from_secs(20);

pub(crate) struct PhoneRun<'a> {
    pub(crate) shard: &'a Shard,
    pub(crate) services: &'a Services,
    pub(crate) app: AppUnderTest<'a>,
    pub(crate) recorder: StepRecorder<'a>,
    pub(crate) recovery: Recovery,
    pub(crate) triage: TriageWorker,
    failed_actions: u32,
    next_check_up: Instant,
    /// What a replay that is cut short leaves on the phone is no result of exploring.
    is_replaying: bool,
    /// A baseline's replay has failed on a phone, or the phone that it waited for has not come.
    pub(crate) is_baseline_due: bool,
    /// What replays from the app's history have cost on this lease.
    pub(crate) history_steps: u64,
}

impl<'a> PhoneRun<'a> {
    pub(crate) fn new(
        services: &'a Services,
        app: AppUnderTest<'a>,
        mut recorder: StepRecorder<'a>,
    ) -> Self {
        recorder.graph.record(Change::PhonesChanged(1));
        recorder.report_presence(true);
        let kind = app.info().kind();
        Self {
            shard: recorder.shard,
            services,
            app,
            recorder,
            recovery: Recovery::default(),
            triage: TriageWorker::new(kind),
            failed_actions: 0,
            next_check_up: Instant::now() + CHECK_UP_EVERY,
            is_replaying: false,
            is_baseline_due: false,
            history_steps: 0,
        }
    }

    /// Nothing if it is better to look again. A lock screen is dismissed while that is allowed.
    pub(crate) async fn usable_screen<'s>(
        &mut self,
        snapshot: &'s Snapshot,
        may_look_again: bool,
    ) -> Result<Option<&'s Screen<'s>>, Halt> {
        match (snapshot.screen(), self.app.situation(snapshot)) {
            (Err(error), _) => self.recorder.incident(IncidentKind::DumpFailed, error)?,
            (_, Situation::Unreadable) => {
                self.recorder.incident(IncidentKind::DumpFailed, "the dump is empty")?
            }
            (_, Situation::Locked) if may_look_again => {
                self.recorder.incident(
                    IncidentKind::ScreenLocked,
                    "the lock screen or the notification shade covers the app",
                )?;
                if let Err(error) = self.app.phone().unlock().await {
                    self.recover(error, IncidentKind::ActionFailed).await?;
                }
            }
            (Ok(screen), _) => return Ok(Some(screen)),
        }
        Ok(None)
    }

    /// Records a screen of the app as the last step's outcome.
    pub(crate) async fn record_arrival(
        &mut self,
        screen: &Screen<'_>,
        Perception { abstraction, changes, same_screen }: Perception,
    ) -> Result<(Arrival, StepResult), Halt> {
        self.recorder.share(changes);
        let landmark = Landmark::of(screen, &self.recorder.activity, !same_screen.is_empty());
        let place = self.recorder.screen(screen, &abstraction, same_screen)?;
        let result = self.end_step(Outcome::Screen(place.screen), Some(place)).await?;
        self.recorder.arrived(place, landmark, || touchable_widgets(screen, &abstraction));
        Ok((Arrival { place, abstraction, has_hung: result.has_died }, result))
    }

    /// Records the step in hand and the phone's news. `in_app` is where the step led, if it stayed
    /// in the app.
    pub(crate) async fn end_step(
        &mut self,
        outcome: Outcome,
        in_app: Option<Place>,
    ) -> Result<StepResult, Halt> {
        self.app.write_records(self.recorder.trace, &self.recorder.activity)?;
        let (mut refusal, mut code) = (None, RanCode::default());
        if self.recorder.measures_code() {
            match self.app.phone().coverage().await {
                Ok(hits) => code = self.recorder.coverage(&hits)?,
                Err(error @ PhoneError::Refused(_)) => refusal = Some(error),
                // Lasting trouble fails the next action, which is where that is handled.
                Err(_) => {}
            }
        }
        let news = self.app.news(in_app.is_none()).await;
        let result = self.recorder.end_step(outcome, in_app, news).await?;
        refusal.map_or(Ok(StepResult { code, ..result }), |error| Err(error.into()))
    }

    pub(crate) fn way_back(
        &mut self,
        situation: Situation<'_>,
        has_crashed: bool,
    ) -> Result<Choice, Halt> {
        let choice = self.recovery.outside(situation, has_crashed);
        choice.map_err(|halt| self.recorder.unsupported.explain(halt))
    }

    /// Takes the screenshot of `seen`, pays for the step and notes it. `made_at_ms` is when a finger
    /// has made it already. Returns the step's time.
    pub(crate) async fn begin_step(
        &mut self,
        planned: PlannedStep,
        seen: Option<&Snapshot>,
        made_at_ms: Option<u64>,
    ) -> Result<u64, Halt> {
        // A phone that is gone fails the action too, which is where that is handled.
        if let Some(seen) =
            seen.filter(|_| planned.origin.is_some() && self.shard.settings().screenshots > 0)
            && let Ok(Some(screenshot)) = self.app.screenshot(seen).await
        {
            self.services.link.show(&self.shard.lease, &screenshot);
            self.recorder.trace.hold(self.recorder.next_index, screenshot);
        }
        let cost = planned.choice.action.cost();
        self.check_budget(cost)?;
        self.shard.steps.fetch_add(cost, Ordering::Relaxed);
        METRICS.steps.add_to(self.shard.lease.strategy.into_str(), cost);
        let at_ms = made_at_ms.unwrap_or_else(|| self.shard.campaign.elapsed_ms());
        self.recorder.begin_step(planned, at_ms);
        Ok(at_ms)
    }

    /// Returns whether the phone took the action.
    pub(crate) async fn perform(
        &mut self,
        action: &Action,
        clears_data: bool,
    ) -> Result<bool, Halt> {
        let reset = if clears_data { self.app.reset().await } else { Ok(()) };
        let performed = reset.and(self.app.perform(action).await);
        self.failed_actions = if performed.is_ok() { 0 } else { self.failed_actions + 1 };
        let Err(error) = performed else { return Ok(true) };
        self.recorder.doubt_step();
        if self.failed_actions >= MAX_FAILED_ACTIONS {
            return Err(error.into());
        }
        self.recover(error, IncidentKind::ActionFailed).await.map(|()| false)
    }

    pub(crate) fn check_budget(&self, cost: u64) -> Result<(), Halt> {
        let spent = self.shard.steps.load(Ordering::Relaxed);
        if self.shard.lease.steps.is_some_and(|budget| spent + cost > budget) {
            return Err(Halt::Budget);
        }
        self.shard.lease_check.check()
    }

    /// Records the trouble, and waits for a phone that has gone.
    pub(crate) async fn recover(
        &mut self,
        error: PhoneError,
        kind: IncidentKind,
    ) -> Result<(), Halt> {
        match error {
            PhoneError::Failed(why) => self.recorder.incident(kind, why),
            PhoneError::Refused(_) => Err(error.into()),
            PhoneError::Gone(why) => {
                self.recorder.incident(IncidentKind::PhoneLost, why)?;
                self.app.phone().reconnect(RECONNECT_PATIENCE).await?;
                self.recorder.incident(IncidentKind::PhoneReturned, "")
            }
        }
    }

    /// Hands the phone back if it is unwell, or its results have nowhere to go.
    pub(crate) async fn check_up(&mut self) -> Result<(), Halt> {
        if let Some(why) = self.services.link.congestion() {
            return Err(Halt::Released(why));
        }
        if Instant::now() < self.next_check_up {
            return Ok(());
        }
        self.next_check_up = Instant::now() + CHECK_UP_EVERY;
        self.recorder.report_presence(true);
        self.is_baseline_due = !open_regressions(self, false).is_empty();
        self.record_score().await?;
        // A phone that does not answer fails the next action, which is where that is handled.
        let health = self.app.phone().health().await.unwrap_or_default();
        self.shard.health.send_replace(health);
        self.services.health.complaint(health, false).map_or(Ok(()), |why| Err(Halt::Released(why)))
    }

    async fn record_score(&mut self) -> Result<(), Halt> {
        let score = self.app.phone().score().await;
        if score.is_empty() {
            Ok(())
        } else {
            Ok(self.recorder.trace.write(Record::Score(score))?)
        }
    }

    /// `is_last_call` once this phone has spent its budget.
    pub(crate) async fn replay_baseline(&mut self, is_last_call: bool) -> Result<(), Halt> {
        self.is_baseline_due = false;
        if open_regressions(self, is_last_call).is_empty() {
            return Ok(());
        }
        self.record_score().await?;
        self.is_replaying = true;
        replay_baseline(self, is_last_call).await?;
        self.app.phone().score().await;
        self.resume_exploring().await;
        Ok(())
    }

    /// `step_time` is what a step has taken on this phone so far.
    pub(crate) fn is_triage_due(&self, step_time: Duration) -> bool {
        self.triage.is_due(self.shard, &self.recorder.graph.replica().read(), step_time)
    }

    pub(crate) async fn triage(&mut self, step_time: Duration) -> Result<(), Halt> {
        self.record_score().await?;
        self.is_replaying = true;
        self.triage.work(&mut self.app, &mut self.recorder, step_time).await?;
        // A simulator's score is for exploring alone.
        self.app.phone().score().await;
        self.resume_exploring().await;
        Ok(())
    }

    /// Whether a phone of another kind is at work, and may yet have a replay for this one to try.
    pub(crate) fn expects_checks(&self) -> bool {
        let (own, graph) = (self.app.info().kind(), self.recorder.graph.replica().read());
        self.shard.settings().triage != Some(0) && graph.roster().kinds().any(|kind| *kind != own)
    }

    /// Drops the code coverage of replays.
    async fn resume_exploring(&mut self) {
        if self.recorder.measures_code() {
            // A phone that cannot answer has lost its hits too.
            let _ = self.app.phone().coverage().await;
        }
        self.is_replaying = false;
    }

    /// `script` is that of a tester's session that was cut short.
    pub(crate) async fn wind_up(
        &mut self,
        script: Option<(Author, Vec<TimedStep>)>,
    ) -> Result<(), Halt> {
        self.recorder.report_presence(false);
        if !self.is_replaying {
            self.recorder.doubt_step();
            self.end_step(Outcome::Unknown, None).await?;
            self.record_score().await?;
            self.recorder.script(script)?;
        }
        self.recorder.graph.record(Change::PhonesChanged(-1));
        let left = match self.recorder.graph.leave().await {
            Ok(()) => self.save_atlas().await,
            failure => failure,
        };
        match left {
            Err(error @ GraphError::Unreachable(_)) => {
                self.recorder.incident(IncidentKind::GraphUnreachable, error)
            }
            Ok(()) | Err(GraphError::Fenced | GraphError::LeftBehind) => Ok(()),
        }
    }

    async fn save_atlas(&mut self) -> Result<(), GraphError> {
        let campaign = &self.shard.campaign;
        let changes = campaign.atlas.lock().take_changes();
        self.services
            .graphs
            .change_atlas(&campaign.spec.team, &campaign.spec.package, changes)
            .await
    }
}

fn touchable_widgets(screen: &Screen<'_>, abstraction: &Abstraction) -> Vec<u32> {
    let targets = abstraction.candidates.iter().flat_map(|candidate| &candidate.targets);
    targets.map(|target| widget_key(screen, target.node)).collect()
}
