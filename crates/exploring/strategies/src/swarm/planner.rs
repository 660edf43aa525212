//! Finds the place with the most finds for each step, the way there included, and the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tapswarm_core::{ActionId, LAUNCH_COST};

use super::app_map::{AppMap, MappedAction, Place, PlaceIndex, TAP_PRIOR};
use super::back_stack::BackStack;

/// A place's best few actions are all that its appeal counts.
const BEST_FEW: usize = 6;
/// A step on the way weighs this many of trying, since what is left behind must be fetched later.
const DISTANCE_WEIGHT: f32 = 4.0;
/// For the same reason, the phone's own place counts for more.
const STAY_BONUS: f32 = 2.5;
/// What is left of a place's appeal while another phone is making for it.
const CLAIMED_SHARE: f32 = 0.2;
/// Hardly any place holds more finds, so none further off can beat a rate that this would.
const MOST_FINDS: f32 = 2.0;
/// An action that has only been seen to work on other screens.
const FORESEEN_COST: f32 = 1.2;
/// In steps. Clearing the app's data also throws away what the phone has made so far.
const CLEAN_LAUNCH_COST: f32 = 20.0;
const MIN_RETURN_CHANCE: f32 = 0.2;
/// A search settles for the best that it has seen after this many places, which bounds its time.
const MAX_SETTLED: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leg {
    Take(ActionId),
    /// Back, to the screen that the phone came from.
    Return,
    Launch,
    CleanLaunch,
}

/// The goal, and each leg with the place that it starts from, last first.
#[derive(Debug)]
pub(super) struct Route {
    pub(super) goal: PlaceIndex,
    pub(super) legs: Vec<(PlaceIndex, Leg)>,
}

#[derive(Clone, Copy)]
struct SearchNode {
    search: u32,
    cost: f32,
    from: PlaceIndex,
    leg: Leg,
    /// The place's revision when `finds` was worked out, and the map's clock then.
    appraised: (u32, u64),
    /// The finds expected of its best action, its best two, and so on.
    finds: [f32; BEST_FEW],
}

/// Keeps its notes between searches, so that a search allocates nothing and appraises little.
#[derive(Default)]
pub(super) struct Planner {
    nodes: Vec<SearchNode>,
    search: u32,
    queue: BinaryHeap<Reverse<(u32, PlaceIndex)>>,
}

pub(super) struct Query<'a> {
    pub(super) app_map: &'a AppMap,
    pub(super) here: PlaceIndex,
    pub(super) stack: &'a BackStack,
    /// Absent if the phone pays no heed to where the others are.
    pub(super) phone: Option<u64>,
    pub(super) may_clear_data: bool,
    pub(super) is_on_screen: &'a dyn Fn(ActionId) -> bool,
    pub(super) chance: &'a dyn Fn(&MappedAction) -> f32,
}

impl Planner {
    pub(super) fn plan(&mut self, query: &Query<'_>) -> Route {
        let Query { app_map, here, .. } = *query;
        self.begin(query);
        let (mut goal, mut best, mut settled) = (here, 0.0, 0);
        while let Some(Reverse((bits, index))) = self.queue.pop() {
            let cost = f32::from_bits(bits);
            if cost > self.nodes[index as usize].cost {
                continue;
            }
            settled += 1;
            if best * (cost * DISTANCE_WEIGHT + 1.0) > MOST_FINDS || settled > MAX_SETTLED {
                break;
            }
            let is_taken =
                query.phone.is_some_and(|phone| app_map.is_claimed_by_another(index, phone));
            let scale = if index == here {
                STAY_BONUS
            } else if is_taken {
                CLAIMED_SHARE
            } else {
                1.0
            };
            let rate = scale * self.rate(query, index, cost, best / scale);
            if rate > best {
                (goal, best) = (index, rate);
            }
            for hop in &app_map.place(index).hops {
                if index != here || (query.is_on_screen)(hop.action) {
                    self.relax(hop.to, cost + hop.cost, index, Leg::Take(hop.action));
                }
            }
        }
        let (mut legs, mut index) = (Vec::new(), goal);
        while index != here {
            let SearchNode { from, leg, .. } = self.nodes[index as usize];
            legs.push((from, leg));
            index = from;
        }
        Route { goal, legs }
    }

