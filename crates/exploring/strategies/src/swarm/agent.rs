//! One phone of the swarm: it charts what it sees, and follows its plan while that holds.

use std::collections::BTreeSet;

use rand::RngExt;
use tapswarm_core::{
    Abstraction, Action, ActionKind, Random, ReplayStep, Screen, Signature, StateId, SwarmPart,
};
use tapswarm_graph::{Change, Destination, Graph, SharedState, Slot};
use tapswarm_mubot::{Prediction, Request};

use super::app_map::{ActionSpec, AppMap, Look, MapUpdate, PlaceIndex};
use super::back_stack::{BackStack, LastAction};
use super::chances::chances;
use super::clean_starts::CleanStarts;
use super::haste::Haste;
use super::inventory::Inventory;
use super::lifecycle::{DISTURBANCES, Lifecycle};
use super::links::Links;
use super::moves::{ActionPicker, BAD_INPUT};
use super::planner::{Leg, Planner, Query, Route};
use super::priors::{ModelPrior, apply_earlier_campaigns};
use super::recognition::Recognizer;
use super::typing::Typist;
use crate::{Choice, Perception, Proposal, Setup, Strategy, View, permits};

/// An action at hand is taken if its chance is this share of the campaign's recent finds for each
/// step: better ones can wait, and coming back for this one would cost more than it does now.
const WORTH_STAYING: f32 = 0.35;
const SLOWEST_PACE: f32 = 0.02;
const FOCUS_BOOST: f32 = 4.0;
/// After so many steps on each phone without a find, phones wander and plan in turns.
const STEPS_OF_A_STALL: u64 = 50;
const STEPS_OF_A_TURN: u64 = 30;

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
    /// The kinds of action that every screen is offered.
    of_whole_screen: Vec<ActionKind>,
    lifecycle: Lifecycle,
    typist: Typist,
    clean_starts: CleanStarts,
    haste: Option<Haste>,
    links: Links,
    steps: u64,
}

