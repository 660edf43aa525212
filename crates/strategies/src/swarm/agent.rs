//! One phone of the swarm: it charts what it sees, and follows its plan while that holds.

use std::collections::BTreeSet;

use rand::RngExt;
use tapswarm_core::{
    Abstraction, Action, ActionKind, Exploration, Random, Screen, StateId, SwarmPart,
};
use tapswarm_graph::{Atlas, Change, Destination, Graph, Offer, Opening, PlaceIndex, Slot};
use tapswarm_mubot::{Prediction, Request};

use super::guesses::{ModelPrior, apply_earlier_campaigns};
use super::looks;
use super::moves::Mover;
use super::planner::{Leg, Planner, Route, Start};
use super::survey::Survey;
use super::trail::{Deed, Trail};
use crate::{Choice, Proposal, Strategy, View, permits};

/// An action at hand is taken if its chance is this share of the campaign's recent finds for each
/// step: better ones can wait, and coming back for this one would cost more than it does now.
const WORTH_STAYING: f32 = 0.28;
const SLOWEST_PACE: f32 = 0.02;
const FOCUS_BOOST: f32 = 4.0;

pub(crate) struct Swarm {
    random: Random,
    /// Tells this phone's claims from the others'.
    phone: u64,
    without: BTreeSet<SwarmPart>,
    wants_scores: bool,
    trail: Trail,
    planner: Planner,
    model: ModelPrior,
    survey: Option<Survey>,
    route: Option<Route>,
    heading: Option<StateId>,
    /// A Back that was followed by a launch, and so closed the app.
    fatal_back: Option<Slot>,
}

impl Swarm {
    pub(crate) fn new(mut random: Random, settings: &Exploration) -> Self {
        Self {
            phone: random.random(),
            random,
            without: settings.without.clone(),
            wants_scores: !settings.model.is_paper_only(),
            trail: Trail::default(),
            planner: Planner::default(),
            model: ModelPrior::default(),
            survey: None,
            route: None,
            heading: None,
            fatal_back: None,
        }
    }

    fn has(&self, part: SwarmPart) -> bool {
        !self.without.contains(&part)
    }

    fn chance<'a>(&self, atlas: &'a Atlas) -> impl Fn(&Opening) -> f32 + use<'a> {
        let (learns, retries) = (self.has(SwarmPart::Learning), self.has(SwarmPart::Retries));
        move |opening| match opening.tries {
            0 if !learns => opening.prior / (1.0 + opening.prior),
            1.. if !retries => 0.0,
            _ => atlas.chance(opening),
        }
    }

    fn is_another_phones(&self, atlas: &Atlas, place: PlaceIndex) -> bool {
        self.has(SwarmPart::Claims) && atlas.is_claimed_by_another(place, self.phone)
    }

    /// What the engine cannot record of the last step.
    fn lesson_of_arrival(&self, state: StateId, arrival: Destination) -> Option<Change> {
        match self.trail.deed {
            Deed::Launch => Some(Change::Launched(state)),
            Deed::Took(back, ActionKind::Back) if self.trail.previous() == Some(state) => {
                Some(Change::Returned(back))
            }
            Deed::Took(back, ActionKind::Back) => Some(Change::Moved(back, arrival)),
            Deed::Took(..) | Deed::Other => None,
        }
    }

    /// Nothing, if the phone is to work where it is.
    fn next_leg(&mut self, view: View<'_>, here: PlaceIndex) -> Option<Leg> {
        let (atlas, chance) = (view.graph.atlas(), self.chance(view.graph.atlas()));
        let best = atlas.place(here).openings.iter().map(&chance).fold(0.0, f32::max);
        let is_worth_staying = best > WORTH_STAYING * atlas.pace().max(SLOWEST_PACE);
        if (is_worth_staying && !self.is_another_phones(atlas, here))
            || !self.has(SwarmPart::Travel)
        {
            self.route = Some(Route { goal: here, legs: Vec::new() });
            return None;
        }
        self.planned_leg(view, here).or_else(|| {
            let start = Start {
                atlas,
                here,
                trail: &self.trail,
                phone: self.has(SwarmPart::Claims).then_some(self.phone),
                is_on_screen: &|action| view.candidate(action).is_some(),
                chance: &chance,
            };
            self.route.insert(self.planner.plan(&start)).legs.last().map(|&(_, leg)| leg)
        })
    }

    /// Nothing if the phone has strayed, the last leg did not work, or the goal is no longer its own.
    fn planned_leg(&mut self, view: View<'_>, here: PlaceIndex) -> Option<Leg> {
        let is_lost = |route: &Route| self.is_another_phones(view.graph.atlas(), route.goal);
        let is_lost = self.route.as_ref().is_some_and(is_lost);
        let route = self.route.as_mut().filter(|_| !is_lost)?;
        let position = route.legs.iter().rposition(|&(from, _)| from == here)?;
        let has_failed = position + 1 == route.legs.len() && !self.trail.has_typed();
        route.legs.truncate(position + 1);
        let leg = route.legs[position].1;
        let is_gone = matches!(leg, Leg::Take(action) if view.candidate(action).is_none());
        (!is_gone && !has_failed).then_some(leg)
    }
}

