//! Makes a double tap of a tap that a phone takes anyway, so that haste costs no steps.

use rustc_hash::FxHashSet;
use tapswarm_core::{Action, ActionKind, Point, Screen};
use tapswarm_graph::Slot;

use crate::{Choice, View, permits};

#[derive(Default)]
pub(super) struct Haste {
    hurried: FxHashSet<Slot>,
}

impl Haste {
    /// For a tap that is known to lead on. Each is hurried once.
    pub(super) fn hurry(&mut self, view: View<'_>, choice: Choice) -> Choice {
        let (Action::Tap { at }, Some(slot), Some(node)) =
            (&choice.action, choice.slot, choice.node)
        else {
            return choice;
        };
        let action = Action::DoubleTap { at: *at, then: next_row(view, node).unwrap_or(*at) };
        if !permits(view.screen, &action) || !self.hurried.insert(slot) {
            return choice;
        }
        // The map is not told, since the second tap may lead further.
        Choice { action, slot: None, reason: "in haste", ..choice }
    }
}

/// The middle of the row that follows, if `node` is a list's row.
fn next_row(view: View<'_>, node: usize) -> Option<Point> {
    let list = list_of(view.screen, node)?;
    let taps = view.abstraction.candidates.iter().filter(|own| own.kind == ActionKind::Tap);
    let mut targets = taps.filter_map(|tap| tap.targets.first());
    let row =
        targets.find(|row| row.node > node && list_of(view.screen, row.node) == Some(list))?;
    Some(row.bounds.center())
}

fn list_of(screen: &Screen<'_>, row: usize) -> Option<usize> {
    screen.nodes()[row].parent.filter(|&parent| screen.nodes()[parent].is_list())
}
