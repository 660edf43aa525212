//! The step's middle: ask the model and the strategy, claim an action, and guard it.

use tapswarm_core::trace::{Advice, IncidentKind};
use tapswarm_core::{Abstraction, Action, Author, Screen};
use tapswarm_graph::GraphError;
use tapswarm_mubot::{Prediction, Request};
use tapswarm_strategies::{Choice, Proposal, View, permits};
use tracing::Instrument;

use super::explorer::Explorer;
use super::halt::Halt;
use super::stopwatch::Phase;
use crate::metrics::METRICS;

impl Explorer<'_> {
    pub(super) async fn decide(
        &mut self,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
    ) -> Result<Choice, Halt> {
        let mut choice = match self.nudger.nudge(screen, abstraction) {
            Some(nudge) => {
                self.strategy.overruled(&nudge.action);
                nudge
            }
            None => self.follow_strategy(screen, abstraction).await?,
        };
        self.nudger.reword(screen, &mut choice.action);
        Ok(choice)
    }

    async fn follow_strategy(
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
        if let Some((fitness, is_on_front)) = self.strategy.finished_suite() {
            let steps = self.scribe.before_last_launch();
            if is_on_front {
                self.record_script(Author::Sapienz(fitness), steps)?;
            }
        }
        let Proposal { mut contested, otherwise } = self
            .strategy
            .propose(View { screen, abstraction, graph: &replica.read() }, prediction.as_ref());
        contested.retain(|choice| choice.slot.is_some() && permits(screen, &choice.action));
        let wanted: Vec<_> = contested.iter().filter_map(|choice| choice.slot).collect();
        self.stopwatch.enter(Phase::Claim);
        let answer = self.graph.exchange(&wanted).await;
        self.stopwatch.enter(Phase::Decide);
        if let (Ok(won), [_, ..]) = (&answer, wanted.as_slice()) {
            METRICS.claims.add(1);
            METRICS.claim_conflicts.add((*won != Some(0)).into());
        }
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
        self.stopwatch.enter(Phase::Model);
        let asking = self.counsel.ask(advisor.as_ref(), model, request, at_ms);
        let (prediction, record) = asking.instrument(self.stopwatch.span()).await?;
        self.stopwatch.enter(Phase::Decide);
        record.iter().try_for_each(|record| self.recorder.write(record))?;
        self.advice = Some(if prediction.is_some() { Advice::Given } else { Advice::Missed });
        Ok(prediction)
    }
}

pub(super) fn refused() -> Choice {
    Choice::blind(Action::Back, "the guard refused the chosen action")
}
