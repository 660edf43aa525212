//! The steps that have led from one state to another, in a form that any phone can take again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tapswarm_core::{ReplayStep, StateId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Road {
    pub from: StateId,
    pub to: StateId,
    /// What had been typed in the state, then the step that left it.
    pub steps: Vec<Arc<ReplayStep>>,
}

#[derive(Debug, Default)]
pub struct Roads {
    from: FxHashMap<StateId, Vec<Road>>,
    /// Where launches have led, in the order of first sight, and how often.
    starts: Vec<(StateId, u32)>,
}

impl Roads {
    /// Whether no road between these states is as short.
    pub fn lacks(&self, from: StateId, to: StateId, length: usize) -> bool {
        self.out_of(from).iter().all(|road| road.to != to || road.steps.len() > length)
    }

    pub(crate) fn pave(&mut self, road: Road) {
        // A longer one stays, since the shorter may owe its success to what was typed earlier.
        if self.lacks(road.from, road.to, road.steps.len()) {
            self.from.entry(road.from).or_default().push(road);
        }
    }

    pub(crate) fn start_in(&mut self, state: StateId) {
        match self.starts.iter_mut().find(|(known, _)| *known == state) {
            Some((_, count)) => *count += 1,
            None => self.starts.push((state, 1)),
        }
    }

    /// What the campaign's first launch showed.
    pub fn first_start(&self) -> Option<StateId> {
        self.starts.first().map(|&(state, _)| state)
    }

    pub fn usual_start(&self) -> Option<StateId> {
        self.starts.iter().max_by_key(|(_, count)| count).map(|&(state, _)| state)
    }

    /// The way to `goal` in the fewest steps, from whichever of `origins` is best, given what it
    /// costs to begin there. Returns that origin's position too.
    pub fn route(
        &self,
        origins: &[(StateId, usize)],
        goal: StateId,
        is_open: impl Fn(&Road) -> bool,
    ) -> Option<(usize, Vec<&Road>)> {
        let mut best: FxHashMap<StateId, (usize, Option<&Road>)> =
            origins.iter().map(|&(state, cost)| (state, (cost, None))).collect();
        let mut queue: BinaryHeap<_> =
            origins.iter().map(|&(state, cost)| Reverse((cost, state))).collect();
        while let Some(Reverse((cost, state))) = queue.pop().filter(|it| it.0.1 != goal) {
            for road in self.out_of(state).iter().filter(|road| is_open(road)) {
                let cost = cost + road.steps.len();
                if best.get(&road.to).is_none_or(|&(known, _)| cost < known) {
                    best.insert(road.to, (cost, Some(road)));
                    queue.push(Reverse((cost, road.to)));
                }
            }
        }
        let (mut roads, mut state) = (Vec::new(), goal);
        while let Some(road) = best.get(&state)?.1 {
            roads.push(road);
            state = road.from;
        }
        roads.reverse();
        Some((origins.iter().position(|origin| origin.0 == state)?, roads))
    }

    fn out_of(&self, state: StateId) -> &[Road] {
        self.from.get(&state).map_or(&[], Vec::as_slice)
    }
}
