//! Applies the graph's changes to the map.

use serde::{Deserialize, Serialize};
use tapswarm_core::{ActionKind, StateId};
use tapswarm_graph::{Change, Destination, SharedState, Slot};

use super::place::{ActionSpec, Effect, MappedAction, Place, PlaceIndex};
use super::{AppMap, Look};

/// The moves that the pace is averaged over.
const PACE_MEMORY: f32 = 800.0;
/// What it is worth to learn that an action has a further outcome, even a known screen.
const SURPRISE: f32 = 0.3;
/// So many new lines of code are a whole find.
const LINES_OF_A_FIND: f32 = 20.0;
/// What is left of a new screen's worth if no new code has made it.
const OLD_CODE_SHARE: f32 = 0.1;

#[derive(Serialize, Deserialize)]
pub enum MapUpdate {
    /// Actions of a state that the map lacked.
    Charted(StateId, Vec<ActionSpec>),
    /// These two were release 0.1's way to tell screens apart. They are read, and change nothing.
    Looked(StateId, TextScope, u64),
    Churned(StateId, TextScope),
    Launched(StateId),
    /// This Back led to the screen that the phone had come from.
    Returned(Slot),
    /// The action was not on the screen this time.
    Missed(Slot),
    /// The phone with this number is making for the state, or working in it.
    Heading(u64, StateId),
    /// The look is one of this state's.
    Sighted(StateId, Look),
    /// The two are one screen with different content.
    Joined(StateId, StateId),
    /// The look was taken for another state's, and is this one's.
    Split(StateId, Look),
    /// A launch with cleared data has led here.
    LaunchedClean(StateId),
    /// The field has been given its next bad input.
    Misfed(Slot),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextScope {
    Title,
    Content,
}

impl SharedState for AppMap {
    type Update = MapUpdate;
    const KINDS: &[u8] = &[4, 5, 6, 7, 8, 9, 10, 20, 21, 22, 28, 29];

    fn apply(&mut self, update: MapUpdate) {
        match update {
            MapUpdate::Charted(state, specs) => self.chart(state, specs),
            MapUpdate::Looked(..) | MapUpdate::Churned(..) => {}
            MapUpdate::Sighted(state, look) => self.sighted(state, look),
            MapUpdate::Joined(one, other) => {
                let (one, other) = (self.index(one), self.index(other));
                self.join(one, other);
            }
            MapUpdate::Split(state, look) => {
                let index = self.index(state);
                self.place_mut(index).is_split = true;
                self.sighted(state, look);
            }
            MapUpdate::Launched(state) => self.launched(state, false),
            MapUpdate::LaunchedClean(state) => self.launched(state, true),
            MapUpdate::Misfed(slot) => self.misfed(slot),
            MapUpdate::Returned(slot) => self.passed(slot, true),
            MapUpdate::Missed(slot) => self.passed(slot, false),
            MapUpdate::Heading(phone, state) => self.head(phone, state),
        }
    }

    fn follow(&mut self, change: &Change) {
        match *change {
            Change::Moved(slot, destination) => self.moved(slot, destination),
            Change::Inconclusive(slot) => self.passed(slot, false),
            Change::RanNewCode(slot, ref lines) => {
                self.measures_code = true;
                if let Some(slot) = slot {
                    *self.new_lines.entry(slot).or_default() += lines.len();
                }
            }
            _ => {}
        }
    }
}

impl AppMap {
    pub(super) fn index(&mut self, state: StateId) -> PlaceIndex {
        let index = *self.indices.entry(state).or_insert_with(|| {
            self.places.push(Place::new(state));
            self.places.len() as PlaceIndex - 1
        });
        self.current(index)
    }

    pub(super) fn place_mut(&mut self, index: PlaceIndex) -> &mut Place {
        &mut self.places[index as usize]
    }

    fn chart(&mut self, state: StateId, specs: Vec<ActionSpec>) {
        let index = self.index(state);
        for ActionSpec { action, kind, prior, kin } in specs {
            if self.place(index).position_of(action).is_none() {
                let (kin, effects) =
                    (std::array::from_fn(|group| self.odds.number(kin[group], group)), Vec::new());
                let mapped = MappedAction {
                    action,
                    kind,
                    tries: 0,
                    bad_inputs: 0,
                    prior,
                    kin,
                    effects,
                    streak: None,
                    is_in_feed: false,
                };
                self.place_mut(index).actions.push(mapped);
            }
        }
        self.place_mut(index).revise();
    }

