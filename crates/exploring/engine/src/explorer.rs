//! The step loop, with a strategy choosing.

use std::convert::Infallible;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapswarm_aim::Pilot;
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{Action, Screen};
use tapswarm_phone::PhoneError;
use tapswarm_strategies::{Choice, Strategy};
use tokio::time::{Instant, sleep};

use crate::app::{Situation, Snapshot};
use crate::decider::Decider;
use crate::halt::Halt;
use crate::phone_run::PhoneRun;
use crate::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};
use crate::step::{Arrival, Decision, PlannedStep, aim, guard};
use crate::step_timer::{Phase, StepTimer};

const WAIT_FOR_CHECKS: Duration = Duration::from_secs(120);
const LOOK_FOR_CHECKS_EVERY: Duration = Duration::from_millis(500);

pub(crate) struct Explorer<'r, 'a> {
    run: &'r mut PhoneRun<'a>,
    decider: Decider<'a>,
    timer: StepTimer,
    /// The time that exploring has taken, up to the last action.
    explored: Duration,
    acted_at: Instant,
    /// Looks at the screen since that action that could not be used.
    failed_looks: u32,
}

/// Why a step ends before it has acted.
#[derive(derive_more::From)]
enum Detour {
    Halt(Halt),
    PhoneTrouble(PhoneError),
    LookAgain,
    Triage,
    Baseline,
}

/// Where the last action has led.
enum Position<'s> {
    InApp(Arrival),
    Outside { situation: Situation<'s>, has_crashed: bool },
}

impl<'r, 'a> Explorer<'r, 'a> {
    pub(crate) fn new(
        run: &'r mut PhoneRun<'a>,
        strategy: Box<dyn Strategy>,
        pilot: Option<Pilot<'a>>,
    ) -> Self {
        let (decider, timer) = (Decider::new(run, strategy, pilot), StepTimer::default());
        Self {
            run,
            decider,
            timer,
            explored: Duration::ZERO,
            acted_at: Instant::now(),
            failed_looks: 0,
        }
    }

    async fn step(&mut self) -> Result<(), Detour> {
        self.timer.start(self.run, Phase::Observe);
        let (app, with_picture) = (&mut self.run.app, self.run.shard.settings().screenshots > 0);
        let observation = app.observe(with_picture).await?;
        let dump = app.redact(observation);
        let snapshot = Snapshot::parse(dump);
        let snapshot = app.await_readiness(snapshot, false).await?;
        let snapshot = app.run_scripts(snapshot).await?;
        let snapshot = app.apply_rules(snapshot).await?;

        let may_look_again = self.failed_looks + 1 < LOOKS_PER_STEP;
        let screen =
            self.run.usable_screen(&snapshot, may_look_again).await?.ok_or(Detour::LookAgain)?;
        let position = self.record(&snapshot, screen).await?;
        let decision = self.decide(screen, &position).await?;
        let decision = guard(screen, aim(screen, decision));
        let planned = self.commit(screen, &position, decision);
        self.check_up().await?;
        let action = self.act(planned, Some(&snapshot)).await?;
        self.settle(&action).await;
        Ok(())
    }

    /// May be cancelled at any point; [`PhoneRun::wind_up`] records what was left open.
    pub(crate) async fn explore(mut self) -> Result<Infallible, Halt> {
        self.decider.record_aim(&mut self.run.recorder)?;
        self.run.replay_baseline(false).await?;
        let Err(halt) = self.take_steps().await;
        if halt == Halt::Budget && self.run.shard.lease_check.check().is_ok() {
            self.finish().await?;
        }
        Err(halt)
    }

    /// Triage, and then the replays that only this kind of phone can try.
    async fn finish(&mut self) -> Result<(), Halt> {
        self.run.replay_baseline(true).await?;
        self.triage().await?;
        self.run.recorder.report_presence(false);
        let give_up = Instant::now() + WAIT_FOR_CHECKS;
        while self.run.expects_checks() && Instant::now() < give_up {
            sleep(LOOK_FOR_CHECKS_EVERY).await;
            self.triage().await?;
        }
        Ok(())
    }

    async fn take_steps(&mut self) -> Result<Infallible, Halt> {
        self.start_over("start the app").await?;
        loop {
            match self.step().await {
                Ok(()) => {}
                Err(Detour::Halt(halt)) => return Err(halt),
                Err(Detour::LookAgain) => self.wait_to_look_again().await?,
                Err(Detour::PhoneTrouble(error)) => {
                    self.run.recover(error, IncidentKind::DumpFailed).await?;
                    self.wait_to_look_again().await?;
                }
                Err(Detour::Baseline) => {
                    self.timer.stop();
                    self.run.replay_baseline(false).await?;
                    self.start_over("back to exploring, after a baseline's replay").await?;
                }
                Err(Detour::Triage) => {
                    self.check_up().await?;
                    self.triage().await?;
                    self.start_over("back to exploring, after triage").await?;
                }
            }
        }
    }

