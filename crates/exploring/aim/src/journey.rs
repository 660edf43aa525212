//! One way to one target. Each route is checked as it is taken, and where one no longer holds, its
//! screen is searched for the widget that has taken its place.

use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::{Action, ActionKind, Fit, LandmarkId, ReplayStep, StepKey};
use tapswarm_graph::{ANYWHERE, Atlas, Landmark, Route, RouteKey, Slot};
use tapswarm_steering::Steering;
use tapswarm_strategies::{Choice, View, permits};

use crate::planner::{Move, Query, first_move};
use crate::sweep::Sweep;

/// What a search is expected to take. Each try adds to it, so that a detour wins in the end.
const SEARCH_COST: f32 = 10.0;
const COST_OF_A_TRY: f32 = 0.5;
/// What each failure in a row adds to a route's cost.
const FAILURE_COST: f32 = 1.5;
/// How many routes are taken to have held before the first is tried.
const TRUST: f32 = 4.0;
/// Of a route that has always had several outcomes.
const MOST_TRIES: u32 = 6;
const MAX_DEPTH: usize = 64;

/// How a route has fared on this journey.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// It has led elsewhere, and gets so many more tries.
    Doubtful(u32),
    /// So many other widgets of its screen have been tried.
    Broken(u32),
    Closed,
}

struct Leg {
    key: RouteKey,
    route: Route,
    /// How much of its preparation is behind.
    prepared: usize,
    /// Where its last step was taken, once it has been.
    left: Option<LandmarkId>,
}

/// What a phone knows of where it is.
pub(crate) struct Position<'a> {
    pub(crate) view: View<'a>,
    pub(crate) here: &'a Landmark,
    pub(crate) steering: &'a Steering,
}

#[derive(Default)]
pub(crate) struct Journey {
    /// The screens that Back should lead through, and last the present one. Each has the id that it
    /// shows, and the id under which the atlas has its routes.
    trail: Vec<(LandmarkId, LandmarkId)>,
    has_gone_back: bool,
    leg: Option<Leg>,
    standings: FxHashMap<RouteKey, Standing>,
    search: Sweep,
    /// The routes that have held on this journey.
    held: FxHashSet<RouteKey>,
}

impl Journey {
    /// The phone stays where it is, and every route gets another chance.
    pub(crate) fn start_over(&mut self) {
        *self = Self { trail: std::mem::take(&mut self.trail), ..Self::default() };
    }

    /// The id under which the atlas has the present screen.
    pub(crate) fn known_as(&self) -> Option<LandmarkId> {
        self.trail.last().map(|&(_, known_as)| known_as)
    }

    /// Is told of every action in the app. `is_own` if this journey has chosen it.
    pub(crate) fn notice(&mut self, action: &Action, is_own: bool) {
        self.has_gone_back = *action == Action::Back;
        if matches!(action, Action::Launch | Action::Open { .. }) {
            self.trail.clear();
        }
        // A leg whose step has crashed the app is judged by where the launch leads.
        self.leg.take_if(|leg| !is_own && leg.left.is_none());
    }

    pub(crate) fn arrive(&mut self, here: &Landmark, atlas: &mut Atlas) {
        let id = here.id();
        let mut known_as = id;
        self.search.arrive(id);
        if let Some(Leg { key, route, left, .. }) = self.leg.take_if(|leg| leg.left.is_some()) {
            // A page that is new, with the expected controls, has most likely been renamed.
            let fits = |expected: &Landmark| {
                let is_renamed = !atlas.is_former_landmark(id)
                    && (&expected.activity, expected.controls) == (&here.activity, here.controls);
                let may_be_any_page = is_row(&route) && expected.resembles(here);
                expected.is_namesake_of(here) || may_be_any_page || is_renamed
            };
            let has_moved = left != Some(id) || key.from == ANYWHERE;
            let has_held = key.to == id || (has_moved && atlas.landmark(key.to).is_some_and(fits));
            if key.to != key.from {
                atlas.check(key, has_held);
            }
            if has_held {
                known_as = key.to;
                self.held.insert(key);
            } else {
                self.stumble(key, &route, id, atlas);
            }
        }
        let is_as_expected = self.trail.iter().rev().nth(1).is_some_and(|visit| visit.0 == id);
        if std::mem::take(&mut self.has_gone_back) && !is_as_expected {
            self.trail.retain(|visit| visit.0 == id);
        }
        match self.trail.iter().position(|visit| visit.0 == id) {
            Some(at) => self.trail.truncate(at + 1),
            None => self.trail.push((id, known_as)),
        }
        if self.trail.len() > MAX_DEPTH {
            self.trail.remove(0);
        }
    }

