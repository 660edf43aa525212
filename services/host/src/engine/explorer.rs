//! The step loop: observe, abstract, record, decide, guard, act, settle.

use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::trace::{Advice, IncidentKind, MotifStep, Outcome, Step};
use tapswarm_core::{
    Abstraction, Action, ActivityId, Component, ReplayStep, Screen, ScreenId, StateId,
    StrategyName, seeded,
};
use tapswarm_graph::{Change, Destination, GraphError, GraphSession, Slot};
use tapswarm_phone::{Observation, Phone, Prepared};
use tapswarm_relay::Progress;
use tapswarm_strategies::{Briefing, Choice, Nudger, Strategy, new_strategy, permits};
use tapswarm_triage::Logbook;
use tokio::time::{Instant, sleep};

use super::chronicle::CHECK_UP_EVERY;
use super::counsel::Counsel;
use super::decision::refused;
use super::halt::Halt;
use super::recorder::Recorder;
use super::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP, Recovery};
use super::scribe::Scribe;
use super::situation::Situation;
use super::stand::Means;
use super::stopwatch::{Phase, Stopwatch};
use super::triager::Triager;
use super::{Pilot, Services, Shard};
use crate::metrics::METRICS;

const MAX_FAILED_ACTIONS: u32 = 10;
const USUAL_DISTURBANCE_PERCENT: u8 = 2;

/// A choice, with what the trace says of the screen that it was made on.
pub(super) struct Move {
    choice: Choice,
    from: Option<ScreenId>,
    target: Option<String>,
    /// Absent outside the app: a replay finds its own way back.
    footprint: Option<(StateId, ReplayStep)>,
    motif: Option<MotifStep>,
    /// Set if a finger has made it already, and when.
    pub(super) made_at_ms: Option<u64>,
}

/// A screen of the app, as the trace and the graph know it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) screen: ScreenId,
    state: StateId,
    activity: ActivityId,
}

impl Place {
    pub(super) fn destination(self) -> Destination {
        Destination::State(self.state, self.activity)
    }
}

impl Move {
    pub(super) fn launch(reason: &'static str) -> Self {
        Self::outside(Choice::blind(Action::Launch, reason), None)
    }

    fn outside(choice: Choice, target: Option<String>) -> Self {
        Self { choice, from: None, target, footprint: None, motif: None, made_at_ms: None }
    }
}

