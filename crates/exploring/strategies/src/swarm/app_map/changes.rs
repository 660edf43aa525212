//! Applies the graph's changes to the map.

use serde::{Deserialize, Serialize};
use tapswarm_core::{ActionKind, StateId};
use tapswarm_graph::{Change, Destination, SharedState, Slot};

use super::AppMap;
use super::place::{ActionSpec, Effect, MappedAction, Place, PlaceIndex};
use super::variants::{MAX_LOOKS, ScreenVariants, TextScope};

/// The moves that the pace is averaged over.
const PACE_MEMORY: f32 = 800.0;
/// What it is worth to learn that an action has a further outcome, even a known screen.
const SURPRISE: f32 = 0.3;

#[derive(Serialize, Deserialize)]
pub enum MapUpdate {
    /// Actions of a state that the map lacked.
    Charted(StateId, Vec<ActionSpec>),
    /// The state has been seen with texts that hash to this.
    Looked(StateId, TextScope, u64),
    /// The state's texts change by themselves, so they tell nothing apart.
    Churned(StateId, TextScope),
    Launched(StateId),
    /// This Back led to the screen that the phone had come from.
    Returned(Slot),
    /// The action was not on the screen this time.
    Missed(Slot),
    /// The phone with this number is making for the state, or working in it.
    Heading(u64, StateId),
}

impl SharedState for AppMap {
    type Update = MapUpdate;
    const KINDS: &[u8] = &[4, 5, 6, 7, 8, 9, 10];

    fn apply(&mut self, update: MapUpdate) {
        match update {
            MapUpdate::Charted(state, specs) => self.chart(state, specs),
            MapUpdate::Looked(state, scope, detail) => self.looked(state, scope, detail),
            MapUpdate::Churned(state, scope) => self.churned(state, scope),
            MapUpdate::Launched(state) => self.launched(state),
            MapUpdate::Returned(slot) => self.passed(slot, true),
            MapUpdate::Missed(slot) => self.passed(slot, false),
            MapUpdate::Heading(phone, state) => self.head(phone, state),
        }
    }

    fn follow(&mut self, change: &Change) {
        if let Change::Moved(slot, destination) = *change {
            self.moved(slot, destination);
        }
    }
}

impl AppMap {
    fn index(&mut self, state: StateId) -> PlaceIndex {
        let index = *self.indices.entry(state).or_insert_with(|| {
            self.places.push(Place::new(state));
            self.places.len() as PlaceIndex - 1
        });
        self.current(index)
    }

    fn place_mut(&mut self, index: PlaceIndex) -> &mut Place {
        &mut self.places[index as usize]
    }

    fn chart(&mut self, state: StateId, specs: Vec<ActionSpec>) {
        let index = self.index(state);
        for ActionSpec { action, kind, prior, kin } in specs {
            if self.place(index).position_of(action).is_none() {
                let (kin, effects) =
                    (std::array::from_fn(|group| self.odds.number(kin[group], group)), Vec::new());
                let mapped =
                    MappedAction { action, kind, tries: 0, prior, kin, effects, is_in_feed: false };
                self.place_mut(index).actions.push(mapped);
            }
        }
        self.place_mut(index).revise();
    }

    fn moved(&mut self, slot: Slot, destination: Destination) {
        self.clock += 1;
        // Other strategies' phones do not pay for a map that nobody charts.
        let Some(from) = self.find(slot.state) else { return };
        let (effect, found) = match destination {
            Destination::Outside => (Effect::LeftApp, 0.0),
            Destination::Crash => (Effect::Crash, 1.0),
            Destination::State(state, _) => match self.index(state) {
                to if to == from => (Effect::Nothing, 0.0),
                to => (Effect::To(to), self.reach(from, to)),
            },
        };
        self.pace += (found - self.pace) / (self.clock as f32).min(PACE_MEMORY);
        let place = &mut self.places[from as usize];
        let Some(mapped) = place.position_of(slot.action).map(|at| &mut place.actions[at]) else {
            return;
        };
        let is_news = mapped.effects.iter().all(|seen| seen.0 != effect);
        self.first_backs.1 += u32::from(mapped.kind == ActionKind::Back && mapped.tries == 0);
        let worth = if mapped.tries > 0 { found.max(SURPRISE) } else { found };
        self.odds.learn(mapped, effect, if is_news { worth } else { 0.0 });
        mapped.note(effect);
        place.revise();
    }

