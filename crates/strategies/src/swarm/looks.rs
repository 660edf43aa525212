//! Decides which state a screen is: another look of a known structure is another place, unless
//! its texts churn.

use tapswarm_core::{ActionKind, StateId};
use tapswarm_graph::{Change, Destination, Facet, Graph};

use super::survey::Survey;
use super::trail::{Deed, Trail};

pub(super) fn refine(
    structure: StateId,
    survey: &Survey,
    trail: &Trail,
    graph: &Graph,
) -> (StateId, Vec<Change>) {
    let (atlas, mut state, mut changes) = (graph.atlas(), structure, Vec::new());
    for (facet, detail) in [(Facet::Title, survey.title), (Facet::Content, survey.content)] {
        let (look, is_new) = atlas.refine(state, facet, detail);
        let has_changed = if is_new {
            look != state
        } else {
            facet == Facet::Content && came_back_to_another(look, state, trail, graph)
        };
        if has_changed && (atlas.mostly_churns(facet) || was_expected(state, trail, graph)) {
            changes.push(Change::Churned(state, facet));
        } else {
            changes.extend(is_new.then_some(Change::Looked(state, facet, detail)));
            state = look;
        }
    }
    (state, changes)
}

/// Whether the last step should have led to a look of `state`, going by what it did before.
fn was_expected(state: StateId, trail: &Trail, graph: &Graph) -> bool {
    let atlas = graph.atlas();
    let is_a_look = |other| atlas.descends(other, state);
    match trail.deed {
        Deed::Launch => atlas.launches().iter().any(|&(it, _)| is_a_look(atlas.place(it).state)),
        Deed::Took(_, ActionKind::Back) => trail.previous().is_some_and(is_a_look),
        Deed::Took(slot, _) => graph.stats(slot).is_some_and(|stats| {
            stats
                .outcomes
                .iter()
                .any(|&(to, _)| matches!(to, Destination::State(it, _) if is_a_look(it)))
        }),
        Deed::Other => false,
    }
}

/// Whether Back has shown one known look of `state` where the phone had left another.
fn came_back_to_another(look: StateId, state: StateId, trail: &Trail, graph: &Graph) -> bool {
    let atlas = graph.atlas();
    let is_another = |left| atlas.descends(left, state) && atlas.find(left) != atlas.find(look);
    matches!(trail.deed, Deed::Took(_, ActionKind::Back))
        && trail.previous().is_some_and(is_another)
}