    /// Ends the last step with what the screen shows.
    async fn record<'s>(
        &mut self,
        snapshot: &'s Snapshot,
        screen: &Screen<'_>,
    ) -> Result<Position<'s>, Halt> {
        let situation = self.run.app.situation(snapshot);
        if situation != Situation::App {
            return Ok(Position::Outside {
                situation,
                has_crashed: self.record_outside(situation).await?,
            });
        }
        self.timer.enter(Phase::Abstract);
        let perception = self.decider.perceive(&mut self.run.recorder, snapshot, screen);
        self.timer.enter(Phase::Record);
        let (arrival, result) = self.run.record_arrival(screen, perception).await?;
        self.decider.notice_result(&mut self.run.recorder, &result, true)?;
        self.run.check_budget(1)?;
        Ok(Position::InApp(arrival))
    }

    /// Returns whether the app has crashed.
    async fn record_outside(&mut self, situation: Situation<'_>) -> Result<bool, Halt> {
        self.timer.enter(Phase::Record);
        if matches!(situation, Situation::Unreadable | Situation::Locked) {
            self.run.recorder.doubt_step();
        }
        let result = self.run.end_step(situation.outcome(), None).await?;
        self.decider.notice_result(&mut self.run.recorder, &result, false)?;
        Ok(result.has_died)
    }

    async fn decide(
        &mut self,
        screen: &Screen<'_>,
        position: &Position<'_>,
    ) -> Result<Decision, Detour> {
        self.timer.enter(Phase::Decide);
        let arrival = match position {
            Position::InApp(arrival) => arrival,
            &Position::Outside { situation, has_crashed } => {
                return Ok(self.run.way_back(situation, has_crashed)?.into());
            }
        };
        let restart = self.run.recovery.in_app(arrival.place.state);
        if self.run.is_baseline_due {
            return Err(Detour::Baseline);
        }
        if self.run.is_triage_due(self.step_time()) {
            return Err(Detour::Triage);
        }
        let hung =
            arrival.has_hung.then(|| Choice::blind(Action::Launch, "the app stopped responding"));
        Ok(match hung.or(restart) {
            Some(restart) => restart.into(),
            None => {
                self.decider.decide(self.run, &mut self.timer, screen, &arrival.abstraction).await?
            }
        })
    }

    fn commit(
        &mut self,
        screen: &Screen<'_>,
        position: &Position<'_>,
        decision: Decision,
    ) -> PlannedStep {
        match position {
            Position::InApp(arrival) => {
                self.decider.commit(&mut self.run.recorder, screen, arrival, decision)
            }
            Position::Outside { .. } => PlannedStep::outside(decision.choice, Some(screen)),
        }
    }

    async fn check_up(&mut self) -> Result<(), Halt> {
        self.run.check_up().await?;
        self.explored += self.acted_at.elapsed();
        Ok(())
    }

    async fn act(&mut self, planned: PlannedStep, seen: Option<&Snapshot>) -> Result<Action, Halt> {
        self.timer.start(self.run, Phase::Act);
        (self.acted_at, self.failed_looks) = (Instant::now(), 0);
        let action = planned.choice.action.clone();
        let clears_data = action == Action::Launch
            && self.run.shard.may_clear_data(self.run.app.info())
            && (planned.clears_data
                || self.decider.wants_clean_start()
                || self.run.recovery.wants_clean_start());
        let planned = PlannedStep { clears_data, ..planned };
        self.decider.notice(&planned);
        self.run.begin_step(planned, seen, None).await?;
        if !self.run.perform(&action, clears_data).await? {
            self.decider.notice_failure(&action);
        }
        Ok(action)
    }

    async fn settle(&mut self, action: &Action) {
        self.timer.enter(Phase::Settle);
        self.run.app.settle_after(action).await;
        self.timer.stop();
    }

    /// Replays leave data that no step of this phone's history has made.
    async fn start_over(&mut self, reason: &'static str) -> Result<(), Halt> {
        self.act_unseen(PlannedStep { clears_data: true, ..PlannedStep::launch(reason) }).await
    }

    /// For an action that needs no screen.
    async fn act_unseen(&mut self, planned: PlannedStep) -> Result<(), Halt> {
        let action = self.act(planned, None).await?;
        self.settle(&action).await;
        Ok(())
    }

    /// After the last look that a step may take, it tries to get back to the app without one.
    async fn wait_to_look_again(&mut self) -> Result<(), Halt> {
        self.timer.enter(Phase::Settle);
        self.run.app.phone().settle(LOOK_AGAIN_AFTER).await;
        self.failed_looks += 1;
        if self.failed_looks < LOOKS_PER_STEP {
            return Ok(());
        }
        let has_crashed = self.record_outside(Situation::Unreadable).await?;
        let choice = self.run.way_back(Situation::Unreadable, has_crashed)?;
        self.check_up().await?;
        self.act_unseen(PlannedStep::outside(choice, None)).await
    }

    async fn triage(&mut self) -> Result<(), Halt> {
        self.timer.stop();
        self.run.triage(self.step_time()).await
    }

    fn step_time(&self) -> Duration {
        let measured =
            self.explored.div_f64(self.run.shard.steps.load(Ordering::Relaxed).max(1) as f64);
        if self.run.app.info().is_jvm && !measured.is_zero() {
            // Its pauses take no time, but its launches do, and replays are full of those.
            return measured * 2;
        }
        measured.max(self.run.shard.settings().throttle)
    }
}
