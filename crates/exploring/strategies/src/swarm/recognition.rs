//! Decides which state a screen is, from its look and from how the phone came to it.

use rustc_hash::FxHashMap;
use tapswarm_core::{ActionKind, Hasher, StateId};
use tapswarm_graph::{Change, Destination, Graph, SharedState, Slot};

use super::app_map::{AppMap, Look, MapUpdate, PlaceIndex, Template};
use super::back_stack::{BackStack, LastAction};

/// Swipes in a row that show new rows, after which a list is taken to have no end.
const PAGES_OF_A_LIST: u32 = 6;
/// Beyond these, a phone forgets what actions have done on which looks.
const MAX_OUTCOMES: usize = 4096;
/// So many equal outcomes are no chance.
const STEADY: u32 = 3;
const MAX_LOOKS: usize = 16;

#[derive(Default)]
pub(super) struct Recognizer {
    last: Option<(StateId, Look)>,
    /// The states that swipes in a row have just found.
    pages: Vec<StateId>,
    /// For the actions of states that vary: each look, where it led, and how often.
    outcomes: FxHashMap<Slot, Vec<(StateId, StateId, u32)>>,
}

impl Recognizer {
    pub(super) fn recognize(
        &mut self,
        look: Look,
        stack: &BackStack,
        graph: &Graph,
    ) -> (StateId, Vec<Change>) {
        let app_map = graph.shared::<AppMap>();
        let state_of = |index| app_map.place(index).state;
        let expected = expected(stack, graph)
            .into_iter()
            .filter(|&index| self.may_be(index, &look, stack, app_map));
        let expected: Vec<_> = expected.collect();
        let mut updates = Vec::new();
        let state = match app_map.known_look(&look).or_else(|| app_map.fitting_template(&look)) {
            Some(known) => {
                let is_same = |&&other: &&PlaceIndex| match expected.contains(&known) {
                    true => other != known && app_map.are_drawn_by_chance(known, other),
                    false => app_map.may_be_one(known, other),
                };
                let same = expected.iter().find(is_same);
                updates
                    .extend(same.map(|&other| MapUpdate::Joined(state_of(known), state_of(other))));
                state_of(known)
            }
            None => {
                let is_swipe =
                    matches!(stack.last_action, LastAction::Took(_, kind) if kind.is_swipe());
                let known = expected
                    .first()
                    .copied()
                    .or_else(|| app_map.likely_twin(&look).filter(|_| !is_swipe));
                let state = known.map_or(look.id(), state_of);
                updates.push(MapUpdate::Sighted(state, look.clone()));
                if is_swipe && known.is_none() {
                    updates.extend(self.turn_page(state, &look));
                }
                state
            }
        };
        if self.pages.last() != Some(&state) {
            self.pages.clear();
        }
        if !stack.has_been_outside {
            updates.extend(self.split_if_due(stack, state, app_map));
        }
        self.last = Some((state, look));
        (state, updates.into_iter().map(AppMap::change).collect())
    }

    /// Whether a screen that the last step should have led to could look like this.
    fn may_be(&self, index: PlaceIndex, look: &Look, stack: &BackStack, app_map: &AppMap) -> bool {
        let Some(template) =
            app_map.template(index).filter(|own| own.look.structure == look.structure)
        else {
            return false;
        };
        let has_controls = template.look.controls == look.controls;
        if template.has_title() && template.look.title == look.title {
            return has_controls || app_map.is_rare(look.title);
        }
        // One action can lead to two screens by chance, so another title needs more in common.
        let shared =
            template.look.labels.iter().filter(|&&label| look.has(label) && app_map.is_rare(label));
        let is_from_feed = matches!(stack.last_action, LastAction::Took(slot, ActionKind::Tap) if is_feed_row(slot, app_map));
        has_controls && (!template.has_title() || is_from_feed || shared.count() >= 2)
    }

    /// Each page of a long menu is a state. Those of an endless feed are one.
    fn turn_page(&mut self, state: StateId, look: &Look) -> Vec<MapUpdate> {
        let Some((before, _)) = self.last.as_ref().filter(|(_, last)| {
            (last.structure, last.controls, last.title)
                == (look.structure, look.controls, look.title)
        }) else {
            return Vec::new();
        };
        if self.pages.is_empty() {
            self.pages.push(*before);
        }
        self.pages.push(state);
        if self.pages.len() <= PAGES_OF_A_LIST as usize {
            return Vec::new();
        }
        self.pages.drain(..).map(|page| MapUpdate::Joined(state, page)).collect()
    }

