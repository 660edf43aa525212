//! Where one phone has been: the screens that Back should lead through.

use tapswarm_core::{ActionId, ActionKind, StateId};
use tapswarm_graph::Slot;

const MAX_DEPTH: usize = 64;

struct Visit {
    state: StateId,
    /// The fields that hold text, which they lose when the screen is closed.
    filled: Vec<ActionId>,
}

/// The last thing done, until the next screen shows what came of it.
#[derive(Clone, Copy, Default)]
pub(super) enum LastAction {
    #[default]
    Launch,
    CleanLaunch,
    Took(Slot, ActionKind),
    /// The display was turned upright again.
    TurnedBack,
    /// Something that teaches nothing.
    Other,
}

#[derive(Default)]
pub(super) struct BackStack {
    visits: Vec<Visit>,
    pub(super) last_action: LastAction,
    /// The last action left the app, and Back has been pressed to return.
    pub(super) has_been_outside: bool,
}

impl BackStack {
    pub(super) fn arrive(&mut self, state: StateId) {
        // Typing can make another state of the same form, as when it enables a button.
        let is_same_form = self.has_typed();
        if let Some(known) = self.visits.iter().position(|visit| visit.state == state) {
            return self.visits.truncate(known + 1);
        }
        let filled =
            self.visits.pop_if(|_| is_same_form).map(|visit| visit.filled).unwrap_or_default();
        if self.visits.len() == MAX_DEPTH {
            self.visits.remove(0);
        }
        self.visits.push(Visit { state, filled });
    }

    /// The present screen first.
    pub(super) fn backwards(&self) -> impl Iterator<Item = StateId> {
        self.visits.iter().rev().map(|visit| visit.state)
    }

    /// Where Back should lead.
    pub(super) fn previous(&self) -> Option<StateId> {
        self.backwards().nth(1)
    }

    pub(super) fn has_typed(&self) -> bool {
        matches!(self.last_action, LastAction::Took(_, ActionKind::Text))
    }

    /// Follows the graph when it merges states.
    pub(super) fn rename(&mut self, current: impl Fn(StateId) -> StateId) {
        self.visits.iter_mut().for_each(|visit| visit.state = current(visit.state));
    }

    pub(super) fn fill(&mut self, field: ActionId) {
        if let Some(visit) = self.visits.last_mut().filter(|visit| !visit.filled.contains(&field)) {
            visit.filled.push(field);
        }
    }

    pub(super) fn unfill(&mut self, field: ActionId) {
        self.visits
            .last_mut()
            .into_iter()
            .for_each(|visit| visit.filled.retain(|&own| own != field));
    }

    pub(super) fn unfill_all(&mut self) {
        self.visits.last_mut().into_iter().for_each(|visit| visit.filled.clear());
    }

    pub(super) fn is_filled(&self, field: ActionId) -> bool {
        self.visits.last().is_some_and(|visit| visit.filled.contains(&field))
    }
}
