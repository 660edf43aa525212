//! The step loop: observe, abstract, record, decide, guard, act, settle.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_core::trace::{Advice, Incident, IncidentKind, Outcome, Record, Step};
use tapswarm_core::{
    Abstraction, Action, Component, CrashKind, ReplayStep, Screen, ScreenId, StateId,
};
use tapswarm_graph::{Change, Destination, GraphError, GraphSession, Slot};
use tapswarm_mubot::{Prediction, Request};
use tapswarm_phone::{LoggedCrash, Observation, Phone, PhoneError};
use tapswarm_strategies::{Choice, Proposal, Strategy, View, new_strategy, permits};
use tapswarm_triage::Logbook;
use tokio::time::{Instant, sleep};

use super::counsel::Counsel;
use super::halt::Halt;
use super::recorder::Recorder;
use super::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP, RECONNECT_PATIENCE, Recovery};
use super::situation::Situation;
use super::stand::Means;
use super::triager::Triager;
use super::{Services, Shard};

const MAX_FAILED_ACTIONS: u32 = 10;
const CHECK_UP_EVERY: Duration = Duration::from_secs(20);

/// A choice, with what the trace says of the screen that it was made on.
struct Move {
    choice: Choice,
    from: Option<ScreenId>,
    target: Option<String>,
    /// Absent outside the app: a replay finds its own way back.
    footprint: Option<(StateId, ReplayStep)>,
}

impl Move {
    fn launch(reason: &'static str) -> Self {
        let choice = Choice::blind(Action::Launch, reason);
        Self { choice, from: None, target: None, footprint: None }
    }
}