    /// Takes one of the present screen's known steps, with what it needs first.
    pub(crate) fn take(
        &mut self,
        step: StepKey,
        at: &Position<'_>,
        atlas: &mut Atlas,
    ) -> Option<Choice> {
        let routes = atlas.routes_from(self.known_as()?).iter().filter(|(key, _)| key.step == step);
        let (key, route) = routes.max_by_key(|(_, route)| route.arrivals)?.clone();
        self.leg = Some(Leg { key, route, prepared: 0, left: None });
        self.go_on(at, atlas)
    }

    /// The next step of the leg in hand, if there is one.
    pub(crate) fn go_on(&mut self, at: &Position<'_>, atlas: &mut Atlas) -> Option<Choice> {
        let (leg, screen) = (self.leg.as_mut()?, at.view.screen);
        let found = leg.route.step.find(screen);
        let is_in_sight = found.as_ref().is_some_and(|(.., fit)| *fit == Fit::Own);
        let is_retry = self.standings.contains_key(&leg.key);
        while let Some(step) = leg.route.preparation.get(leg.prepared) {
            leg.prepared += 1;
            let is_needed = match step.kind {
                ActionKind::Text => true,
                ActionKind::Tap => !is_in_sight || is_retry,
                _ => !is_in_sight,
            };
            if let Some(choice) = is_needed.then(|| choice_of(step, at.view)).flatten() {
                return Some(choice);
            }
        }
        if let Some(choice) = choice_of(&leg.route.step, at.view) {
            leg.left = Some(at.here.id());
            return Some(choice);
        }
        let key = self.leg.take()?.key;
        // A widget that this campaign avoids is still there for others.
        let standing = if found.is_some() { Standing::Closed } else { Standing::Broken(0) };
        if found.is_none() {
            atlas.check(key, false);
        }
        self.standings.insert(key, standing);
        None
    }

    /// Nothing if no way is known.
    pub(crate) fn head_for(
        &mut self,
        is_goal: &dyn Fn(&Landmark) -> bool,
        at: &Position<'_>,
        atlas: &mut Atlas,
    ) -> Option<Choice> {
        // Each turn that yields no step has lowered a route's standing, so this ends.
        loop {
            let Move::Follow(key) = self.plan(is_goal, at, atlas)? else {
                return Some(Choice::blind(Action::Back, "back towards a target"));
            };
            let (_, route) = atlas.routes_from(key.from).iter().find(|it| it.0 == key)?.clone();
            let choice = if let Some(&Standing::Broken(tries)) = self.standings.get(&key) {
                let reason = "look for a route that has changed";
                let choice =
                    self.search.next(at.view, at.here.id(), atlas, Some(&route.step), reason);
                let standing =
                    choice.as_ref().map_or(Standing::Closed, |_| Standing::Broken(tries + 1));
                self.standings.insert(key, standing);
                choice
            } else {
                self.leg = Some(Leg { key, route, prepared: 0, left: None });
                self.go_on(at, atlas)
            };
            if choice.is_some() {
                return choice;
            }
        }
    }