    fn moved(&mut self, slot: Slot, destination: Destination) {
        self.clock += 1;
        let new_lines = self.new_lines.remove(&slot).unwrap_or(0);
        // Other strategies' phones do not pay for a map that nobody charts.
        let Some(from) = self.find(slot.state) else { return };
        let (effect, found) = match destination {
            Destination::Outside => (Effect::LeftApp, 0.0),
            // The same button on another page is the same crash.
            Destination::Crash => {
                let is_known =
                    self.mapped(slot).is_some_and(|mapped| self.odds.has_crashed(mapped));
                (Effect::Crash, if is_known { 0.0 } else { 1.0 })
            }
            Destination::State(state, _) => match self.index(state) {
                to if to == from => (Effect::Nothing, 0.0),
                to => (Effect::To(to), self.reach(from, slot, to)),
            },
        };
        let found = match effect {
            _ if !self.measures_code => found,
            Effect::Crash => found,
            _ => ((new_lines as f32).ln_1p() / LINES_OF_A_FIND.ln_1p())
                .clamp(OLD_CODE_SHARE * found, 1.0),
        };
        let surprise = SURPRISE * if self.measures_code { OLD_CODE_SHARE } else { 1.0 };
        if found >= SURPRISE {
            self.last_find = self.clock;
        }
        self.pace += (found - self.pace) / (self.clock as f32).min(PACE_MEMORY);
        let place = &mut self.places[from as usize];
        let Some(mapped) = place.position_of(slot.action).map(|at| &mut place.actions[at]) else {
            return;
        };
        self.stresses += u32::from(mapped.kind.is_disturbance() && mapped.tries == 0);
        let is_news = mapped.effects.iter().all(|seen| seen.0 != effect);
        self.first_backs.1 += u32::from(mapped.kind == ActionKind::Back && mapped.tries == 0);
        let worth = if mapped.tries > 0 { found.max(surprise) } else { found };
        self.odds.learn(mapped, effect, if is_news || new_lines > 0 { worth } else { 0.0 });
        mapped.note(effect);
        place.revise();
        if is_news {
            self.join_siblings(from);
        }
    }

    /// What arriving is worth. The hundredth product page is no find, but the tenth page of
    /// settings is, if the others have led on.
    fn reach(&mut self, from: PlaceIndex, by: Slot, to: PlaceIndex) -> f32 {
        if std::mem::replace(&mut self.place_mut(to).was_reached, true) {
            return 0.0;
        }
        self.place_mut(to).entrance = self.mapped(by).map(MappedAction::list);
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

    fn misfed(&mut self, field: Slot) {
        self.stresses += 1;
        let Some(index) = self.find(field.state) else { return };
        let place = self.place_mut(index);
        if let Some(at) = place.position_of(field.action) {
            place.actions[at].bad_inputs += 1;
            place.revise();
        }
    }

    fn launched(&mut self, state: StateId, is_clean: bool) {
        let index = self.index(state);
        self.place_mut(index).was_reached = true;
        // Ways that have closed may be open again.
        for place in self.places.iter_mut().filter(|_| is_clean) {
            place.actions.iter_mut().for_each(|mapped| mapped.streak = None);
            place.revise();
        }
        let launches = if is_clean { &mut self.clean_launches } else { &mut self.launches };
        match launches.iter_mut().find(|(known, _)| *known == index) {
            Some((_, count)) => *count += 1,
            None => launches.push((index, 1)),
        }
    }

    fn head(&mut self, phone: u64, state: StateId) {
        let index = self.index(state);
        if let Some(left) = self.headings.insert(phone, index) {
            self.place_mut(left).claim.take_if(|(by, _)| *by == phone);
        }
        self.place_mut(index).claim = Some((phone, self.clock));
    }

    /// Actions that led to both would otherwise seem to have several outcomes for good.
    pub(super) fn merge(&mut self, gone: PlaceIndex, into: PlaceIndex) {
        self.place_mut(gone).merged_into = Some(into);
        self.odds.merge(gone, into);
        for (index, place) in (0..).zip(&mut self.places) {
            place.redirect(gone, if index == into { Effect::Nothing } else { Effect::To(into) });
        }
    }
}