pub(super) struct Explorer<'a> {
    shard: &'a Shard,
    phone: &'a mut dyn Phone,
    services: &'a Services,
    recorder: &'a mut Recorder,
    graph: Box<dyn GraphSession>,
    strategy: Box<dyn Strategy>,
    recovery: Recovery,
    counsel: Counsel,
    logbook: Logbook,
    triager: Triager,
    /// The time that exploring has taken, for the pace of its steps.
    explored: Duration,
    is_triage_due: bool,
    is_replaying: bool,
    /// Whether the model had a say in the next step.
    advice: Option<Advice>,
    home_package: Option<String>,
    /// The app's activity that was last in front.
    activity: String,
    /// The step that has been taken, and whose outcome is not known yet.
    pending: Option<(Step, Option<Slot>)>,
    next_index: u64,
    failed_actions: u32,
    is_graph_unreachable: bool,
    next_check_up: Instant,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(
        shard: &'a Shard,
        phone: &'a mut dyn Phone,
        services: &'a Services,
        recorder: &'a mut Recorder,
        graph: Box<dyn GraphSession>,
        home_package: Option<String>,
    ) -> Self {
        Self {
            shard,
            phone,
            services,
            recorder,
            graph,
            strategy: new_strategy(
                shard.lease.strategy,
                &shard.campaign.spec.exploration,
                shard.seed_for("strategy"),
            ),
            recovery: Recovery::default(),
            counsel: Counsel::default(),
            logbook: Logbook::default(),
            triager: Triager::default(),
            explored: Duration::ZERO,
            is_triage_due: false,
            is_replaying: false,
            advice: None,
            home_package,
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
        let mut next = Move::launch("start the app");
        loop {
            next = match self.step(next).await {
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
        let began = Instant::now();
        self.act(next).await?;
        let next = self.look().await?;
        self.check_up().await?;
        self.explored += began.elapsed();
        Ok(next)
    }

    fn step_time(&self) -> Duration {
        self.explored.div_f64(self.shard.steps.load(Ordering::Relaxed).max(1) as f64)
    }

    async fn triage(&mut self) -> Result<(), Halt> {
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
        }
        self.graph.record(Change::Mustered(-1));
        if let Err(error @ GraphError::Unreachable(_)) = self.graph.leave().await {
            self.incident(IncidentKind::GraphUnreachable, error.to_string())?;
        }
        Ok(())
    }

    async fn act(&mut self, next: Move) -> Result<(), Halt> {
        let Move { choice: Choice { action, slot, reason, .. }, from, target, footprint } = next;
        let (index, cost) = (self.next_index, action.cost());
        if from.is_some() && self.recorder.wants_screenshots() {
            // A phone that is gone fails the action too, which is where that is handled.
            if let Ok(Some(screenshot)) = self.phone.screenshot().await {
                self.recorder.hold(index, screenshot);
            }
        }
        self.check_budget(cost)?;
        self.shard.steps.fetch_add(cost, Ordering::Relaxed);
        self.next_index += 1;
        let (at_ms, reason) = (self.shard.campaign.elapsed_ms(), reason.to_owned());
        let step = Step {
            index,
            at_ms,
            from,
            action: action.clone(),
            target,
            reason,
            advice: self.advice.take(),
            outcome: Outcome::Unknown,
        };
        self.pending = Some((step, slot));
        self.strategy.notice(&action);
        match footprint {
            _ if action == Action::Launch => self.logbook.launch(),
            Some((state, step)) => self.logbook.take(state, step),
            None => {}
        }
        match self.phone.perform(&action).await {
            Ok(()) => self.failed_actions = 0,
            Err(error) => {
                self.failed_actions += 1;
                if self.failed_actions == MAX_FAILED_ACTIONS {
                    return Err(error.into());
                }
                self.get_over(error, IncidentKind::ActionFailed).await?;
            }
        }
        sleep(self.shard.campaign.spec.exploration.throttle * cost as u32).await;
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
            match self.phone.observe().await {
                Ok(observation) => {
                    if let Some(next) = self.respond(&observation, looks_left > 0).await? {
                        return Ok(next);
                    }
                }
                Err(error) => self.get_over(error, IncidentKind::DumpFailed).await?,
            }
            sleep(LOOK_AGAIN_AFTER).await;
        }
        self.leave_outside(Situation::Unreadable, None).await
    }

    /// Returns nothing if it is better to look again.
    async fn respond(
        &mut self,
        observation: &Observation,
        may_look_again: bool,
    ) -> Result<Option<Move>, Halt> {
        let mut screen = match Screen::parse(&observation.xml) {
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
        let has_crashed = self.conclude(outcome, None).await?;
        let mut choice = self.recovery.outside(situation, screen, has_crashed)?;
        if screen.is_some_and(|screen| !permits(screen, &choice.action)) {
            choice = refused();
        }
        let target = choice.node.zip(screen).map(|(node, screen)| screen.describe(node));
        Ok(Move { choice, from: None, target, footprint: None })
    }

    async fn explore(
        &mut self,
        screen: &Screen<'_>,
        resumed: Option<&Component>,
    ) -> Result<Move, Halt> {
        if let Some(resumed) =
            resumed.filter(|resumed| resumed.package == self.shard.campaign.spec.package.as_str())
        {
            self.activity.clone_from(&resumed.class);
        }
        let (abstraction, lessons) =
            self.strategy.perceive(screen, &self.activity, &self.graph.replica().read());
        lessons.into_iter().for_each(|lesson| self.graph.record(lesson));
        let Abstraction { state, activity, .. } = abstraction;
        let id = self.recorder.screen(screen, &self.activity, state)?;
        self.graph.record(Change::Visited(state, activity));
        {
            let mut discoveries = self.shard.campaign.discoveries.lock();
            discoveries.states =
                discoveries.states.max(self.graph.replica().read().state_count() as u64);
            discoveries.activities.extend((!self.activity.is_empty()).then_some(activity));
        }
        let has_hung =
            self.conclude(Outcome::Screen(id), Some(Destination::State(state, activity))).await?;
        let road = self.logbook.arrive(state, self.graph.replica().read().roads());
        road.into_iter().for_each(|road| self.graph.record(road));
        self.check_budget(1)?;
        self.is_triage_due =
            self.triager.is_due(self.shard, self.graph.replica().read().cases(), self.step_time());
        let choice = match self.recovery.in_app(state) {
            _ if self.is_triage_due => Choice::blind(Action::Launch, "triage is due"),
            _ if has_hung => Choice::blind(Action::Launch, "the app stopped responding"),
            Some(restart) => restart,
            None => self.decide(screen, &abstraction).await?,
        };
        let step = ReplayStep::of(screen, &self.activity, &choice.action, choice.node);
        let target = choice.node.map(|node| screen.describe(node));
        Ok(Move { choice, from: Some(id), target, footprint: Some((state, step)) })
    }

    async fn decide(
        &mut self,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
    ) -> Result<Choice, Halt> {
        let replica = self.graph.replica().clone();
        let question = self.strategy.question(View { screen, abstraction, graph: &replica.read() });
        let prediction = self.ask(question).await?;
        let lessons = self
            .strategy
            .study(View { screen, abstraction, graph: &replica.read() }, prediction.as_ref());
        lessons.into_iter().for_each(|lesson| self.graph.record(lesson));
        let Proposal { mut contested, otherwise } = self
            .strategy
            .propose(View { screen, abstraction, graph: &replica.read() }, prediction.as_ref());
        contested.retain(|choice| choice.slot.is_some() && permits(screen, &choice.action));
        let wanted: Vec<_> = contested.iter().filter_map(|choice| choice.slot).collect();
        let answer = self.graph.exchange(&wanted).await;
        let was_unreachable = std::mem::replace(&mut self.is_graph_unreachable, answer.is_err());
        let won = match answer {
            Ok(won) => won,
            Err(fenced @ GraphError::Fenced) => return Err(Halt::Released(fenced.to_string())),
            // Trying an action twice costs less than standing still.
            Err(unreachable) => {
                if !was_unreachable {
                    self.incident(IncidentKind::GraphUnreachable, unreachable.to_string())?;
                }
                Some(0)
            }
        };
        let choice =
            won.and_then(|position| contested.into_iter().nth(position)).unwrap_or(otherwise);
        let choice = if permits(screen, &choice.action) { choice } else { refused() };
        let lesson =
            self.strategy.commit(View { screen, abstraction, graph: &replica.read() }, &choice);
        if let Some(change) = lesson {
            self.graph.record(change);
        }
        Ok(choice)
    }

    async fn ask(&mut self, question: Option<Request>) -> Result<Option<Prediction>, Halt> {
        let (Some(request), Some(advisor)) = (question, &self.services.advisor) else {
            return Ok(None);
        };
        let (model, at_ms) =
            (&self.shard.campaign.spec.exploration.model, self.shard.campaign.elapsed_ms());
        let (prediction, record) =
            self.counsel.ask(advisor.as_ref(), model, request, at_ms).await?;
        record.iter().try_for_each(|record| self.recorder.write(record))?;
        self.advice = Some(if prediction.is_some() { Advice::Given } else { Advice::Missed });
        Ok(prediction)
    }

    /// Records the pending step and the phone's news. `in_app` is where the step led, if it stayed
    /// in the app. Returns whether the app has died or hung.
    async fn conclude(
        &mut self,
        outcome: Outcome,
        in_app: Option<Destination>,
    ) -> Result<bool, Halt> {
        let news = self.phone.news(in_app.is_none()).await;
        // A crash that leaves the app in front was a side process's, or Android has restarted it.
        let is_dead = news
            .crashes
            .iter()
            .any(|logged| in_app.is_none() || logged.crash.kind == CrashKind::Anr);
        if let Some((step, slot)) = self.pending.take() {
            self.recorder.write(&Record::Step(Step {
                outcome: if is_dead { Outcome::Crashed } else { outcome },
                ..step
            }))?;
            let destination =
                if is_dead { Destination::Crash } else { in_app.unwrap_or(Destination::Outside) };
            if let Some(slot) = slot {
                self.graph.record(Change::Moved(slot, destination));
            }
        }
        for (kind, detail) in news.incidents {
            self.incident(kind, detail)?;
        }
        news.crashes.into_iter().try_for_each(|logged| self.record_crash(logged))?;
        Ok(is_dead)
    }

    fn record_crash(&mut self, logged: LoggedCrash) -> Result<(), Halt> {
        let (signature, at_ms) = (logged.crash.signature, self.shard.campaign.elapsed_ms());
        let (earlier, is_filed) = {
            let graph = self.graph.replica().read();
            (graph.occurrences(signature), graph.cases().has(signature))
        };
        self.graph.record(Change::Crashed(signature));
        let case = (!is_filed).then(|| self.logbook.case(&logged.crash));
        let place = logged.crash.location.as_deref().unwrap_or("an unknown place");
        let words = format!("{} at {}", logged.crash.error.escape_debug(), place.escape_debug());
        self.recorder.crash(logged, at_ms, self.next_index.checked_sub(1), earlier)?;
        if let Some(case) = case {
            let steps = self.logbook.steps().cloned().collect();
            self.recorder.as_found(signature, at_ms, steps, case.length)?;
            self.graph.record(Change::Filed(Arc::new(case)));
        }
        // After the trace has it, since a crash is announced only with its evidence.
        if self.shard.campaign.discoveries.lock().crashes.insert(signature) {
            tracing::info!(phone = %self.shard.lease.serial, "new crash: {words}");
        }
        Ok(())
    }

    async fn get_over(&mut self, error: PhoneError, kind: IncidentKind) -> Result<(), Halt> {
        match error {
            PhoneError::Failed(why) => self.incident(kind, why),
            PhoneError::Refused(why) => Err(Halt::Unfit(why)),
            PhoneError::Gone(why) => {
                self.incident(IncidentKind::PhoneLost, why)?;
                self.phone.reconnect(RECONNECT_PATIENCE).await?;
                self.incident(IncidentKind::PhoneReturned, String::new())
            }
        }
    }

    async fn check_up(&mut self) -> Result<(), Halt> {
        if let Some(why) = self.services.link.congestion() {
            return Err(Halt::Released(why));
        }
        if Instant::now() < self.next_check_up {
            return Ok(());
        }
        self.next_check_up = Instant::now() + CHECK_UP_EVERY;
        self.record_score().await?;
        // A phone that does not answer fails the next action, which is where that is handled.
        let health = self.phone.health().await.unwrap_or_default();
        self.services.health.complaint(health, false).map_or(Ok(()), |why| Err(Halt::Released(why)))
    }

    async fn record_score(&mut self) -> Result<(), Halt> {
        let score = self.phone.score().await;
        if !score.is_empty() {
            self.recorder.write(&Record::Score(score))?;
        }
        Ok(())
    }

    fn incident(&mut self, kind: IncidentKind, detail: String) -> Result<(), Halt> {
        let phone = &self.shard.lease.serial;
        match kind {
            IncidentKind::DumpFailed | IncidentKind::ActionFailed | IncidentKind::ScreenLocked => {
                tracing::debug!(%phone, "{kind}: {detail}");
            }
            IncidentKind::PhoneReturned => tracing::info!(%phone, "{kind}"),
            _ => tracing::warn!(%phone, "{kind}: {detail}"),
        }
        let at_ms = self.shard.campaign.elapsed_ms();
        Ok(self.recorder.write(&Record::Incident(Incident { at_ms, kind, detail }))?)
    }
}

fn refused() -> Choice {
    Choice::blind(Action::Back, "the guard refused the chosen action")
}
