//! Joins chosen steps of a crash's history into a walk from the launch, by the shortest known ways.

use std::sync::Arc;

use tapswarm_core::{ActionKind, ReplayStep, StateId};
use tapswarm_graph::{TakenStep, Transition, Transitions};

pub type Steps = Vec<Arc<ReplayStep>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Walk {
    pub(crate) steps: Steps,
    /// For each step: the state that it is taken in, and the transition that it is part of, if any.
    pub(crate) places: Vec<(StateId, Option<Transition>)>,
}

pub(crate) struct Router<'a> {
    pub(crate) transitions: &'a Transitions,
    pub(crate) start: StateId,
    /// Transitions that have led elsewhere.
    pub(crate) closed: &'a [Transition],
}

impl Router<'_> {
    /// `stops` are positions in `history`, in order. One that no transition leads to is left out; if it is
    /// the last, there is no walk.
    pub(crate) fn join(&self, history: &[TakenStep], stops: &[usize]) -> Option<Walk> {
        let (mut walk, mut stack) = (Walk::default(), vec![self.start]);
        for (number, &stop) in stops.iter().enumerate() {
            let TakenStep { state, step } = &history[stop];
            if step.kind == ActionKind::Launch {
                walk.push(*state, step, None);
                stack = vec![history.get(stop + 1).map_or(self.start, |next| next.state)];
                continue;
            }
            let origins: Vec<_> = stack.iter().rev().copied().zip(0..).collect();
            let Some((backs, transitions)) =
                self.transitions
                    .route(&origins, *state, |transition| !self.closed.contains(transition))
            else {
                if number + 1 == stops.len() {
                    return None;
                }
                continue;
            };
            for left in stack.drain(stack.len() - backs..).rev() {
                walk.push(left, &Arc::new(ReplayStep::back()), None);
            }
            for transition in transitions {
                transition
                    .steps
                    .iter()
                    .for_each(|step| walk.push(transition.from, step, Some(transition)));
                enter(&mut stack, transition.to);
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

impl Walk {
    fn push(&mut self, state: StateId, step: &Arc<ReplayStep>, transition: Option<&Transition>) {
        self.steps.push(step.clone());
        self.places.push((state, transition.cloned()));
    }
}

/// Keeps the states that Back should lead through.
fn enter(stack: &mut Vec<StateId>, state: StateId) {
    stack.truncate(stack.iter().position(|&known| known == state).unwrap_or(stack.len()));
    stack.push(state);
}
