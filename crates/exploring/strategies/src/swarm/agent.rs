//! One phone of the swarm: it charts what it sees, and follows its plan while that holds.

use std::collections::BTreeSet;

use rand::RngExt;
use tapswarm_core::{
    Abstraction, Action, ActionKind, Exploration, Random, ReplayStep, Screen, StateId, SwarmPart,
};
use tapswarm_graph::{Change, Destination, Graph, SharedState, Slot};
use tapswarm_mubot::{Prediction, Request};

use super::app_map::{ActionSpec, AppMap, Look, MapUpdate, MappedAction, PlaceIndex};
use super::back_stack::{BackStack, LastAction};
use super::inventory::Inventory;
use super::moves::ActionPicker;
use super::planner::{Leg, Planner, Query, Route};
use super::priors::{ModelPrior, apply_earlier_campaigns};
use super::recognition::Recognizer;
use crate::{Choice, Perception, Proposal, Strategy, View, permits};

/// An action at hand is taken if its chance is this share of the campaign's recent finds for each
/// step: better ones can wait, and coming back for this one would cost more than it does now.
const WORTH_STAYING: f32 = 0.35;
const SLOWEST_PACE: f32 = 0.02;
const FOCUS_BOOST: f32 = 4.0;

pub(crate) struct Swarm {
    random: Random,
    /// Tells this phone's claims from the others'.
    phone: u64,
    without: BTreeSet<SwarmPart>,
    wants_scores: bool,
    stack: BackStack,
    recognizer: Recognizer,
    planner: Planner,
    model: ModelPrior,
    inventory: Option<Inventory>,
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
            stack: BackStack::default(),
            recognizer: Recognizer::default(),
            planner: Planner::default(),
            model: ModelPrior::default(),
            inventory: None,
            route: None,
            heading: None,
            fatal_back: None,
        }
    }

    fn has(&self, part: SwarmPart) -> bool {
        !self.without.contains(&part)
    }

    fn chance<'a>(&self, app_map: &'a AppMap) -> impl Fn(&MappedAction) -> f32 + use<'a> {
        let (learns, retries) = (self.has(SwarmPart::Learning), self.has(SwarmPart::Retries));
        move |mapped| match mapped.tries {
            0 if !learns => mapped.prior / (1.0 + mapped.prior),
            1.. if !retries => 0.0,
            _ => app_map.chance(mapped),
        }
    }

    fn is_another_phones(&self, app_map: &AppMap, place: PlaceIndex) -> bool {
        self.has(SwarmPart::Claims) && app_map.is_claimed_by_another(place, self.phone)
    }

    /// What the engine cannot record of the last step.
    fn change_on_arrival(&self, state: StateId, arrival: Destination) -> Option<Change> {
        match self.stack.last_action {
            LastAction::Launch => Some(AppMap::change(MapUpdate::Launched(state))),
            LastAction::Took(back, ActionKind::Back) if self.stack.previous() == Some(state) => {
                Some(AppMap::change(MapUpdate::Returned(back)))
            }
            LastAction::Took(back, ActionKind::Back) => Some(Change::Moved(back, arrival)),
            LastAction::Took(..) | LastAction::Other => None,
        }
    }

    /// Nothing, if the phone is to work where it is.
    fn next_leg(&mut self, view: View<'_>, here: PlaceIndex) -> Option<Leg> {
        let (app_map, chance) =
            (view.graph.shared::<AppMap>(), self.chance(view.graph.shared::<AppMap>()));
        let best = app_map.place(here).actions.iter().map(&chance).fold(0.0, f32::max);
        let is_worth_staying = best > WORTH_STAYING * app_map.pace().max(SLOWEST_PACE);
        if (is_worth_staying && !self.is_another_phones(app_map, here))
            || !self.has(SwarmPart::Travel)
        {
            self.route = Some(Route { goal: here, legs: Vec::new() });
            return None;
        }
        self.planned_leg(view, here).or_else(|| {
            let query = Query {
                app_map,
                here,
                stack: &self.stack,
                phone: self.has(SwarmPart::Claims).then_some(self.phone),
                is_on_screen: &|action| view.candidate(action).is_some(),
                chance: &chance,
            };
            self.route.insert(self.planner.plan(&query)).legs.last().map(|&(_, leg)| leg)
        })
    }

    /// Nothing if the phone has strayed, the last leg did not work, or the goal is no longer its own.
    fn planned_leg(&mut self, view: View<'_>, here: PlaceIndex) -> Option<Leg> {
        let is_lost =
            |route: &Route| self.is_another_phones(view.graph.shared::<AppMap>(), route.goal);
        let is_lost = self.route.as_ref().is_some_and(is_lost);
        let route = self.route.as_mut().filter(|_| !is_lost)?;
        let position = route.legs.iter().rposition(|&(from, _)| from == here)?;
        let has_failed = position + 1 == route.legs.len() && !self.stack.has_typed();
        route.legs.truncate(position + 1);
        let leg = route.legs[position].1;
        let is_gone = matches!(leg, Leg::Take(action) if view.candidate(action).is_none());
        (!is_gone && !has_failed).then_some(leg)
    }
}

