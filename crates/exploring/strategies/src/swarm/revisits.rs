//! Looks again at what a Save, an OK or a Delete has changed: the screen that it has returned to
//! is rotated, and the screens that it has closed are opened once more.

use tapswarm_core::ActionId;

use crate::View;

/// A Cancel button runs fewer new lines than this.
pub(super) const LINES_OF_A_CHANGE: usize = 4;
/// A longer way back in costs more than a second look is worth.
const MAX_STEPS: usize = 6;

#[derive(Default)]
pub(super) struct Revisit {
    is_rotation_due: bool,
    /// The next one is last.
    way_in: Vec<ActionId>,
}

impl Revisit {
    /// `way_in` has led from the present screen to the one on which the change was made.
    pub(super) fn after_change(mut way_in: Vec<ActionId>, may_rotate: bool) -> Self {
        way_in.truncate(MAX_STEPS);
        way_in.reverse();
        Self { is_rotation_due: may_rotate, way_in }
    }

    pub(super) fn take_rotation(&mut self) -> bool {
        std::mem::take(&mut self.is_rotation_due)
    }

    /// It ends at the first action that the screen lacks.
    pub(super) fn take_action(&mut self, view: View<'_>) -> Option<ActionId> {
        let next = self.way_in.pop().filter(|&action| view.candidate(action).is_some());
        if next.is_none() {
            self.way_in.clear();
        }
        next
    }
}
