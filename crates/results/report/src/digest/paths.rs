//! The shortest paths from a launch that can be taken again.
//!
//! The graph's transitions are no such paths. Where Back leads depends on the way in, and a form's
//! button needs what was typed before it. So paths are pieced together from legs, each of which
//! holds all the steps that it needed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tapswarm_core::{Action, ActionKind, ScreenId};

use super::files::ScreenPlace;
use super::graph::StateIndex;

/// A phone that is deeper than this has lost its way from the launch, which bounds a step's work.
const MAX_DEPTH: usize = 200;
/// Of the fields typed into in one state, and of the other steps that changed its screen.
const MAX_PREPARATIONS: usize = 16;

#[derive(Debug)]
pub struct PathStep {
    pub action: Action,
    pub target: Option<String>,
    /// Absent for a launch.
    pub screen: Option<ScreenPlace>,
    /// How many steps its phone had taken before. Early steps owe the least to the app's data.
    pub index: u64,
}

/// Steps that lead from one state to another, however the first was reached.
pub type Leg = Vec<Rc<PathStep>>;

#[derive(Default)]
pub struct Legs {
    /// What each phone's first launch showed. Later launches can owe their state to earlier steps.
    starts: BTreeSet<StateIndex>,
    between: BTreeMap<(StateIndex, StateIndex), Leg>,
}

pub enum Approach<'l> {
    Launch,
    From(StateIndex, &'l Leg),
}

impl Legs {
    fn offer(&mut self, from: StateIndex, to: StateIndex, leg: &[Rc<PathStep>]) {
        let cost = |leg: &[Rc<PathStep>]| (leg.len(), leg.last().map(|last| last.index));
        if self.between.get(&(from, to)).is_none_or(|known| cost(leg) < cost(known)) {
            self.between.insert((from, to), leg.to_vec());
        }
    }

    /// The last leg of the shortest path to each state that has one.
    pub fn approaches(&self) -> BTreeMap<StateIndex, Approach<'_>> {
        let mut approaches = BTreeMap::new();
        let mut queue =
            BinaryHeap::from_iter(self.starts.iter().map(|&it| Reverse((0, 0, it, it))));
        while let Some(Reverse((length, _, from, state))) = queue.pop() {
            if approaches.contains_key(&state) {
                continue;
            }
            let leg = self.between.get(&(from, state));
            approaches.insert(state, leg.map_or(Approach::Launch, |leg| Approach::From(from, leg)));
            for (&(_, to), leg) in self.between.range((state, 0)..=(state, StateIndex::MAX)) {
                let lateness = leg.last().map_or(0, |last| last.index);
                queue.push(Reverse((length + leg.len(), lateness, state, to)));
            }
        }
        approaches
    }
}

/// One phone's way to where it is, without the loops that it made.
#[derive(Default)]
pub struct Walk {
    stops: Vec<Stop>,
    /// Whether the first stop is one of the starts.
    is_from_start: bool,
    has_launched: bool,
    /// The last text in each field of a state, since the launch.
    typed: FxHashMap<StateIndex, Leg>,
}

struct Stop {
    state: StateIndex,
    leg: Leg,
    /// How it first looked, and then the steps that changed it, such as a scroll or a tick in a box.
    screen: ScreenId,
    changes: Vec<(Rc<PathStep>, ScreenId)>,
}

impl Walk {
    /// The app shows `to`. `step` led there, and is absent if that is not known. It is indirect if the
    /// app left the front in between.
    pub fn arrive(
        &mut self,
        legs: &mut Legs,
        step: Option<(PathStep, bool)>,
        to: StateIndex,
        screen: ScreenId,
    ) {
        let stop = |leg| Stop { state: to, leg, screen, changes: Vec::new() };
        let Some((step, is_indirect)) = step else {
            if self.stops.last().is_none_or(|here| here.state != to) {
                self.begin(stop(Leg::new()), false);
            }
            return;
        };
        let kind = step.action.kind();
        if kind == ActionKind::Launch {
            self.typed.clear();
            self.stops.iter_mut().for_each(|stop| stop.changes.clear());
            if !std::mem::replace(&mut self.has_launched, true) {
                legs.starts.insert(to);
            }
            if legs.starts.contains(&to) {
                return self.begin(stop(Leg::new()), true);
            }
        }
        let step = Rc::new(step);
        if let Some(earlier) = self.stops.iter().rposition(|stop| stop.state == to) {
            if earlier + 1 == self.stops.len() && kind != ActionKind::Launch {
                self.stay(step, screen);
            }
            return self.stops.truncate(earlier + 1);
        }
        let Some(here) = self.stops.last().filter(|_| self.stops.len() < MAX_DEPTH) else {
            return self.begin(stop(Leg::new()), false);
        };
        let typed = self.typed.get(&here.state).into_iter().flatten();
        let mut leg = Leg::from_iter(typed.chain(here.changes.iter().map(|it| &it.0)).cloned());
        leg.sort_by_key(|step| step.index);
        leg.push(step);
        let depends_on_way_in = is_indirect
            || matches!(kind, ActionKind::Back | ActionKind::Launch | ActionKind::ProcessDeath);
        if !depends_on_way_in {
            legs.offer(here.state, to, &leg);
        } else if self.is_from_start {
            let whole = self.stops.iter().flat_map(|stop| &stop.leg).chain(&leg);
            legs.offer(self.stops[0].state, to, &Leg::from_iter(whole.cloned()));
        }
        self.stops.push(stop(leg));
    }

    fn begin(&mut self, first: Stop, is_start: bool) {
        (self.stops, self.is_from_start) = (vec![first], is_start);
    }

    /// The step has left the state as it was, and may still be needed for the next.
    fn stay(&mut self, step: Rc<PathStep>, screen: ScreenId) {
        let Some(here) = self.stops.last_mut() else { return };
        if step.action.kind() == ActionKind::Text {
            let typed = self.typed.entry(here.state).or_default();
            typed.retain(|earlier| earlier.action.landing() != step.action.landing());
            typed.push(step);
            typed.drain(..typed.len().saturating_sub(MAX_PREPARATIONS));
        } else if screen == here.screen {
            here.changes.clear();
        } else if let Some(same) = here.changes.iter().position(|change| change.1 == screen) {
            here.changes.truncate(same + 1);
        } else if here.changes.len() < MAX_PREPARATIONS && step.action != Action::Back {
            here.changes.push((step, screen));
        }
    }
}