impl Strategy for Swarm {
    fn perceive(
        &mut self,
        screen: &Screen<'_>,
        activity: &str,
        graph: &Graph,
    ) -> (Abstraction, Vec<Change>) {
        let coarse = Abstraction::of(screen, activity);
        let mut survey = Survey::of(screen, &coarse, &|action| permits(screen, action));
        let (state, changes) = if self.has(SwarmPart::Texts) {
            looks::refine(coarse.state, &survey, &self.trail, graph)
        } else {
            (coarse.state, Vec::new())
        };
        let candidates = std::mem::take(&mut survey.candidates);
        self.survey = Some(survey);
        (Abstraction { state, activity: coarse.activity, candidates }, changes)
    }

    fn question(&mut self, view: View<'_>) -> Option<Request> {
        self.has(SwarmPart::Model).then(|| self.model.question(view, self.wants_scores))?
    }

    fn study(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Vec<Change> {
        let (&Abstraction { state, activity, ref candidates }, atlas) =
            (view.abstraction, view.graph.atlas());
        self.trail.rename(|it| atlas.find(it).map_or(it, |index| atlas.place(index).state));
        let closing = self.fatal_back.take().map(|back| Change::Moved(back, Destination::Outside));
        let mut changes: Vec<_> = closing.into_iter().collect();
        changes.extend(self.lesson_of_arrival(state, Destination::State(state, activity)));
        self.trail.arrive(state);

        let known = atlas.find(state).map_or(&[][..], |index| &atlas.place(index).openings);
        let absent = known.iter().filter(|it| view.candidate(it.action).is_none());
        changes.extend(absent.map(|it| Change::Missed(view.slot(it.action))));
        let is_new = |index: &usize| known.iter().all(|it| it.action != candidates[*index].id);
        let offer = |index| Some(self.survey.as_ref()?.offer(index, state.0));
        let mut offers: Vec<Offer> =
            (0..candidates.len()).filter(is_new).filter_map(offer).collect();
        if let Some(prediction) = prediction {
            self.model.apply(view, prediction, &mut offers);
        }
        apply_earlier_campaigns(view.graph, &mut offers);
        if view.screen.ruling().is_focus {
            offers.iter_mut().for_each(|offer| offer.prior *= FOCUS_BOOST);
        }
        changes.extend((!offers.is_empty()).then_some(Change::Charted(state, offers)));
        changes
    }

    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        let atlas = view.graph.atlas();
        let Some(here) = atlas.find(view.abstraction.state) else {
            return Choice::blind(Action::Back, "the graph has refused this state").into();
        };
        let (leg, chance) = (self.next_leg(view, here), self.chance(atlas));
        let mut mover = Mover {
            view,
            place: atlas.place(here),
            fills_forms: self.has(SwarmPart::Forms),
            trail: &self.trail,
            random: &mut self.random,
        };
        match leg {
            Some(leg) => mover.travel(leg).into(),
            None => mover.work(chance),
        }
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        let kind = choice.action.kind();
        let mut backs = view.abstraction.candidates.iter().filter(|_| kind == ActionKind::Back);
        let slot = choice.slot.or_else(|| Some(view.slot(backs.find(|it| it.kind == kind)?.id)));
        self.trail.deed = slot.map_or(Deed::Other, |slot| Deed::Took(slot, kind));
        if let Some(field) = slot.filter(|_| kind == ActionKind::Text) {
            self.trail.fill(field.action);
        }
        self.model.remember(view, &choice.action);
        let goal = view.graph.atlas().place(self.route.as_ref()?.goal).state;
        (self.heading.replace(goal) != Some(goal)).then_some(Change::Heading(self.phone, goal))
    }

    fn overruled(&mut self, action: &Action) {
        if matches!(action, Action::Open { .. }) {
            self.trail = Trail::default();
        }
        self.trail.deed = Deed::Other;
    }

    fn notice(&mut self, action: &Action) {
        if *action == Action::Launch
            && let Deed::Took(back, ActionKind::Back) = std::mem::take(&mut self.trail).deed
        {
            self.fatal_back = Some(back);
        }
    }
}
