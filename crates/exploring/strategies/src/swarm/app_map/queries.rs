//! The map, and what a planner asks of it.

use rustc_hash::FxHashMap;
use tapswarm_core::{ActionKind, StateId};

use super::odds::Odds;
use super::place::{MappedAction, Place, PlaceIndex};
use super::variants::{ScreenVariants, TextScope};

/// A claim on a place lapses once every phone could have taken this many steps.
const CLAIM_STEPS: u64 = 40;
/// A low bar, since churn is proved long after a second look is seen.
const CHURN_SHARE: f32 = 0.3;

#[derive(Debug, Default)]
pub struct AppMap {
    pub(super) indices: FxHashMap<StateId, PlaceIndex>,
    pub(super) places: Vec<Place>,
    pub(super) looks: FxHashMap<(StateId, TextScope), ScreenVariants>,
    pub(super) odds: Odds,
    pub(super) launches: Vec<(PlaceIndex, u32)>,
    /// Where each phone is making for.
    pub(super) headings: FxHashMap<u64, PlaceIndex>,
    /// Counts moves, by all phones.
    pub(super) clock: u64,
    /// For each scope: states that have had a second look, and those of them that churn.
    pub(super) churn_counts: [(u32, u32); 2],
    pub(super) pace: f32,
    /// Of places' first Backs: those that returned, and all.
    pub(super) first_backs: (u32, u32),
}

impl AppMap {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// Finds for each move, lately.
    pub fn pace(&self) -> f32 {
        self.pace
    }

    pub fn find(&self, state: StateId) -> Option<PlaceIndex> {
        self.indices.get(&state).map(|&index| self.current(index))
    }

    pub fn place(&self, index: PlaceIndex) -> &Place {
        &self.places[index as usize]
    }

    /// The place itself, or the one that it was merged into.
    pub fn current(&self, mut index: PlaceIndex) -> PlaceIndex {
        while let Some(other) = self.place(index).merged_into {
            index = other;
        }
        index
    }

    /// The state that `parent` is when it looks like this, and whether that look is new.
    pub fn refine(&self, parent: StateId, scope: TextScope, detail: u64) -> (StateId, bool) {
        self.looks.get(&(parent, scope)).map_or((parent, true), |looks| {
            (looks.state(parent, scope, detail), !looks.churns && !looks.details.contains(&detail))
        })
    }

    /// Whether so many of this app's second looks have proved to be churn that the next will too.
    pub fn mostly_churns(&self, scope: TextScope) -> bool {
        let (second_looks, churners) = self.churn_counts[scope as usize];
        churners as f32 > CHURN_SHARE * (second_looks + 2) as f32
    }

    /// Whether `state` is `ancestor`, or differs from it only by its texts.
    pub fn descends(&self, state: StateId, ancestor: StateId) -> bool {
        let mut line =
            std::iter::successors(self.find(state), |&place| self.place(place).variant_of);
        line.any(|index| self.place(index).state == ancestor)
    }

    /// That taking the action now finds a new screen or a crash.
    pub fn chance(&self, mapped: &MappedAction) -> f32 {
        self.odds.chance(mapped)
    }

    /// Where an untried action leads, going by its like on other screens.
    pub fn foreseen(&self, mapped: &MappedAction) -> Option<PlaceIndex> {
        self.odds.foreseen(mapped).filter(|_| mapped.tries == 0)
    }

    /// Where launches have led, and how often.
    pub fn launches(&self) -> &[(PlaceIndex, u32)] {
        &self.launches
    }

    /// That Back leads from here to the screen that the phone came from.
    pub fn return_chance(&self, index: PlaceIndex) -> f32 {
        let place = self.place(index);
        let back = place.actions.iter().find(|mapped| mapped.kind == ActionKind::Back);
        let usual = (self.first_backs.0 as f32 + 2.0) / (self.first_backs.1 as f32 + 2.0);
        (place.returns as f32 + 0.2 * usual) / (back.map_or(0, |back| back.tries) as f32 + 0.2)
    }

    pub fn is_claimed_by_another(&self, index: PlaceIndex, phone: u64) -> bool {
        let lifetime = CLAIM_STEPS * self.headings.len() as u64;
        self.place(index).claim.is_some_and(|(by, at)| by != phone && self.clock < at + lifetime)
    }
}
