//! The step loop: observe, abstract, record, decide, guard, act, settle.

use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::trace::{Advice, IncidentKind, Outcome, Step};
use tapswarm_core::{Action, StrategyName, seeded};
use tapswarm_graph::{Change, GraphError, GraphSession, Slot};
use tapswarm_phone::{Phone, Prepared};
use tapswarm_relay::Progress;
use tapswarm_strategies::{Briefing, Choice, Nudger, Strategy, new_strategy};
use tapswarm_triage::Logbook;
use tokio::time::Instant;

use super::chronicle::CHECK_UP_EVERY;
use super::code_meter::CodeMeter;
use super::counsel::Counsel;
use super::halt::Halt;
use super::limits::Limits;
use super::moves::Move;
use super::recorder::Recorder;
use super::recovery::Recovery;
use super::scribe::Scribe;
use super::stand::Means;
use super::stopwatch::{Phase, Stopwatch};
use super::triager::Triager;
use super::{Pilot, Services, Shard};
use crate::metrics::METRICS;

const MAX_FAILED_ACTIONS: u32 = 10;
const USUAL_DISTURBANCE_PERCENT: u8 = 2;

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
    pub(super) triager: Triager,
    pub(super) scribe: Scribe,
    pub(super) stopwatch: Stopwatch,
    /// Absent unless the phone measures the app's code.
    pub(super) code: Option<CodeMeter>,
    pub(super) limits: Limits,
    /// Since a tester's session began.
    pub(super) progress: Progress,
    /// Who is in a session now.
    pub(super) tester: Option<String>,
    /// The time that exploring has taken, for the pace of its steps.
    explored: Duration,
    pub(super) is_triage_due: bool,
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
            code: prepared.code.clone().map(CodeMeter::new),
            limits: Limits::default(),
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
        self.discard_coverage().await;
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
        self.phone.settle(self.shard.campaign.spec.exploration.throttle * cost as u32).await;
        let next = self.look().await?;
        self.check_up().await?;
        self.explored += began.elapsed();
        Ok(next)
    }

    pub(super) fn step_time(&self) -> Duration {
        let measured =
            self.explored.div_f64(self.shard.steps.load(Ordering::Relaxed).max(1) as f64);
        if self.phone.info().is_jvm && !measured.is_zero() {
            // Its pauses take no time, but its launches do, and replays are full of those.
            return measured * 2;
        }
        measured.max(self.shard.campaign.spec.exploration.throttle)
    }

    pub(super) async fn triage(&mut self) -> Result<(), Halt> {
        self.record_score().await?;
        let (shard, step_time) = (self.shard, self.step_time());
        let (phone, recorder, graph) = (&mut *self.phone, &mut *self.recorder, self.graph.as_mut());
        self.is_replaying = true;
        self.triager.work(Means { shard, phone, recorder, graph, step_time }).await?;
        // A simulator's score and the code's coverage are for exploring alone.
        self.phone.score().await;
        self.discard_coverage().await;
        self.is_replaying = false;
        Ok(())
    }

    async fn discard_coverage(&mut self) {
        if self.code.is_some() {
            // A phone that cannot answer has lost its hits too.
            let _ = self.phone.coverage().await;
        }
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

    pub(super) fn check_budget(&self, cost: u64) -> Result<(), Halt> {
        let spent = self.shard.steps.load(Ordering::Relaxed);
        if self.shard.lease.steps.is_some_and(|budget| spent + cost > budget) {
            return Err(Halt::Budget);
        }
        self.shard.permit.check()
    }
}
