use tapswarm_core::{ActionId, ActionKind, ActivityId, StateId};
use tapswarm_graph::{Change, Destination, Graph, SharedState, Slot};

use super::{ActionSpec, AppMap, Look, MapUpdate, TAP_PRIOR};

const HOME: StateId = StateId(0);

/// Each screen has one button of its own, and one that is the same on all.
fn chart(graph: &mut Graph, state: u64) {
    let own = state as u32 * 10 + 100;
    let spec = |action, kin| ActionSpec {
        action: ActionId(action),
        kind: ActionKind::Tap,
        prior: TAP_PRIOR,
        kin,
    };
    let specs =
        vec![spec(1, [1, 2, 3, own, own + 1]), spec(2, [4, own + 2, own + 3, own + 4, own + 1])];
    graph.apply(AppMap::change(MapUpdate::Charted(StateId(state), specs)));
}

fn tap(graph: &mut Graph, from: u64, action: u64, to: u64) {
    let slot = Slot { state: StateId(from), action: ActionId(action) };
    graph.apply(Change::Moved(slot, Destination::State(StateId(to), ActivityId(1))));
}

#[test]
fn a_widget_that_always_leads_home_loses_its_chance_and_becomes_a_way_there() {
    let mut graph = Graph::default().with::<AppMap>();
    graph.apply(AppMap::change(MapUpdate::Launched(HOME)));
    for state in 1..=5 {
        chart(&mut graph, state);
        tap(&mut graph, state, 1, 0);
        tap(&mut graph, state, 2, state + 1);
    }
    chart(&mut graph, 6);
    let app_map = graph.shared::<AppMap>();
    let [tab, own] = &app_map.place(app_map.find(StateId(6)).unwrap()).actions[..] else {
        panic!()
    };
    assert!(app_map.chance(tab) < 0.01 && app_map.chance(own) > 0.4);
    assert_eq!((app_map.foreseen(tab), app_map.foreseen(own)), (app_map.find(HOME), None));
}

#[test]
fn an_unreliable_edge_costs_more() {
    let mut graph = Graph::default().with::<AppMap>();
    chart(&mut graph, 1);
    [2, 1, 1, 3].into_iter().for_each(|to| tap(&mut graph, 1, 2, to));
    let hops =
        &graph.shared::<AppMap>().place(graph.shared::<AppMap>().find(StateId(1)).unwrap()).hops;
    // Four tries for one arrival, and one step astray to undo.
    assert_eq!(hops.iter().map(|hop| hop.cost).collect::<Vec<_>>(), [6.0, 6.0]);
}

/// The first label is the title.
fn look(labels: &[u32]) -> Look {
    let sorted = std::collections::BTreeSet::from_iter(labels.iter().copied());
    Look { structure: 1, controls: 1, title: labels[0], labels: Vec::from_iter(sorted) }
}

fn sight(graph: &mut Graph, state: u64, labels: &[u32]) {
    graph.apply(AppMap::change(MapUpdate::Sighted(StateId(state), look(labels))));
}

#[test]
fn any_number_of_screens_can_share_a_structure_beside_one_whose_text_changes() {
    let mut graph = Graph::default().with::<AppMap>();
    (0..200).for_each(|content| sight(&mut graph, 0, &[1, 2, 1000 + content]));
    (1..=500).for_each(|state| sight(&mut graph, state, &[10 + state as u32, 2]));
    let app_map = graph.shared::<AppMap>();
    let places: std::collections::BTreeSet<_> =
        (0..=500).map(|state| app_map.find(StateId(state))).collect();
    assert_eq!(places.len(), 501);
    assert_eq!(app_map.fitting_template(&look(&[1, 2, 9999])), app_map.find(HOME));
    assert_eq!(app_map.fitting_template(&look(&[7, 2, 9999])), None);
}

#[test]
fn a_merge_can_be_undone() {
    let mut graph = Graph::default().with::<AppMap>();
    [[1, 7], [1, 8]].iter().for_each(|labels| sight(&mut graph, 0, labels));
    let state_of = |graph: &Graph, labels| graph.shared::<AppMap>().known_look(&look(labels));
    assert_eq!(state_of(&graph, &[1, 7]), state_of(&graph, &[1, 8]));
    graph.apply(AppMap::change(MapUpdate::Split(StateId(5), look(&[1, 8]))));
    sight(&mut graph, 0, &[1, 9]);
    assert_ne!(state_of(&graph, &[1, 7]), state_of(&graph, &[1, 8]));
}

#[test]
fn a_claim_ends_when_its_phone_moves_on_or_falls_silent() {
    let mut graph = Graph::default().with::<AppMap>();
    let is_claimed = |graph: &Graph, state| {
        graph
            .shared::<AppMap>()
            .is_claimed_by_another(graph.shared::<AppMap>().find(StateId(state)).unwrap(), 9)
    };
    [1, 2]
        .into_iter()
        .for_each(|state| graph.apply(AppMap::change(MapUpdate::Heading(7, StateId(state)))));
    assert!(!is_claimed(&graph, 1) && is_claimed(&graph, 2));
    (0..100).for_each(|_| tap(&mut graph, 1, 1, 1));
    assert!(!is_claimed(&graph, 2));
}

#[test]
fn an_action_that_led_to_two_looks_of_a_feed_has_one_outcome_once_they_merge() {
    let mut graph = Graph::default().with::<AppMap>();
    sight(&mut graph, 0, &[1, 7]);
    sight(&mut graph, 9, &[2, 8]);
    chart(&mut graph, 1);
    [0, 9].into_iter().for_each(|to| tap(&mut graph, 1, 2, to));
    graph.apply(AppMap::change(MapUpdate::Joined(HOME, StateId(9))));
    let hops =
        &graph.shared::<AppMap>().place(graph.shared::<AppMap>().find(StateId(1)).unwrap()).hops;
    let home = graph.shared::<AppMap>().find(HOME).unwrap();
    assert_eq!(hops.iter().map(|hop| (hop.to, hop.cost)).collect::<Vec<_>>(), [(home, 1.0)]);
}
