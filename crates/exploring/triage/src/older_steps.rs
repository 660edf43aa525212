//! What is kept of the steps that a long history has no room for.

use rustc_hash::FxHashMap;
use tapswarm_core::{ActionKind, StateId};
use tapswarm_graph::TakenStep;

const MAX_STATES: usize = 512;
const MAX_STEPS_IN_STATE: usize = 16;
/// Of the states that lead to a crash, this many of the nearest count.
const MAX_NEAR_STATES: usize = 8;

/// A step that seemed to do nothing may have set something, which a crash needs much later.
#[derive(Default)]
pub(crate) struct OlderSteps(FxHashMap<StateId, OfState>);

#[derive(Default)]
struct OfState {
    idle: Vec<TakenStep>,
    entered_from: Vec<StateId>,
}

impl OlderSteps {
    pub(crate) fn take(&mut self, taken: TakenStep, led_to: StateId) {
        if self.0.len() == MAX_STATES && !self.0.contains_key(&led_to) {
            return;
        }
        let OfState { idle, entered_from } = self.0.entry(led_to).or_default();
        if taken.state != led_to {
            let is_new =
                taken.step.kind != ActionKind::Back && !entered_from.contains(&taken.state);
            entered_from.extend(is_new.then_some(taken.state));
        } else if idle.len() < MAX_STEPS_IN_STATE && idle.iter().all(|kept| kept.step != taken.step)
        {
            idle.push(taken);
        }
    }

    /// The idle steps in the states that lead to the end of `later`, the nearest state last. Each
    /// state's last step is there twice, since a step is known to be idle by the state of the next.
    pub(crate) fn on_the_way(&self, later: &[&TakenStep]) -> Vec<&TakenStep> {
        let (mut near, mut next) = (Vec::from_iter(later.last().map(|last| last.state)), 0);
        while let Some(&state) = near.get(next).filter(|_| near.len() < MAX_NEAR_STATES) {
            let entries = later
                .windows(2)
                .filter(|pair| pair[1].state == state && pair[0].step.kind != ActionKind::Back);
            let older =
                self.0.get(&state).into_iter().flat_map(|own| own.entered_from.iter().copied());
            for from in entries.map(|pair| pair[0].state).chain(older) {
                near.extend((!near.contains(&from)).then_some(from));
            }
            next += 1;
        }
        let states = near.iter().take(MAX_NEAR_STATES).rev().filter_map(|state| self.0.get(state));
        states.flat_map(|own| own.idle.iter().chain(own.idle.last())).collect()
    }
}
