//! Decides which state a screen is: another look of a known structure is another place, unless
//! its texts churn.

use tapswarm_core::{ActionKind, StateId};
use tapswarm_graph::{Change, Destination, Graph, SharedState};

use super::app_map::{AppMap, MapUpdate, TextScope};
use super::back_stack::{BackStack, LastAction};
use super::inventory::Inventory;

pub(super) fn refine(
    structure: StateId,
    inventory: &Inventory,
    stack: &BackStack,
    graph: &Graph,
) -> (StateId, Vec<Change>) {
    let (app_map, mut state, mut changes) = (graph.shared::<AppMap>(), structure, Vec::new());
    for (scope, detail) in
        [(TextScope::Title, inventory.title), (TextScope::Content, inventory.content)]
    {
        let (look, is_new) = app_map.refine(state, scope, detail);
        let has_changed = if is_new {
            look != state
        } else {
            scope == TextScope::Content && came_back_to_another(look, state, stack, graph)
        };
        if has_changed && (app_map.mostly_churns(scope) || was_expected(state, stack, graph)) {
            changes.push(AppMap::change(MapUpdate::Churned(state, scope)));
        } else {
            changes
                .extend(is_new.then_some(AppMap::change(MapUpdate::Looked(state, scope, detail))));
            state = look;
        }
    }
    (state, changes)
}

/// Whether the last step should have led to a look of `state`, going by what it did before.
fn was_expected(state: StateId, stack: &BackStack, graph: &Graph) -> bool {
    let app_map = graph.shared::<AppMap>();
    let is_a_look = |other| app_map.descends(other, state);
    match stack.last_action {
        LastAction::Launch => {
            app_map.launches().iter().any(|&(it, _)| is_a_look(app_map.place(it).state))
        }
        LastAction::Took(_, ActionKind::Back) => stack.previous().is_some_and(is_a_look),
        LastAction::Took(slot, _) => (graph.outcomes(slot).iter())
            .any(|&(to, _)| matches!(to, Destination::State(other, _) if is_a_look(other))),
        LastAction::Other => false,
    }
}

/// Whether Back has shown one known look of `state` where the phone had left another.
fn came_back_to_another(look: StateId, state: StateId, stack: &BackStack, graph: &Graph) -> bool {
    let app_map = graph.shared::<AppMap>();
    let is_another =
        |left| app_map.descends(left, state) && app_map.find(left) != app_map.find(look);
    matches!(stack.last_action, LastAction::Took(_, ActionKind::Back))
        && stack.previous().is_some_and(is_another)
}