pub(super) struct Explorer<'a> {
    pub(super) shard: &'a Shard,
    pub(super) phone: &'a mut dyn Phone,
    pub(super) services: &'a Services,
    pub(super) recorder: &'a mut Recorder,
    pub(super) graph: Box<dyn GraphSession>,
    pub(super) strategy: Box<dyn Strategy>,
    pub(super) pilot: &'a Pilot,
    pub(super) nudger: Nudger,
    pub(super) recovery: Recovery,
    pub(super) counsel: Counsel,
    pub(super) logbook: Logbook,
    triager: Triager,
    pub(super) scribe: Scribe,
    pub(super) stopwatch: Stopwatch,
    /// Since a tester's session began.
    pub(super) progress: Progress,
    /// Who is in a session now.
    pub(super) tester: Option<String>,
    /// The time that exploring has taken, for the pace of its steps.
    explored: Duration,
    is_triage_due: bool,
    is_replaying: bool,
    /// Whether the model had a say in the next step.
    pub(super) advice: Option<Advice>,
    pub(super) home_package: Option<String>,
    /// The app's activity that was last in front.
    pub(super) activity: String,
    /// The step that has been taken, and whose outcome is not known yet.
    pub(super) pending: Option<(Step, Option<Slot>)>,
    pub(super) next_index: u64,
    failed_actions: u32,
    pub(super) is_graph_unreachable: bool,
    pub(super) next_check_up: Instant,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(
        shard: &'a Shard,
        phone: &'a mut dyn Phone,
        services: &'a Services,
        recorder: &'a mut Recorder,
        graph: Box<dyn GraphSession>,
        prepared: &Prepared,
        pilot: &'a Pilot,
    ) -> Self {
        let settings = &shard.campaign.spec.exploration;
        let briefing =
            Briefing { settings, seed: shard.seed_for("strategy"), strings: &prepared.strings };
        let (steering, needs_network) = (&pilot.kit.steering, phone.info().serial.is_networked());
        let disturbances = steering.disturbances.iter().map(|it| it.action());
        let nudger = Nudger::new(
            seeded(shard.seed_for("nudger")),
            steering.links.clone(),
            disturbances
                .filter(|it| !(needs_network && matches!(it, Action::Network { .. })))
                .collect(),
            steering.disturbance_rate.unwrap_or(USUAL_DISTURBANCE_PERCENT),
        );
        Self {
            pilot,
            nudger,
            shard,
            phone,
            services,
            recorder,
            graph,
            strategy: new_strategy(shard.lease.strategy, briefing),
            recovery: Recovery::default(),
            counsel: Counsel::default(),
            logbook: Logbook::default(),
            triager: Triager::default(),
            scribe: Scribe::of(shard.lease.strategy),
            stopwatch: Stopwatch::default(),
            progress: Progress::default(),
            tester: None,
            explored: Duration::ZERO,
            is_triage_due: false,
            is_replaying: false,
            advice: None,
            home_package: prepared.home_package.clone(),
            activity: String::new(),
            pending: None,
            next_index: 0,
            failed_actions: 0,
            is_graph_unreachable: false,
            next_check_up: Instant::now() + CHECK_UP_EVERY,
        }
    }

    /// May be cancelled at any point; [`Self::wind_up`] records what was left open.
    pub(super) async fn run(&mut self) -> Result<Infallible, Halt> {
        self.graph.record(Change::Mustered(1));
        if self.shard.lease.strategy == StrategyName::People {
            return self.serve().await;
        }
        self.is_replaying = true;
        self.check_regressions().await?;
        self.is_replaying = false;
        let mut next = Move::launch("start the app");
        loop {
            self.stopwatch.start(self.shard, self.next_index);
            let stepped = self.step(next).await;
            self.stopwatch.stop();
            next = match stepped {
                Ok(_) if std::mem::take(&mut self.is_triage_due) => {
                    self.triage().await?;
                    Move::launch("back to exploring, after triage")
                }
                Err(Halt::Budget) if self.shard.permit.check().is_ok() => {
                    self.triage().await?;
                    return Err(Halt::Budget);
                }
                next => next?,
            };
        }
    }

    async fn step(&mut self, next: Move) -> Result<Move, Halt> {
        let (began, cost) = (Instant::now(), next.choice.action.cost());
        self.act(next).await?;
        self.stopwatch.enter(Phase::Settle);
        sleep(self.shard.campaign.spec.exploration.throttle * cost as u32).await;
        let next = self.look().await?;
        self.check_up().await?;
        self.explored += began.elapsed();
        Ok(next)
    }

    fn step_time(&self) -> Duration {
        let measured =
            self.explored.div_f64(self.shard.steps.load(Ordering::Relaxed).max(1) as f64);
        measured.max(self.shard.campaign.spec.exploration.throttle)
    }

    pub(super) async fn triage(&mut self) -> Result<(), Halt> {
        self.record_score().await?;
        let (shard, step_time) = (self.shard, self.step_time());
        let (phone, recorder, graph) = (&mut *self.phone, &mut *self.recorder, self.graph.as_mut());
        self.is_replaying = true;
        self.triager.work(Means { shard, phone, recorder, graph, step_time }).await?;
        // A simulator's score is for exploring alone.
        self.phone.score().await;
        self.is_replaying = false;
        Ok(())
    }

    pub(super) async fn wind_up(mut self) -> Result<(), Halt> {
        if !self.is_replaying {
            self.conclude(Outcome::Unknown, None).await?;
            self.record_score().await?;
            self.close_session(None)?;
        }
        self.graph.record(Change::Mustered(-1));
        if let Err(error @ GraphError::Unreachable(_)) = self.graph.leave().await {
            self.incident(IncidentKind::GraphUnreachable, error.to_string())?;
        }
        Ok(())
    }

    pub(super) async fn act(&mut self, next: Move) -> Result<(), Halt> {
        let Move {
            choice: Choice { action, slot, reason, .. },
            from,
            target,
            footprint,
            motif,
            made_at_ms,
        } = next;
        let (index, cost) = (self.next_index, action.cost());
        if from.is_some() && made_at_ms.is_none() && self.recorder.wants_screenshots() {
            // A phone that is gone fails the action too, which is where that is handled.
            if let Ok(Some(screenshot)) = self.phone.screenshot().await {
                self.services.link.show(&self.shard.lease, &screenshot);
                self.recorder.hold(index, screenshot);
            }
        }
        self.check_budget(cost)?;
        self.shard.steps.fetch_add(cost, Ordering::Relaxed);
        METRICS.steps.add_to(self.shard.lease.strategy.as_str(), cost);
        self.next_index += 1;
        let at_ms = made_at_ms.unwrap_or_else(|| self.shard.campaign.elapsed_ms());
        let step = Step {
            index,
            at_ms,
            from,
            action: action.clone(),
            target,
            reason: reason.to_owned(),
            advice: self.advice.take(),
            motif,
            outcome: Outcome::Unknown,
        };
        self.pending = Some((step, slot));
        self.strategy.notice(&action);
        self.nudger.notice(&action);
        self.scribe.note(&action, footprint.as_ref().map(|(_, step)| step), at_ms);
        match footprint {
            _ if action == Action::Launch => self.logbook.launch(),
            Some((state, step)) => self.logbook.take(state, step),
            None => {}
        }
        if made_at_ms.is_none() {
            self.perform(&action).await?;
        }
        Ok(())
    }

    async fn perform(&mut self, action: &Action) -> Result<(), Halt> {
        let starts_afresh = *action == Action::Launch
            && self.shard.lease.strategy == StrategyName::Sapienz
            && self.shard.campaign.spec.exploration.clear_data;
        let reset = if starts_afresh { self.phone.reset().await } else { Ok(()) };
        match reset.and(self.phone.perform(action).await) {
            Ok(()) => self.failed_actions = 0,
            Err(error) => {
                self.failed_actions += 1;
                if self.failed_actions == MAX_FAILED_ACTIONS {
                    return Err(error.into());
                }
                self.get_over(error, IncidentKind::ActionFailed).await?;
            }
        }
        Ok(())
    }

    fn check_budget(&self, cost: u64) -> Result<(), Halt> {
        let spent = self.shard.steps.load(Ordering::Relaxed);
        if self.shard.lease.steps.is_some_and(|budget| spent + cost > budget) {
            return Err(Halt::Budget);
        }
        self.shard.permit.check()
    }

    /// Reads the screen, ends the pending step with what it shows, and settles on the next move.
    async fn look(&mut self) -> Result<Move, Halt> {
        for looks_left in (0..LOOKS_PER_STEP).rev() {
            self.stopwatch.enter(Phase::Observe);
            match self.phone.observe().await {
                Ok(observation) => {
                    self.stopwatch.enter(Phase::Abstract);
                    if let Some(next) = self.respond(&observation, looks_left > 0).await? {
                        return Ok(next);
                    }
                }
                Err(error) => self.get_over(error, IncidentKind::DumpFailed).await?,
            }
            self.stopwatch.enter(Phase::Settle);
            sleep(LOOK_AGAIN_AFTER).await;
        }
        self.leave_outside(Situation::Unreadable, None).await
    }

    /// Returns nothing if it is better to look again.
    pub(super) async fn respond(
        &mut self,
        observation: &Observation,
        may_look_again: bool,
    ) -> Result<Option<Move>, Halt> {
        let mut screen = match observation.screen() {
            Ok(screen) => screen,
            Err(error) => {
                return self.incident(IncidentKind::DumpFailed, error.to_string()).map(|()| None);
            }
        };
        let (app, activity) = (&self.shard.campaign.spec.package, observation.activity.as_ref());
        match Situation::of(&mut screen, activity, app, self.home_package.as_deref()) {
            Situation::App => return self.explore(&screen, activity).await.map(Some),
            Situation::Unreadable => {
                self.incident(IncidentKind::DumpFailed, "the dump is empty".to_owned())?
            }
            Situation::Locked if may_look_again => {
                self.incident(
                    IncidentKind::ScreenLocked,
                    "the lock screen or the shade covers the app".to_owned(),
                )?;
                if let Err(error) = self.phone.unlock().await {
                    self.get_over(error, IncidentKind::ActionFailed).await?;
                }
            }
            outside => return self.leave_outside(outside, Some(&screen)).await.map(Some),
        }
        Ok(None)
    }

    async fn leave_outside(
        &mut self,
        situation: Situation<'_>,
        screen: Option<&Screen<'_>>,
    ) -> Result<Move, Halt> {
        let outcome = match situation {
            Situation::Home => Outcome::Closed,
            Situation::Foreign(package) | Situation::Dialog { package, .. } => {
                Outcome::Foreign(package.to_owned())
            }
            Situation::App | Situation::Locked | Situation::Unreadable => Outcome::Unknown,
        };
        self.stopwatch.enter(Phase::Record);
        let has_crashed = self.conclude(outcome, None).await?;
        let mut choice = self.recovery.outside(situation, screen, has_crashed)?;
        if screen.is_some_and(|screen| !permits(screen, &choice.action)) {
            choice = refused();
        }
        let target = choice.node.zip(screen).map(|(node, screen)| screen.describe(node));
        Ok(Move::outside(choice, target))
    }

    /// Records a screen of the app as the last step's outcome. Also tells whether the app has hung.
    pub(super) async fn arrive(
        &mut self,
        screen: &Screen<'_>,
        resumed: Option<&Component>,
    ) -> Result<(Abstraction, Place, bool), Halt> {
        let app = self.shard.campaign.spec.package.as_str();
        if let Some(resumed) = resumed.filter(|resumed| resumed.package == app) {
            self.activity.clone_from(&resumed.class);
        } else if screen.front_package() != Some(app) {
            // Another app's activities are no part of this one's coverage.
            self.activity.clear();
        }
        let (abstraction, lessons) =
            self.strategy.perceive(screen, &self.activity, &self.graph.replica().read());
        lessons.into_iter().for_each(|lesson| self.graph.record(lesson));
        self.stopwatch.enter(Phase::Record);
        let Abstraction { state, activity, .. } = abstraction;
        let id = self.recorder.screen(screen, &self.activity, state)?;
        self.graph.record(Change::Visited(state, activity));
        {
            let mut discoveries = self.shard.campaign.discoveries.lock();
            discoveries.states =
                discoveries.states.max(self.graph.replica().read().state_count() as u64);
            discoveries.activities.extend((!self.activity.is_empty()).then_some(activity));
        }
        let place = Place { screen: id, state, activity };
        let has_hung = self.conclude(Outcome::Screen(id), Some(place.destination())).await?;
        let road = self.logbook.arrive(state, self.graph.replica().read().roads());
        road.into_iter().for_each(|road| self.graph.record(road));
        self.check_budget(1)?;
        Ok((abstraction, place, has_hung))
    }

    async fn explore(
        &mut self,
        screen: &Screen<'_>,
        resumed: Option<&Component>,
    ) -> Result<Move, Halt> {
        let (abstraction, place, has_hung) = self.arrive(screen, resumed).await?;
        self.stopwatch.enter(Phase::Decide);
        self.is_triage_due =
            self.triager.is_due(self.shard, self.graph.replica().read().cases(), self.step_time());
        let choice = match self.recovery.in_app(place.state) {
            _ if self.is_triage_due => Choice::blind(Action::Launch, "triage is due"),
            _ if has_hung => Choice::blind(Action::Launch, "the app stopped responding"),
            Some(restart) => restart,
            None => self.decide(screen, &abstraction).await?,
        };
        Ok(Move { motif: self.strategy.motif_step(), ..self.aim(screen, place, choice) })
    }

    pub(super) fn aim(&self, screen: &Screen<'_>, place: Place, choice: Choice) -> Move {
        let step = ReplayStep::of(screen, &self.activity, &choice.action, choice.node);
        let target = choice.node.map(|node| screen.describe(node));
        let (from, footprint) = (Some(place.screen), Some((place.state, step)));
        Move { from, footprint, ..Move::outside(choice, target) }
    }
}
