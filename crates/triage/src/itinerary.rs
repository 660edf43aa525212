//! Joins chosen steps of a crash's history into a walk from the launch, by the shortest known ways.

use std::sync::Arc;

use tapswarm_core::{ActionKind, ReplayStep, StateId};
use tapswarm_graph::{Footprint, Road, Roads};

pub type Steps = Vec<Arc<ReplayStep>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Itinerary {
    pub(crate) steps: Steps,
    /// For each step: the state that it is taken in, and the road that it is part of, if any.
    pub(crate) places: Vec<(StateId, Option<Road>)>,
}

pub(crate) struct Map<'a> {
    pub(crate) roads: &'a Roads,
    pub(crate) start: StateId,
    /// Roads that have led elsewhere.
    pub(crate) closed: &'a [Road],
}

impl Map<'_> {
    /// `stops` are positions in `history`, in order. One that no road leads to is left out; if it is
    /// the last, there is no itinerary.
    pub(crate) fn join(&self, history: &[Footprint], stops: &[usize]) -> Option<Itinerary> {
        let (mut walk, mut stack) = (Itinerary::default(), vec![self.start]);
        for (number, &stop) in stops.iter().enumerate() {
            let Footprint { state, step } = &history[stop];
            let origins: Vec<_> = stack.iter().rev().copied().zip(0..).collect();
            let Some((backs, roads)) =
                self.roads.route(&origins, *state, |road| !self.closed.contains(road))
            else {
                if number + 1 == stops.len() {
                    return None;
                }
                continue;
            };
            for left in stack.drain(stack.len() - backs..).rev() {
                walk.push(left, &Arc::new(ReplayStep::back()), None);
            }
            for road in roads {
                road.steps.iter().for_each(|step| walk.push(road.from, step, Some(road)));
                enter(&mut stack, road.to);
            }
            walk.push(*state, step, None);
            match history.get(stop + 1) {
                Some(_) if step.kind == ActionKind::Back && stack.len() > 1 => drop(stack.pop()),
                Some(next) => enter(&mut stack, next.state),
                None => {}
            }
        }
        Some(walk)
    }
}

impl Itinerary {
    fn push(&mut self, state: StateId, step: &Arc<ReplayStep>, road: Option<&Road>) {
        self.steps.push(step.clone());
        self.places.push((state, road.cloned()));
    }
}

/// Keeps the states that Back should lead through.
fn enter(stack: &mut Vec<StateId>, state: StateId) {
    stack.truncate(stack.iter().position(|&it| it == state).unwrap_or(stack.len()));
    stack.push(state);
}