impl Swarm {
    pub(crate) fn new(setup: Setup<'_>) -> Self {
        let (mut random, settings) = (setup.random(), setup.settings);
        let has = |part| !settings.without.contains(&part);
        let menu_key = has(SwarmPart::MenuKey).then_some(ActionKind::Key);
        let lifecycle = DISTURBANCES.into_iter().filter(|&kind| {
            has(SwarmPart::Lifecycle) && !(kind == ActionKind::Rotate && setup.must_stay_upright)
        });
        let may_clear_data = setup.may_clear_data && has(SwarmPart::CleanStarts);
        // Either may land on what steering has fenced off, before any rule can see it.
        let may_stray = |part| has(part) && !setup.has_fences;
        let links = if may_stray(SwarmPart::Links) { setup.links } else { &[] };
        Self {
            haste: may_stray(SwarmPart::Haste).then(Haste::default),
            links: Links::new(links, &mut random),
            of_whole_screen: menu_key.into_iter().chain(lifecycle).collect(),
            lifecycle: Lifecycle::default(),
            steps: 0,
            typist: Typist::new(setup.strings),
            clean_starts: CleanStarts::new(may_clear_data, setup.shard),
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

    fn is_another_phones(&self, app_map: &AppMap, place: PlaceIndex) -> bool {
        self.has(SwarmPart::Claims) && app_map.is_claimed_by_another(place, self.phone)
    }

    /// What the engine cannot record of the last step.
    fn change_on_arrival(&self, state: StateId, arrival: Destination) -> Option<Change> {
        match self.stack.last_action {
            LastAction::Launch => Some(AppMap::change(MapUpdate::Launched(state))),
            LastAction::CleanLaunch => Some(AppMap::change(MapUpdate::LaunchedClean(state))),
            LastAction::Took(back, ActionKind::Back) if self.stack.previous() == Some(state) => {
                Some(AppMap::change(MapUpdate::Returned(back)))
            }
            LastAction::Took(back, ActionKind::Back) => Some(Change::Moved(back, arrival)),
            LastAction::Took(..) | LastAction::TurnedBack | LastAction::Other => None,
        }
    }

    /// A field that has dropped its fitting text is filled again.
    fn check_typing(&mut self, view: View<'_>) {
        let LastAction::Took(field, ActionKind::Text) = self.stack.last_action else { return };
        let target = view.candidate(field.action).and_then(|own| own.targets.first());
        let Some(node) = target.map(|target| target.node) else { return };
        if self.typist.has_refused_letters(view.screen, field.action, node) {
            self.stack.unfill(field.action);
        }
    }

    /// Nothing, if the phone is to work where it is.
    fn next_leg(&mut self, view: View<'_>, here: PlaceIndex) -> Option<Leg> {
        let app_map = view.graph.shared::<AppMap>();
        let chance = chances(app_map, &self.without);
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
                may_clear_data: self.clean_starts.are_allowed,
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
        // Lying on its side does not make a screen another one.
        if let Some(state) = self.lifecycle.upright_state(coarse.activity) {
            return Abstraction { state, ..coarse }.into();
        }
        let look = Look::of(screen, coarse.state);
        let (state, changes) = if self.has(SwarmPart::Texts) {
            self.recognizer.recognize(look.clone(), &self.stack, graph)
        } else {
            (coarse.state, Vec::new())
        };
        let template = app_map.find(state).and_then(|index| app_map.template(index));
        let fixed = template.map_or(&look, |template| &template.look);
        let mut inventory =
            Inventory::of(screen, &coarse, fixed, &self.of_whole_screen, &|action| {
                permits(screen, action)
            });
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
        (self.has(SwarmPart::Model) && !self.lifecycle.is_rotated())
            .then(|| self.model.question(view, self.wants_scores))?
    }

    fn study(&mut self, view: View<'_>, prediction: Option<&Prediction>) -> Vec<Change> {
        if self.lifecycle.upright_state(view.abstraction.activity).is_some() {
            return Vec::new();
        }
        let (&Abstraction { state, activity, ref candidates }, app_map) =
            (view.abstraction, view.graph.shared::<AppMap>());
        self.stack
            .rename(|state| app_map.find(state).map_or(state, |index| app_map.place(index).state));
        let closing = self.fatal_back.take().map(|back| Change::Moved(back, Destination::Outside));
        let mut changes: Vec<_> = closing.into_iter().collect();
        changes.extend(self.change_on_arrival(state, Destination::State(state, activity)));
        self.stack.arrive(state);
        self.check_typing(view);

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
        if self.lifecycle.is_rotated() {
            return Choice::blind(Action::Rotate { turns: 0 }, "turn the display back").into();
        }
        let app_map = view.graph.shared::<AppMap>();
        let Some(here) = app_map.find(view.abstraction.state) else {
            return Choice::blind(Action::Back, "the graph has refused this state").into();
        };
        if !self.typist.holds_bad_input
            && let Some(link) = self.links.take_due()
        {
            return Choice::blind(Action::Open { link }, "a way in from the manifest").into();
        }
        let wanders = self.has(SwarmPart::Wandering)
            && app_map.moves_since_find() > STEPS_OF_A_STALL * view.graph.phone_count() as u64
            && (self.steps / STEPS_OF_A_TURN).is_multiple_of(2);
        let is_restored =
            self.lifecycle.recreated.take().and_then(|state| app_map.find(state)) == Some(here);
        let leg = match () {
            _ if self.typist.holds_bad_input => None,
            _ if self.clean_starts.is_due() => Some(Leg::CleanLaunch),
            _ if wanders => None,
            _ => self.next_leg(view, here),
        };
        self.clean_starts.is_wanted = leg == Some(Leg::CleanLaunch);
        let chance = chances(app_map, &self.without);
        let mut picker = ActionPicker {
            view,
            place: app_map.place(here),
            fills_forms: self.has(SwarmPart::Forms),
            gives_bad_input: self.has(SwarmPart::BadInput),
            typist: &self.typist,
            stack: &self.stack,
            random: &mut self.random,
        };
        if let Some(sending) = is_restored.then(|| picker.send_after_disturbance()).flatten() {
            return sending.into();
        }
        match leg {
            Some(leg) => match (picker.travel(leg), &mut self.haste) {
                (choice, Some(haste)) if picker.is_well_known(leg) => {
                    haste.hurry(view, choice).into()
                }
                (choice, _) => choice.into(),
            },
            None if self.typist.holds_bad_input => picker.send_bad_input().into(),
            None if wanders => picker.wander().into(),
            None => picker.work(chance),
        }
    }

    fn commit(&mut self, view: View<'_>, choice: &Choice) -> Option<Change> {
        let kind = choice.action.kind();
        let mut backs = view.abstraction.candidates.iter().filter(|_| kind == ActionKind::Back);
        let slot =
            choice.slot.or_else(|| Some(view.slot(backs.find(|back| back.kind == kind)?.id)));
        self.stack.last_action = match slot {
            Some(slot) => LastAction::Took(slot, kind),
            None if kind == ActionKind::Rotate => LastAction::TurnedBack,
            None => LastAction::Other,
        };
        self.lifecycle.commit(view.abstraction, &choice.action);
        self.typist.commit(&choice.action);
        let was_bad = self.typist.holds_bad_input;
        self.typist.holds_bad_input =
            kind == ActionKind::Text && (was_bad || choice.reason == BAD_INPUT);
        if was_bad && kind != ActionKind::Text {
            // The form may still be there, with its bad input.
            self.stack.unfill_all();
        }
        if let Some(field) = slot.filter(|_| kind == ActionKind::Text) {
            self.stack.fill(field.action);
        }
        self.model.remember(view, &choice.action);
        if let Some(field) = slot.filter(|_| choice.reason == BAD_INPUT) {
            return Some(AppMap::change(MapUpdate::Misfed(field)));
        }
        let goal = view.graph.shared::<AppMap>().place(self.route.as_ref()?.goal).state;
        (self.heading.replace(goal) != Some(goal))
            .then_some(AppMap::change(MapUpdate::Heading(self.phone, goal)))
    }

    fn notice_crash(&mut self, _signature: Signature) {
        self.clean_starts.count_crash();
    }

    fn wants_clean_start(&self) -> bool {
        self.clean_starts.is_wanted
    }

    fn notice_cleared_data(&mut self) {
        self.clean_starts.notice_cleared_data();
        self.stack.last_action = LastAction::CleanLaunch;
    }

    fn overruled(&mut self, _action: &Action) {
        self.typist.holds_bad_input = false;
        self.stack.last_action = LastAction::Other;
    }

    fn notice(&mut self, action: &Action, step: Option<&ReplayStep>) {
        self.clean_starts.count_step();
        self.links.count_step();
        self.steps += 1;
        if matches!(action, Action::Open { .. }) {
            self.stack = BackStack::default();
            self.stack.last_action = LastAction::Other;
        }
        self.lifecycle.notice(action);
        self.typist.holds_bad_input &= action.kind() == ActionKind::Text;
        self.stack.has_been_outside = *action == Action::Back && step.is_none();
        if *action == Action::Launch
            && let LastAction::Took(back, ActionKind::Back) =
                std::mem::take(&mut self.stack).last_action
        {
            self.fatal_back = Some(back);
        }
    }
}