    fn plan(
        &self,
        is_goal: &dyn Fn(&Landmark) -> bool,
        at: &Position<'_>,
        atlas: &Atlas,
    ) -> Option<Move> {
        let (&(id, known_as), behind) = self.trail.split_last()?;
        // Pages with the same controls can lead to different places, so only a new one borrows from them.
        let is_new = !atlas.is_former_landmark(id);
        let is_alike = |screen: &Landmark| {
            screen.is_namesake_of(at.here) || (is_new && screen.resembles(at.here))
        };
        let alike = atlas.landmarks().filter(|(_, screen)| is_alike(screen));
        let alike = alike.filter(|(other, _)| ![id, known_as].contains(other));
        let is_in_sight = |(_, route): &&(RouteKey, Route)| {
            route.step.find(at.view.screen).is_some_and(|(.., fit)| fit == Fit::Own)
        };
        let borrowed = alike.flat_map(|(other, _)| atlas.routes_from(other)).filter(is_in_sight);
        let own = atlas.routes_from(id).iter().chain(atlas.routes_from(known_as));
        // The more routes have broken, the likelier it is that a long detour needs a search too.
        let broken =
            self.standings.values().filter(|it| matches!(it, Standing::Broken(_))).count() as f32;
        let risk = SEARCH_COST * broken / (broken + self.held.len() as f32 + TRUST);
        let toll = |key: RouteKey, route: &Route| {
            let is_barred = at.steering.has_fences()
                && (route.step.kind == ActionKind::Open
                    || key.from != ANYWHERE
                        && atlas.landmark(key.to).is_some_and(|to| {
                            at.steering.excludes(&to.activity, to.name.as_deref())
                        }));
            match self.standings.get(&key) {
                _ if is_barred => None,
                Some(Standing::Closed) => None,
                Some(&Standing::Broken(tries)) => Some(SEARCH_COST + COST_OF_A_TRY * tries as f32),
                _ if self.held.contains(&key) => Some(0.0),
                Some(Standing::Doubtful(_)) | None => {
                    Some(risk + FAILURE_COST * route.failures as f32)
                }
            }
        };
        first_move(&Query {
            atlas,
            at_hand: &Vec::from_iter(own.chain(borrowed)),
            behind: &Vec::from_iter(behind.iter().rev().map(|&(_, known_as)| known_as)),
            is_goal: &|id| atlas.landmark(id).is_some_and(is_goal),
            toll: &toll,
        })
    }

    /// Once may be an advertisement. `route` is as it was before this try, which has led to `landing`.
    fn stumble(&mut self, key: RouteKey, route: &Route, landing: LandmarkId, atlas: &Atlas) {
        let usual_tries = 1 + route.misses.div_ceil(route.arrivals.max(1)).min(MOST_TRIES);
        // An advertisement is a dead end, and staying in place may be for want of some preparation.
        let is_diverted = landing != key.from
            && atlas
                .routes_from(landing)
                .iter()
                .any(|(_, on)| on.to != key.from && on.to != landing);
        let left = match self.standings.get(&key) {
            Some(&Standing::Doubtful(left)) => left - 1,
            _ if is_diverted && route.misses == 0 => 0,
            _ => (2 * usual_tries).min(MOST_TRIES) - 1,
        };
        let standing = match left {
            0 if key.from == ANYWHERE => Standing::Closed,
            0 => Standing::Broken(0),
            _ => Standing::Doubtful(left),
        };
        // The rows of a list that led to one screen stand or fall together.
        let alike = atlas.routes_from(key.from).iter().filter(|(_, other)| {
            other.to == key.to
                && other.step.kind == route.step.kind
                && is_row(other)
                && is_row(route)
        });
        self.standings
            .extend(alike.map(|&(other, _)| other).chain([key]).map(|key| (key, standing)));
    }
}

fn is_row(route: &Route) -> bool {
    route.step.selector.as_ref().is_some_and(|widget| widget.is_in_list())
}

/// Nothing if the widget is missing, or must not be touched.
fn choice_of(step: &ReplayStep, view: View<'_>) -> Option<Choice> {
    let (action, node, _) = step.find(view.screen).filter(|it| permits(view.screen, &it.0))?;
    let mut candidates = view.abstraction.candidates.iter().filter(|own| own.kind == step.kind);
    let own = candidates.find(|own| own.targets.iter().any(|target| Some(target.node) == node));
    let slot = own.map(|own| Slot { state: view.abstraction.state, action: own.id });
    Some(Choice { action, slot, node, reason: "a known route to a target" })
}
