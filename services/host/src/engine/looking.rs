//! The step's second half: read the screen, tell where the phone is, and settle on the next move.

use tapswarm_core::trace::{IncidentKind, Outcome};
use tapswarm_core::{Abstraction, Action, Component, ReplayStep, Screen};
use tapswarm_graph::Change;
use tapswarm_phone::Observation;
use tapswarm_strategies::{Choice, permits};

use super::decision::refused;
use super::explorer::Explorer;
use super::halt::Halt;
use super::moves::{Move, Place};
use super::recovery::{LOOK_AGAIN_AFTER, LOOKS_PER_STEP};
use super::situation::Situation;
use super::stopwatch::Phase;

impl Explorer<'_> {
    /// Reads the screen, ends the pending step with what it shows, and settles on the next move.
    pub(super) async fn look(&mut self) -> Result<Move, Halt> {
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
            self.phone.settle(LOOK_AGAIN_AFTER).await;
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
        let mut choice = self
            .recovery
            .outside(situation, screen, has_crashed)
            .map_err(|halt| self.limits.explain(halt))?;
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
        self.limits.forget_last();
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
