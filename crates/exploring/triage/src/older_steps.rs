//! What is kept of the steps that a long history has no room for.

use rustc_hash::FxHashMap;
use tapswarm_core::StateId;
use tapswarm_graph::TakenStep;

const MAX_STATES: usize = 512;
const MAX_STEPS_IN_STATE: usize = 16;
/// Of a long way, the states nearest to the crash count.
const MAX_WAY_STATES: usize = 6;

/// A step that seemed to do nothing may have set something, which a crash needs much later.
#[derive(Default)]
pub(crate) struct OlderSteps {
    idle: FxHashMap<StateId, Vec<TakenStep>>,
    /// From the launch to the oldest step that the history still has, without detours.
    way: Vec<StateId>,
}

impl OlderSteps {
    pub(crate) fn take(&mut self, taken: TakenStep, led_to: StateId) {
        go(&mut self.way, taken.state);
        if taken.state != led_to || self.idle.len() == MAX_STATES {
            return;
        }
        let idle = self.idle.entry(taken.state).or_default();
        if idle.len() < MAX_STEPS_IN_STATE && idle.iter().all(|kept| kept.step != taken.step) {
            idle.push(taken);
        }
    }

    /// The idle steps in the states that lead to the end of `later`. Each state's last is there
    /// twice, since a step is known to be idle by the state of the next.
    pub(crate) fn on_the_way<'l>(
        &self,
        later: impl Iterator<Item = &'l TakenStep>,
    ) -> Vec<&TakenStep> {
        let mut way = self.way.clone();
        later.for_each(|taken| go(&mut way, taken.state));
        let near = &way[way.len().saturating_sub(MAX_WAY_STATES)..];
        let groups = near.iter().filter_map(|state| self.idle.get(state));
        groups.flat_map(|idle| idle.iter().chain(idle.last())).collect()
    }
}

fn go(way: &mut Vec<StateId>, to: StateId) {
    match way.iter().position(|&known| known == to) {
        Some(known) => way.truncate(known + 1),
        None => way.push(to),
    }
}