    /// What arriving is worth. The hundredth product page is no find, but the tenth page of
    /// settings is, if the others have led on.
    fn reach(&mut self, from: PlaceIndex, to: PlaceIndex) -> f32 {
        if std::mem::replace(&mut self.place_mut(to).was_reached, true) {
            return 0.0;
        }
        if let Some(parent) = self.place(to).variant_of.map(|parent| self.place(parent)) {
            return ((1.0 + parent.offspring as f32) / parent.variants as f32).min(1.0);
        }
        if let Some(parent) = self.place(from).variant_of {
            self.place_mut(parent).offspring += 1;
        }
        1.0
    }

    /// A try that says nothing of where the action leads: it was not on the screen, or it was a
    /// Back that `returned` to wherever the phone had come from.
    fn passed(&mut self, slot: Slot, returned: bool) {
        let Some(place) = self.find(slot.state).map(|index| &mut self.places[index as usize])
        else {
            return;
        };
        let Some(mapped) = place.position_of(slot.action).map(|at| &mut place.actions[at]) else {
            return;
        };
        if returned {
            let is_first = u32::from(mapped.tries == 0);
            self.first_backs = (self.first_backs.0 + is_first, self.first_backs.1 + is_first);
            self.odds.learn(mapped, Effect::Nothing, 0.0);
            place.returns += 1;
        }
        mapped.tries += 1;
        place.revise();
    }

    fn launched(&mut self, state: StateId) {
        let index = self.index(state);
        self.place_mut(index).was_reached = true;
        match self.launches.iter_mut().find(|(known, _)| *known == index) {
            Some((_, count)) => *count += 1,
            None => self.launches.push((index, 1)),
        }
    }

    fn head(&mut self, phone: u64, state: StateId) {
        let index = self.index(state);
        if let Some(left) = self.headings.insert(phone, index) {
            self.place_mut(left).claim.take_if(|(by, _)| *by == phone);
        }
        self.place_mut(index).claim = Some((phone, self.clock));
    }

    fn looked(&mut self, parent: StateId, scope: TextScope, detail: u64) {
        let looks = self.looks.entry((parent, scope)).or_default();
        if looks.churns || looks.details.contains(&detail) {
            return;
        }
        looks.details.push(detail);
        let (state, count) = (looks.state(parent, scope, detail), looks.details.len());
        self.churn_counts[scope as usize].0 += u32::from(count == 2);
        let (index, parent_index) = (self.index(state), self.index(parent));
        if index != parent_index {
            self.place_mut(index).variant_of = Some(parent_index);
            self.place_mut(parent_index).variants += 1;
        }
        if count > MAX_LOOKS {
            self.churned(parent, scope);
        }
    }

    fn churned(&mut self, parent: StateId, scope: TextScope) {
        let looks = self.looks.entry((parent, scope)).or_default();
        if !looks.details.is_empty() {
            let (second_looks, churners) = &mut self.churn_counts[scope as usize];
            *second_looks += u32::from(looks.details.len() == 1);
            *churners += 1;
        }
        let states: Vec<_> =
            looks.details.iter().map(|&detail| looks.state(parent, scope, detail)).collect();
        *looks = ScreenVariants { details: Vec::new(), churns: true };
        let index = self.index(parent);
        let place = self.place_mut(index);
        place.is_feed |= scope == TextScope::Content;
        place.revise();
        for state in states.into_iter().filter(|&state| state != parent) {
            if self
                .looks
                .get(&(state, TextScope::Content))
                .is_some_and(|variants| variants.details.len() > 1)
            {
                self.churned(state, TextScope::Content);
            }
            let (index, into) = (self.index(state), self.index(parent));
            if index != into {
                self.merge(index, into);
            }
        }
    }

    /// Actions that led to both would otherwise seem to have several outcomes for good.
    fn merge(&mut self, gone: PlaceIndex, into: PlaceIndex) {
        self.place_mut(gone).merged_into = Some(into);
        self.odds.merge(gone, into);
        for (index, place) in (0..).zip(&mut self.places) {
            place.redirect(gone, if index == into { Effect::Nothing } else { Effect::To(into) });
        }
    }
}