    /// Queues the phone's place, and the ways that are open to this phone alone, or only from here.
    fn begin(&mut self, query: &Query<'_>) {
        let Query { app_map, here, stack, .. } = *query;
        let blank = SearchNode {
            search: 0,
            cost: 0.0,
            from: 0,
            leg: Leg::Launch,
            appraised: (0, 0),
            finds: [0.0; BEST_FEW],
        };
        self.nodes.resize(app_map.len(), blank);
        self.search += 1;
        self.queue.clear();
        self.relax(here, 0.0, here, Leg::Launch);
        let (mut from, mut cost) = (here, 0.0);
        for to in stack.backwards().skip(1).map_while(|state| app_map.find(state)) {
            let chance = app_map.return_chance(from);
            if chance < MIN_RETURN_CHANCE {
                break;
            }
            cost += 2.0 - chance;
            self.relax(to, cost, from, Leg::Return);
            from = to;
        }
        let clean = query.may_clear_data.then_some((Leg::CleanLaunch, CLEAN_LAUNCH_COST));
        for (leg, cost) in [(Leg::Launch, LAUNCH_COST as f32)].into_iter().chain(clean) {
            let launches = app_map.launches(leg == Leg::CleanLaunch);
            let all: u32 = launches.iter().map(|(_, count)| count).sum();
            for &(to, count) in launches {
                self.relax(app_map.current(to), cost * all as f32 / count as f32, here, leg);
            }
        }
        for mapped in &app_map.place(here).actions {
            if let Some(to) =
                app_map.foreseen(mapped).filter(|_| (query.is_on_screen)(mapped.action))
            {
                self.relax(app_map.current(to), FORESEEN_COST, here, Leg::Take(mapped.action));
            }
        }
    }

    fn relax(&mut self, to: PlaceIndex, cost: f32, from: PlaceIndex, leg: Leg) {
        let node = &mut self.nodes[to as usize];
        if node.search != self.search || cost < node.cost {
            (node.search, node.cost, node.from, node.leg) = (self.search, cost, from, leg);
            // The bits of floats that are not negative sort as the floats do.
            self.queue.push(Reverse((cost.to_bits(), to)));
        }
    }

    /// Chances mostly fall as the phones learn, so an old appraisal that cannot beat `rival` stands.
    fn rate(&mut self, query: &Query<'_>, index: PlaceIndex, cost: f32, rival: f32) -> f32 {
        let (place, clock) = (query.app_map.place(index), query.app_map.clock());
        let node = &mut self.nodes[index as usize];
        let rate = |finds: &[f32]| {
            (1..)
                .zip(finds)
                .map(|(steps, finds)| finds / (cost * DISTANCE_WEIGHT + steps as f32))
                .fold(0.0, f32::max)
        };
        let (revision, since) = node.appraised;
        // Spread out, so that no one search appraises every place.
        let span = clock / 8 + 50;
        let is_old = clock.saturating_sub(since) > span + u64::from(index) % span;
        if revision != place.revision || is_old || rate(&node.finds) > rival {
            (node.appraised, node.finds) = ((place.revision, clock), appraise(query, place));
        }
        rate(&node.finds)
    }
}

fn appraise(query: &Query<'_>, place: &Place) -> [f32; BEST_FEW] {
    if place.actions.is_empty() {
        // Another strategy's phone found it.
        return [TAP_PRIOR; BEST_FEW];
    }
    let mut best = [0.0; BEST_FEW];
    for mapped in &place.actions {
        let mut chance = (query.chance)(mapped);
        for kept in &mut best {
            (*kept, chance) = (chance.max(*kept), chance.min(*kept));
        }
    }
    let mut sum = 0.0;
    best.map(|chance| {
        sum += chance;
        sum
    })
}
