//! The decide stage: ask steering and the pilot, then the model and the strategy, and claim an action.

use tapswarm_aim::Pilot;
use tapswarm_core::trace::{Advice, IncidentKind, Record};
use tapswarm_core::{Abstraction, Action, Screen, seeded};
use tapswarm_strategies::{
    Choice, Perception, Proposal, SteeringOverrides, Strategy, View, permits,
};

use crate::app::Snapshot;
use crate::halt::{Halt, unless_fenced};
use crate::metrics::METRICS;
use crate::model_client::ModelClient;
use crate::phone_run::PhoneRun;
use crate::step::{Arrival, Decision, PlannedStep, StepResult};
use crate::step_timer::{Phase, StepTimer};
use crate::trace::StepRecorder;

const USUAL_DISTURBANCE_PERCENT: u8 = 2;

pub(crate) struct Decider<'a> {
    strategy: Box<dyn Strategy>,
    overrides: SteeringOverrides,
    /// Absent unless the campaign aims at something.
    pilot: Option<Pilot<'a>>,
    model: ModelClient,
    is_graph_unreachable: bool,
}

impl<'a> Decider<'a> {
    pub(crate) fn new(
        run: &PhoneRun<'_>,
        strategy: Box<dyn Strategy>,
        pilot: Option<Pilot<'a>>,
    ) -> Self {
        let steering = &run.app.campaign.file.steering;
        let mut disturbances: Vec<_> =
            steering.disturbances.iter().map(|kind| kind.action()).collect();
        if run.app.info().serial.is_networked() {
            disturbances.retain(|action| !matches!(action, Action::Network { .. }));
        }
        let overrides = SteeringOverrides::new(
            // The word is part of the seed, so another would change what each seed does.
            seeded(run.shard.seed_for("nudger")),
            steering.links.clone(),
            disturbances,
            steering.disturbance_rate.unwrap_or(USUAL_DISTURBANCE_PERCENT),
        );
        Self {
            strategy,
            overrides,
            pilot,
            model: ModelClient::default(),
            is_graph_unreachable: false,
        }
    }

    /// The strategy says which state a screen is.
    pub(crate) fn perceive(
        &mut self,
        recorder: &mut StepRecorder<'_>,
        snapshot: &Snapshot,
        screen: &Screen<'_>,
    ) -> Perception {
        recorder.follow_activity(snapshot);
        self.strategy.perceive(screen, &recorder.activity, &recorder.graph.replica().read())
    }

    pub(crate) async fn decide(
        &mut self,
        run: &mut PhoneRun<'_>,
        timer: &mut StepTimer,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
    ) -> Result<Decision, Halt> {
        if let Some(choice) = self.overrides.choose() {
            self.strategy.overruled(&choice.action);
            return Ok(choice.into());
        }
        let replica = run.recorder.graph.replica().clone();
        let piloted =
            self.pilot(&run.recorder, View { screen, abstraction, graph: &replica.read() });
        if let Some(choice) = piloted {
            // The strategy charts the screen and learns from the step, as if it had chosen it.
            let changes =
                self.strategy.study(View { screen, abstraction, graph: &replica.read() }, None);
            run.recorder.share(changes);
            let choice = self.claim(&mut run.recorder, choice.into()).await?;
            return Ok(Decision { choice, is_from_strategy: true, advice: None });
        }
        let question = self.strategy.question(View { screen, abstraction, graph: &replica.read() });
        let (mut prediction, mut advice) = (None, None);
        if let Some((request, advisor)) = question.zip(run.services.advisor.as_deref()) {
            timer.enter(Phase::Model);
            prediction = self.model.ask(advisor, request, &mut run.recorder, timer.span()).await?;
            timer.enter(Phase::Decide);
            advice = Some(if prediction.is_some() { Advice::Given } else { Advice::Missed });
        }
        let (strategy, prediction) = (&mut self.strategy, prediction.as_ref());
        let changes =
            strategy.study(View { screen, abstraction, graph: &replica.read() }, prediction);
        run.recorder.share(changes);
        run.recorder.script(strategy.finished_script())?;
        let mut proposal =
            strategy.propose(View { screen, abstraction, graph: &replica.read() }, prediction);
        proposal
            .contested
            .retain(|choice| choice.slot.is_some() && permits(screen, &choice.action));
        timer.enter(Phase::Claim);
        let choice = self.claim(&mut run.recorder, proposal).await?;
        timer.enter(Phase::Decide);
        Ok(Decision { choice, is_from_strategy: true, advice })
    }

