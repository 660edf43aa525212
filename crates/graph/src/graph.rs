//! The graph as plain data. Changes can be applied in any order, so replicas need no agreement.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tapswarm_core::{ActionId, ActivityId, Fitness, Signature, StateId};

use crate::{
    Atlas, Case, Cases, Facet, Knowledge, Offer, Population, Progress, Road, Roads, Suite,
};

/// Stands for every place outside the app in the reuse model. It always counts as visited.
const OUTSIDE: ActivityId = ActivityId(0);

/// One action of one state: the unit that is claimed, tried and valued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub state: StateId,
    pub action: ActionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    State(StateId, ActivityId),
    /// Another app, the launcher, or a screen that could not be read.
    Outside,
    Crash,
}

/// Redis stores a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Visited(StateId, ActivityId),
    Moved(Slot, Destination),
    /// A new Q-value. The last one applied stands, so replicas may differ until the next.
    Valued(Slot, f32),
    Crashed(Signature),
    /// Actions of a state that the atlas lacked.
    Charted(StateId, Vec<Offer>),
    /// The state has been seen with texts that hash to this.
    Looked(StateId, Facet, u64),
    /// The state's texts change by themselves, so they tell nothing apart.
    Churned(StateId, Facet),
    Launched(StateId),
    /// This Back led to the screen that the phone had come from.
    Returned(Slot),
    /// The action was not on the screen this time.
    Missed(Slot),
    /// The phone with this number is making for the state, or working in it.
    Heading(u64, StateId),
    Paved(Road),
    /// A launch has led here, whatever the phone's strategy.
    Started(StateId),
    Filed(Arc<Case>),
    /// How the case stands with the phone that took it on in this round.
    Progressed(Signature, u32, Progress),
    /// A phone that takes cases has come, or gone.
    Mustered(i8),
    /// A phone has begun to evaluate a new suite.
    Bred(Arc<Suite>),
    /// The suite with this id is still being evaluated.
    Tended(u64),
    Judged(Arc<Suite>, Fitness),
    /// A step of the motif with this index, and whether it led to a new state.
    Injected(u8, bool),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MotifYield {
    pub steps: u32,
    pub finds: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActionStats {
    pub value: f32,
    /// Where the action has led, and how often.
    pub outcomes: Vec<(Destination, u32)>,
}

#[derive(Debug, Default)]
pub struct Graph {
    visits: FxHashMap<StateId, u32>,
    actions: FxHashMap<Slot, ActionStats>,
    activities: FxHashSet<ActivityId>,
    crashes: FxHashMap<Signature, u32>,
    /// From earlier campaigns, and the same for all of this campaign's graphs.
    prior: Arc<Knowledge>,
    learned: Knowledge,
    atlas: Atlas,
    roads: Roads,
    cases: Cases,
    population: Population,
    motifs: FxHashMap<u8, MotifYield>,
}

impl Destination {
    pub(crate) fn activity(self) -> ActivityId {
        match self {
            Self::State(_, activity) => activity,
            Self::Outside | Self::Crash => OUTSIDE,
        }
    }
}

impl Graph {
    pub fn new(prior: Arc<Knowledge>) -> Self {
        Self { prior, ..Self::default() }
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Visited(state, activity) => {
                *self.visits.entry(state).or_default() += 1;
                self.activities.insert(activity);
                self.population.tick();
            }
            Change::Moved(slot, destination) => {
                let outcomes = &mut self.actions.entry(slot).or_default().outcomes;
                match outcomes.iter_mut().find(|(known, _)| *known == destination) {
                    Some((_, count)) => *count += 1,
                    None => outcomes.push((destination, 1)),
                }
                self.learned.add(slot.action, destination.activity(), 1);
                self.atlas.moved(slot, destination);
            }
            Change::Valued(slot, value) => self.actions.entry(slot).or_default().value = value,
            Change::Crashed(signature) => *self.crashes.entry(signature).or_default() += 1,
            Change::Charted(state, offers) => self.atlas.chart(state, offers),
            Change::Looked(state, facet, detail) => self.atlas.looked(state, facet, detail),
            Change::Churned(state, facet) => self.atlas.churned(state, facet),
            Change::Launched(state) => self.atlas.launched(state),
            Change::Returned(slot) => self.atlas.passed(slot, true),
            Change::Missed(slot) => self.atlas.passed(slot, false),
            Change::Heading(phone, state) => self.atlas.head(phone, state),
            Change::Paved(road) => self.roads.pave(road),
            Change::Started(state) => self.roads.start_in(state),
            Change::Filed(case) => self.cases.file(case),
            Change::Progressed(crash, round, progress) => self.cases.update(crash, round, progress),
            Change::Mustered(change) => self.cases.muster(change),
            Change::Bred(suite) => self.population.begin(suite),
            Change::Tended(id) => self.population.tend(id),
            Change::Judged(suite, fitness) => self.population.judge(suite, fitness),
            Change::Injected(motif, is_find) => {
                let MotifYield { steps, finds } = self.motifs.entry(motif).or_default();
                (*steps, *finds) = (*steps + 1, *finds + u32::from(is_find));
            }
        }
    }

    pub fn population(&self) -> &Population {
        &self.population
    }

    pub fn motif_yield(&self, motif: u8) -> MotifYield {
        self.motifs.get(&motif).copied().unwrap_or_default()
    }

    pub fn roads(&self) -> &Roads {
        &self.roads
    }

    pub fn cases(&self) -> &Cases {
        &self.cases
    }

    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// Whether earlier campaigns have taught anything about the app.
    pub fn is_warm(&self) -> bool {
        self.prior.counts().next().is_some()
    }

    pub fn state_count(&self) -> usize {
        self.visits.len()
    }

    pub fn visits(&self, state: StateId) -> u32 {
        self.visits.get(&state).copied().unwrap_or(0)
    }

    pub fn stats(&self, slot: Slot) -> Option<&ActionStats> {
        self.actions.get(&slot)
    }

    pub fn tries(&self, slot: Slot) -> u32 {
        self.stats(slot).map_or(0, |stats| stats.outcomes.iter().map(|(_, count)| count).sum())
    }

    pub fn value(&self, slot: Slot) -> f32 {
        self.stats(slot).map_or(0.0, |stats| stats.value)
    }

    pub fn occurrences(&self, crash: Signature) -> u32 {
        self.crashes.get(&crash).copied().unwrap_or(0)
    }

    /// Fastbot's `E`: the share of the action's recorded transitions that went to activities which
    /// this campaign has not visited. Absent if the action is not in the reuse model.
    pub fn promise(&self, action: ActionId) -> Option<f64> {
        let (mut unvisited, mut total) = (0.0, 0.0);
        for &(activity, count) in
            self.prior.destinations(action).iter().chain(self.learned.destinations(action))
        {
            total += f64::from(count);
            if activity != OUTSIDE && !self.activities.contains(&activity) {
                unvisited += f64::from(count);
            }
        }
        (total > 0.0).then(|| unvisited / total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_actions_promise_falls_as_its_destinations_are_visited() {
        let (action, settings, help) = (ActionId(1), ActivityId(10), ActivityId(11));
        let mut prior = Knowledge::default();
        prior.add(action, settings, 3);
        prior.add(action, help, 1);
        let mut graph = Graph::new(Arc::new(prior));
        assert_eq!(graph.promise(ActionId(2)), None);
        assert_eq!(graph.promise(action), Some(1.0));
        graph.apply(Change::Visited(StateId(5), help));
        assert_eq!(graph.promise(action), Some(0.75));
        graph.apply(Change::Moved(Slot { state: StateId(5), action }, Destination::Outside));
        assert_eq!(graph.promise(action), Some(0.6));
    }
}
