//! Finds the first move of the cheapest way to a goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use tapswarm_core::{ActionKind, LAUNCH_COST, LandmarkId};
use tapswarm_graph::{ANYWHERE, Atlas, Route, RouteKey};

/// What a step that lands somewhere unintended costs to undo, on average.
const ASTRAY_COST: f32 = 2.0;
/// Back does not always return.
const BACK_COST: f32 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Back,
    Follow(RouteKey),
}

pub(crate) struct Query<'a> {
    pub(crate) atlas: &'a Atlas,
    /// The routes that can be taken from the present screen.
    pub(crate) at_hand: &'a [&'a (RouteKey, Route)],
    /// The screens that Back should lead through, nearest first.
    pub(crate) behind: &'a [LandmarkId],
    pub(crate) is_goal: &'a dyn Fn(LandmarkId) -> bool,
    /// What a route costs beyond its steps. Nothing if it is closed.
    pub(crate) toll: &'a dyn Fn(RouteKey, &Route) -> Option<f32>,
}

#[derive(Default)]
struct Search {
    best: FxHashMap<LandmarkId, (f32, Move)>,
    /// The bits of floats that are not negative sort as the floats do.
    queue: BinaryHeap<Reverse<(u32, LandmarkId)>>,
}

impl Search {
    fn offer(&mut self, to: LandmarkId, cost: f32, first: Move) {
        if to != ANYWHERE && self.best.get(&to).is_none_or(|&(known, _)| cost < known) {
            self.best.insert(to, (cost, first));
            self.queue.push(Reverse((cost.to_bits(), to)));
        }
    }
}

pub(crate) fn first_move(query: &Query<'_>) -> Option<Move> {
    let price = |(key, route): &(RouteKey, Route)| {
        Some(steps(route) + (query.toll)(*key, route).filter(|_| key.to != key.from)?)
    };
    let mut search = Search::default();
    for (backs, &screen) in (1..).zip(query.behind) {
        search.offer(screen, BACK_COST * backs as f32, Move::Back);
    }
    for entry in query.at_hand.iter().copied().chain(query.atlas.routes_from(ANYWHERE)) {
        price(entry)
            .into_iter()
            .for_each(|cost| search.offer(entry.0.to, cost, Move::Follow(entry.0)));
    }
    while let Some(Reverse((bits, screen))) = search.queue.pop() {
        let (cost, first) = search.best[&screen];
        if f32::from_bits(bits) > cost {
            continue;
        }
        if (query.is_goal)(screen) {
            return Some(first);
        }
        for entry in query.atlas.routes_from(screen) {
            price(entry).into_iter().for_each(|more| search.offer(entry.0.to, cost + more, first));
        }
    }
    None
}

/// On average, with the tries that go astray.
fn steps(route: &Route) -> f32 {
    let own = if route.step.kind == ActionKind::Launch { LAUNCH_COST as f32 } else { 1.0 };
    let astray = route.misses as f32 / route.arrivals.max(1) as f32;
    route.preparation.len() as f32 + own + (astray * (own + ASTRAY_COST)).min(4.0 * own + 8.0)
}