    /// Undoes a merge: an action that does one thing on one look, time after time, and another
    /// thing on another, shows that they are two screens.
    fn split_if_due(
        &mut self,
        stack: &BackStack,
        arrival: StateId,
        app_map: &AppMap,
    ) -> Option<MapUpdate> {
        let (LastAction::Took(slot, kind), (_, look)) = (stack.last_action, self.last.as_ref()?)
        else {
            return None;
        };
        app_map.template(app_map.find(slot.state)?).filter(|template| {
            template.varies && kind != ActionKind::Back && !kind.is_disturbance()
        })?;
        if self.outcomes.len() > MAX_OUTCOMES {
            self.outcomes.clear();
        }
        let (seen, id) = (self.outcomes.entry(slot).or_default(), look.id());
        let place = |state| app_map.find(state);
        let has_room = seen.len() < MAX_LOOKS;
        match seen.iter_mut().find(|(known, to, _)| *known == id && place(*to) == place(arrival)) {
            Some((.., count)) => *count += 1,
            None if has_room => seen.push((id, arrival, 1)),
            None => {}
        }
        let is_steady = |look: StateId| {
            let mut own = seen.iter().filter(|(known, ..)| *known == look);
            own.next().is_some_and(|(.., count)| *count >= STEADY) && own.next().is_none()
        };
        let differs = seen
            .iter()
            .any(|&(other, to, count)| count > 1 && other != id && place(to) != place(arrival));
        let is_chance = seen
            .iter()
            .any(|&(look, ..)| seen.iter().filter(|(known, ..)| *known == look).count() > 1);
        let own_state = StateId(Hasher::new("split").number(id.0).finish());
        (is_steady(id) && differs && !is_chance && place(own_state).is_none())
            .then(|| MapUpdate::Split(own_state, look.clone()))
    }
}

/// Where the last step should have led, going by what it did before.
fn expected(stack: &BackStack, graph: &Graph) -> Vec<PlaceIndex> {
    let app_map = graph.shared::<AppMap>();
    let same = || Vec::from_iter(stack.backwards().next().and_then(|state| app_map.find(state)));
    let launched = |is_clean| {
        app_map.launches(is_clean).iter().map(|&(index, _)| app_map.current(index)).collect()
    };
    match stack.last_action {
        _ if stack.has_been_outside => same(),
        LastAction::TurnedBack => same(),
        LastAction::Took(_, kind) if kind.is_disturbance() => same(),
        LastAction::Launch => launched(false),
        LastAction::CleanLaunch => launched(true),
        LastAction::Took(_, ActionKind::Back) => {
            Vec::from_iter(stack.previous().and_then(|state| app_map.find(state)))
        }
        LastAction::Took(slot, kind) => {
            let own = graph.outcomes(slot).iter().filter_map(|&(to, _)| match to {
                Destination::State(state, _) => app_map.find(state),
                Destination::Outside | Destination::Crash => None,
            });
            let is_row = is_feed_row(slot, app_map);
            // A feed's rows lead alike, and swiping it shows more of itself.
            let of_rows = is_row.then(|| app_map.outcomes_of_list(slot)).into_iter().flatten();
            let feed =
                app_map.find(slot.state).filter(|&index| kind.is_swipe() && varies(index, app_map));
            // A wizard's Next has led to this very page, and leads on from here.
            let elsewhere =
                app_map.outcome_elsewhere(slot).filter(|&to| Some(to) != app_map.find(slot.state));
            own.chain(of_rows).chain(feed).chain(elsewhere).collect()
        }
        LastAction::Other => Vec::new(),
    }
}

fn varies(index: PlaceIndex, app_map: &AppMap) -> bool {
    app_map.template(index).is_some_and(|Template { varies, .. }| *varies)
}

fn is_feed_row(slot: Slot, app_map: &AppMap) -> bool {
    app_map.find(slot.state).is_some_and(|index| varies(index, app_map)) && app_map.is_row(slot)
}
