use tapswarm_core::{ActionId, ActionKind, ActivityId, StateId};

use crate::{Change, Destination, Facet, Graph, Offer, Slot, TAP_PRIOR};

const HOME: StateId = StateId(0);

/// Each screen has one button of its own, and one that is the same on all.
fn chart(graph: &mut Graph, state: u64) {
    let own = state as u32 * 10 + 100;
    let offer = |action, kin| Offer {
        action: ActionId(action),
        kind: ActionKind::Tap,
        prior: TAP_PRIOR,
        kin,
    };
    let offers =
        vec![offer(1, [1, 2, 3, own, own + 1]), offer(2, [4, own + 2, own + 3, own + 4, own + 1])];
    graph.apply(Change::Charted(StateId(state), offers));
}

fn tap(graph: &mut Graph, from: u64, action: u64, to: u64) {
    let slot = Slot { state: StateId(from), action: ActionId(action) };
    graph.apply(Change::Moved(slot, Destination::State(StateId(to), ActivityId(1))));
}

#[test]
fn a_widget_that_always_leads_home_loses_its_chance_and_becomes_a_way_there() {
    let mut graph = Graph::default();
    graph.apply(Change::Launched(HOME));
    for state in 1..=5 {
        chart(&mut graph, state);
        tap(&mut graph, state, 1, 0);
        tap(&mut graph, state, 2, state + 1);
    }
    chart(&mut graph, 6);
    let atlas = graph.atlas();
    let [tab, own] = &atlas.place(atlas.find(StateId(6)).unwrap()).openings[..] else { panic!() };
    assert!(atlas.chance(tab) < 0.01 && atlas.chance(own) > 0.4);
    assert_eq!((atlas.foreseen(tab), atlas.foreseen(own)), (atlas.find(HOME), None));
}

#[test]
fn an_unreliable_edge_costs_more() {
    let mut graph = Graph::default();
    chart(&mut graph, 1);
    [2, 1, 1, 3].into_iter().for_each(|to| tap(&mut graph, 1, 2, to));
    let hops = &graph.atlas().place(graph.atlas().find(StateId(1)).unwrap()).hops;
    // Four tries for one arrival, and one step astray to undo.
    assert_eq!(hops.iter().map(|hop| hop.cost).collect::<Vec<_>>(), [6.0, 6.0]);
}

#[test]
fn a_second_look_is_another_place_until_the_texts_churn() {
    let mut graph = Graph::default();
    [7, 8].into_iter().for_each(|detail| graph.apply(Change::Looked(HOME, Facet::Content, detail)));
    let (second, is_new) = graph.atlas().refine(HOME, Facet::Content, 8);
    assert!(second != HOME && !is_new && graph.atlas().descends(second, HOME));
    assert_eq!(graph.atlas().refine(HOME, Facet::Content, 7), (HOME, false));
    graph.apply(Change::Churned(HOME, Facet::Content));
    assert_eq!(graph.atlas().find(second), graph.atlas().find(HOME));
    assert_eq!(graph.atlas().refine(HOME, Facet::Content, 9), (HOME, false));
}

#[test]
fn endless_looks_make_a_bounded_number_of_places() {
    let mut graph = Graph::default();
    (0..10_000).for_each(|detail| graph.apply(Change::Looked(HOME, Facet::Title, detail)));
    assert!(graph.atlas().len() < 60);
}

#[test]
fn a_claim_ends_when_its_phone_moves_on_or_falls_silent() {
    let mut graph = Graph::default();
    let is_claimed = |graph: &Graph, state| {
        graph.atlas().is_claimed_by_another(graph.atlas().find(StateId(state)).unwrap(), 9)
    };
    [1, 2].into_iter().for_each(|state| graph.apply(Change::Heading(7, StateId(state))));
    assert!(!is_claimed(&graph, 1) && is_claimed(&graph, 2));
    (0..100).for_each(|_| tap(&mut graph, 1, 1, 1));
    assert!(!is_claimed(&graph, 2));
}

#[test]
fn an_action_that_led_to_two_looks_of_a_feed_has_one_outcome_once_they_merge() {
    let mut graph = Graph::default();
    [7, 8].into_iter().for_each(|detail| graph.apply(Change::Looked(HOME, Facet::Content, detail)));
    let (second, _) = graph.atlas().refine(HOME, Facet::Content, 8);
    chart(&mut graph, 1);
    [HOME, second].into_iter().for_each(|to| tap(&mut graph, 1, 2, to.0));
    graph.apply(Change::Churned(HOME, Facet::Content));
    let hops = &graph.atlas().place(graph.atlas().find(StateId(1)).unwrap()).hops;
    let home = graph.atlas().find(HOME).unwrap();
    assert_eq!(hops.iter().map(|hop| (hop.to, hop.cost)).collect::<Vec<_>>(), [(home, 1.0)]);
}
