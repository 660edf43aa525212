//! The states that were seen and the ways between them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tapswarm_core::{Action, StateId};

use super::files::ScreenPlace;

/// A state's place in [`Graph::states`].
pub type StateIndex = usize;

pub struct State {
    pub id: StateId,
    /// Empty where the phone did not say.
    pub activity: String,
    pub first_ms: u64,
    /// The screen as it first looked.
    pub screen: ScreenPlace,
    /// How many steps were taken here.
    pub steps: u64,
    pub is_launch_state: bool,
    /// The motif whose step was the first to lead here.
    pub found_by: Option<usize>,
}

/// One of the actions that led from one state to another.
#[derive(Clone)]
pub struct EdgeAction {
    pub action: Action,
    pub target: Option<String>,
    /// The app left the front or could not be read before the next state showed.
    pub is_indirect: bool,
}

pub struct Transition {
    pub way: EdgeAction,
    pub count: u64,
}

#[derive(Default)]
pub struct Graph {
    pub states: Vec<State>,
    /// Keyed by pairs of different states: coordinates in the key would grow it with every step.
    pub transitions: BTreeMap<(StateIndex, StateIndex), Transition>,
    /// When each activity was first seen.
    pub activities: BTreeMap<String, u64>,
    indexes: FxHashMap<StateId, StateIndex>,
}

impl Graph {
    pub fn see(
        &mut self,
        id: StateId,
        activity: &str,
        screen: ScreenPlace,
        at_ms: u64,
        found_by: Option<usize>,
    ) -> StateIndex {
        let known = self.states.len();
        let index = *self.indexes.entry(id).or_insert(known);
        if index == known {
            self.states.push(State {
                id,
                activity: activity.to_owned(),
                first_ms: at_ms,
                screen,
                steps: 0,
                is_launch_state: false,
                found_by,
            });
        } else if at_ms < self.states[index].first_ms {
            self.states[index].first_ms = at_ms;
            self.states[index].screen = screen;
            self.states[index].found_by = found_by;
        } else {
            return index;
        }
        if !activity.is_empty() {
            let first_ms = self.activities.entry(activity.to_owned()).or_insert(at_ms);
            *first_ms = at_ms.min(*first_ms);
        }
        index
    }

    pub fn connect(&mut self, from: StateIndex, to: StateIndex, way: EdgeAction) {
        if from == to {
            return;
        }
        let clarity = |way: &EdgeAction| (!way.is_indirect, way.target.is_some());
        let transition = self
            .transitions
            .entry((from, to))
            .or_insert_with(|| Transition { way: way.clone(), count: 0 });
        transition.count += 1;
        if clarity(&way) > clarity(&transition.way) {
            transition.way = way;
        }
    }
}
