//! Applies the graph's changes to the atlas.

use tapswarm_core::{ActionKind, StateId};

use super::Atlas;
use super::looks::{Facet, Looks, MAX_LOOKS};
use super::place::{Effect, Offer, Opening, Place, PlaceIndex};
use crate::{Destination, Slot};

/// The moves that the pace is averaged over.
const PACE_MEMORY: f32 = 800.0;
/// What it is worth to learn that an action has a further outcome, even a known screen.
const SURPRISE: f32 = 0.3;

impl Atlas {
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

    pub(crate) fn chart(&mut self, state: StateId, offers: Vec<Offer>) {
        let index = self.index(state);
        for Offer { action, kind, prior, kin } in offers {
            if self.place(index).opening(action).is_none() {
                let (kin, effects) =
                    (std::array::from_fn(|it| self.odds.number(kin[it], it)), Vec::new());
                let opening =
                    Opening { action, kind, tries: 0, prior, kin, effects, is_in_feed: false };
                self.place_mut(index).openings.push(opening);
            }
        }
        self.place_mut(index).revise();
    }

    pub(crate) fn moved(&mut self, slot: Slot, destination: Destination) {
        self.clock += 1;
        // Other strategies' phones do not pay for an atlas that nobody charts.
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
        let Some(opening) = place.opening(slot.action).map(|at| &mut place.openings[at]) else {
            return;
        };
        let is_news = opening.effects.iter().all(|it| it.0 != effect);
        self.first_backs.1 += u32::from(opening.kind == ActionKind::Back && opening.tries == 0);
        let worth = if opening.tries > 0 { found.max(SURPRISE) } else { found };
        self.odds.learn(opening, effect, if is_news { worth } else { 0.0 });
        opening.note(effect);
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
    pub(crate) fn passed(&mut self, slot: Slot, returned: bool) {
        let Some(place) = self.find(slot.state).map(|index| &mut self.places[index as usize])
        else {
            return;
        };
        let Some(opening) = place.opening(slot.action).map(|at| &mut place.openings[at]) else {
            return;
        };
        if returned {
            let is_first = u32::from(opening.tries == 0);
            self.first_backs = (self.first_backs.0 + is_first, self.first_backs.1 + is_first);
            self.odds.learn(opening, Effect::Nothing, 0.0);
            place.returns += 1;
        }
        opening.tries += 1;
        place.revise();
    }

    pub(crate) fn launched(&mut self, state: StateId) {
        let index = self.index(state);
        self.place_mut(index).was_reached = true;
        match self.launches.iter_mut().find(|(known, _)| *known == index) {
            Some((_, count)) => *count += 1,
            None => self.launches.push((index, 1)),
        }
    }

    pub(crate) fn head(&mut self, phone: u64, state: StateId) {
        let index = self.index(state);
        if let Some(left) = self.headings.insert(phone, index) {
            self.place_mut(left).claim.take_if(|(by, _)| *by == phone);
        }
        self.place_mut(index).claim = Some((phone, self.clock));
    }

    pub(crate) fn looked(&mut self, parent: StateId, facet: Facet, detail: u64) {
        let looks = self.looks.entry((parent, facet)).or_default();
        if looks.churns || looks.details.contains(&detail) {
            return;
        }
        looks.details.push(detail);
        let (state, count) = (looks.state(parent, facet, detail), looks.details.len());
        self.churn_counts[facet as usize].0 += u32::from(count == 2);
        let (index, parent_index) = (self.index(state), self.index(parent));
        if index != parent_index {
            self.place_mut(index).variant_of = Some(parent_index);
            self.place_mut(parent_index).variants += 1;
        }
        if count > MAX_LOOKS {
            self.churned(parent, facet);
        }
    }

    pub(crate) fn churned(&mut self, parent: StateId, facet: Facet) {
        let looks = self.looks.entry((parent, facet)).or_default();
        if !looks.details.is_empty() {
            let (second_looks, churners) = &mut self.churn_counts[facet as usize];
            *second_looks += u32::from(looks.details.len() == 1);
            *churners += 1;
        }
        let states: Vec<_> =
            looks.details.iter().map(|&it| looks.state(parent, facet, it)).collect();
        *looks = Looks { details: Vec::new(), churns: true };
        let index = self.index(parent);
        let place = self.place_mut(index);
        place.is_feed |= facet == Facet::Content;
        place.revise();
        for state in states.into_iter().filter(|&state| state != parent) {
            if self.looks.get(&(state, Facet::Content)).is_some_and(|it| it.details.len() > 1) {
                self.churned(state, Facet::Content);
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