impl Strategy for Swarm {
    fn perceive(&mut self, screen: &Screen<'_>, activity: &str, graph: &Graph) -> Perception {
        let (coarse, app_map) = (Abstraction::of(screen, activity), graph.shared::<AppMap>());
        let look = Look::of(screen, coarse.state);
        let (state, changes) = if self.has(SwarmPart::Texts) {
            self.recognizer.recognize(look.clone(), &self.stack, graph)
        } else {
            (coarse.state, Vec::new())
        };
        let template = app_map.find(state).and_then(|index| app_map.template(index));
        let fixed = template.map_or(&look, |template| &template.look);
        let mut inventory =
            Inventory::of(screen, &coarse, fixed, &|action| permits(screen, action));
        let candidates = std::mem::take(&mut inventory.candidates);
        self.inventory = Some(inventory);
        let untitled =
            template.filter(|template| !template.has_title() || template.look.title != look.title);
        let same_screen =
            untitled.map(|template| [&[state], &template.merged[..]].concat()).unwrap_or_default();
        Perception {
            abstraction: Abstraction { state, activity: coarse.activity, candidates },
            changes,
            same_screen,
        }
    }

    fn question(&mut self, view: View<'_>) -> Option<Request> {
        self.has(SwarmPart::Model).then(|| self.model.question(view, self.wants_scores))?
    }

    fn study(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Vec<Change> {
        let (&Abstraction { state, activity, ref candidates }, app_map) =
            (view.abstraction, view.graph.shared::<AppMap>());
        self.stack
            .rename(|state| app_map.find(state).map_or(state, |index| app_map.place(index).state));
        let closing = self.fatal_back.take().map(|back| Change::Moved(back, Destination::Outside));
        let mut changes: Vec<_> = closing.into_iter().collect();
        changes.extend(self.change_on_arrival(state, Destination::State(state, activity)));
        self.stack.arrive(state);

        let known = app_map.find(state).map_or(&[][..], |index| &app_map.place(index).actions);
        let absent = known.iter().filter(|mapped| view.candidate(mapped.action).is_none());
        changes.extend(
            absent.map(|mapped| AppMap::change(MapUpdate::Missed(view.slot(mapped.action)))),
        );
        let is_new =
            |index: &usize| known.iter().all(|mapped| mapped.action != candidates[*index].id);
        let spec = |index| Some(self.inventory.as_ref()?.spec(index, state.0));
        let mut specs: Vec<ActionSpec> =
            (0..candidates.len()).filter(is_new).filter_map(spec).collect();
        if let Some(prediction) = prediction {
            self.model.apply(view, prediction, &mut specs);
        }
        let former_id = |action| self.inventory.as_ref()?.former_ids.get(&action).copied();
        apply_earlier_campaigns(view.graph, former_id, &mut specs);
        if view.screen.restrictions().is_focus {
            specs.iter_mut().for_each(|spec| spec.prior *= FOCUS_BOOST);
        }
        changes.extend(
            (!specs.is_empty()).then_some(AppMap::change(MapUpdate::Charted(state, specs))),
        );
        changes
    }

    fn propose(&mut self, view: View<'_>, _: Option<&Prediction>) -> Proposal {
        let app_map = view.graph.shared::<AppMap>();
        let Some(here) = app_map.find(view.abstraction.state) else {
            return Choice::blind(Action::Back, "the graph has refused this state").into();
        };
        let (leg, chance) = (self.next_leg(view, here), self.chance(app_map));
        let mut picker = ActionPicker {
            view,
            place: app_map.place(here),
            fills_forms: self.has(SwarmPart::Forms),
            stack: &self.stack,
            random: &mut self.random,
        };
        match leg {
            Some(leg) => picker.travel(leg).into(),
            None => picker.work(chance),
        }
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        let kind = choice.action.kind();
        let mut backs = view.abstraction.candidates.iter().filter(|_| kind == ActionKind::Back);
        let slot =
            choice.slot.or_else(|| Some(view.slot(backs.find(|back| back.kind == kind)?.id)));
        self.stack.last_action =
            slot.map_or(LastAction::Other, |slot| LastAction::Took(slot, kind));
        if let Some(field) = slot.filter(|_| kind == ActionKind::Text) {
            self.stack.fill(field.action);
        }
        self.model.remember(view, &choice.action);
        let goal = view.graph.shared::<AppMap>().place(self.route.as_ref()?.goal).state;
        (self.heading.replace(goal) != Some(goal))
            .then_some(AppMap::change(MapUpdate::Heading(self.phone, goal)))
    }

    fn overruled(&mut self, action: &Action) {
        if matches!(action, Action::Open { .. }) {
            self.stack = BackStack::default();
        }
        self.stack.last_action = LastAction::Other;
    }

    fn notice(&mut self, action: &Action, step: Option<&ReplayStep>) {
        self.stack.has_been_outside = *action == Action::Back && step.is_none();
        if *action == Action::Launch
            && let LastAction::Took(back, ActionKind::Back) =
                std::mem::take(&mut self.stack).last_action
        {
            self.fatal_back = Some(back);
        }
    }
}