    /// Whoever has turned the display turns it back first.
    fn pilot(&mut self, recorder: &StepRecorder<'_>, view: View<'_>) -> Option<Choice> {
        let here = recorder.survey.here()?;
        self.pilot.as_mut()?.choose(view, here, &mut recorder.shard.campaign.atlas.lock())
    }

    /// Also publishes what the phone has recorded.
    async fn claim(
        &mut self,
        recorder: &mut StepRecorder<'_>,
        proposal: Proposal,
    ) -> Result<Choice, Halt> {
        let wanted: Vec<_> = proposal.contested.iter().filter_map(|choice| choice.slot).collect();
        let answer = unless_fenced(recorder.graph.exchange(&wanted).await)?;
        let was_unreachable = std::mem::replace(&mut self.is_graph_unreachable, answer.is_err());
        match &answer {
            Ok(won) if !wanted.is_empty() => {
                METRICS.claims.add(1);
                METRICS.claim_conflicts.add((*won != Some(0)).into());
            }
            Err(error) if !was_unreachable => {
                recorder.incident(IncidentKind::GraphUnreachable, error)?
            }
            _ => {}
        }
        // Trying an action twice costs less than standing still.
        let won = answer.unwrap_or(Some(0));
        Ok(won
            .and_then(|position| proposal.contested.into_iter().nth(position))
            .unwrap_or(proposal.otherwise))
    }

    /// Tells the strategy what the guard has left of its choice.
    pub(crate) fn commit(
        &mut self,
        recorder: &mut StepRecorder<'_>,
        screen: &Screen<'_>,
        Arrival { abstraction, place, .. }: &Arrival,
        Decision { mut choice, is_from_strategy, advice }: Decision,
    ) -> PlannedStep {
        if is_from_strategy {
            let replica = recorder.graph.replica();
            let change =
                self.strategy.commit(View { screen, abstraction, graph: &replica.read() }, &choice);
            recorder.share(change);
        }
        self.overrides.replace_text(screen, &mut choice.action);
        let planned = PlannedStep::in_app(choice, screen, &recorder.activity, *place);
        PlannedStep { advice, motif: self.strategy.motif_step(), ..planned }
    }

    pub(crate) fn notice(&mut self, planned: &PlannedStep) {
        self.strategy.notice(&planned.choice.action, planned.replay_step());
        self.overrides.notice(&planned.choice.action);
        let is_in_app = planned.origin.is_some() || planned.choice.action == Action::Launch;
        if let Some(pilot) = self.pilot.as_mut().filter(|_| is_in_app) {
            pilot.notice(&planned.choice.action);
        }
        if planned.clears_data {
            self.strategy.notice_cleared_data();
        }
    }

    pub(crate) fn notice_failure(&mut self, action: &Action) {
        self.strategy.overruled(action);
    }

    pub(crate) fn notice_result(
        &mut self,
        recorder: &mut StepRecorder<'_>,
        result: &StepResult,
        is_in_app: bool,
    ) -> Result<(), Halt> {
        self.strategy.notice_code(&result.code.lines);
        result.crashes.iter().for_each(|&crash| self.strategy.notice_crash(crash));
        let Some(pilot) = &mut self.pilot else { return Ok(()) };
        pilot.notice_code(&result.code.methods);
        if let Some(here) = recorder.survey.here().filter(|_| is_in_app) {
            pilot.arrive(here, &mut recorder.shard.campaign.atlas.lock());
        }
        self.record_aim(recorder)
    }

    pub(crate) fn record_aim(&mut self, recorder: &mut StepRecorder<'_>) -> Result<(), Halt> {
        let news = self.pilot.as_mut().and_then(Pilot::take_news);
        Ok(news.map_or(Ok(()), |news| recorder.trace.write(Record::Aim(news)))?)
    }

    pub(crate) fn wants_clean_start(&self) -> bool {
        self.strategy.wants_clean_start()
    }
}
