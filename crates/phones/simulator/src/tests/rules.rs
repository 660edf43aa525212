//! One test for each rule of the model format.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;
use tapswarm_core::Action::{Back, Launch};
use tapswarm_core::{Action, Point};

use super::fixture::{model_of, notes, notes_json, row, swipe, tap};
use crate::AppModel;
use crate::machine::{Front, Machine};
use crate::score::Tally;

fn run(model: &Arc<AppModel>, seed: u64, actions: &[Action]) -> Machine {
    let mut machine = Machine::new(Arc::clone(model), seed);
    for action in [Launch].iter().chain(actions) {
        machine.perform(action);
    }
    machine
}

fn place(model: &AppModel, machine: &Machine) -> String {
    match machine.front() {
        Front::App { screen, .. } => model.screen(*screen).id.clone(),
        other => format!("{other:?}"),
    }
}

fn after(actions: &[Action]) -> String {
    let model = notes();
    place(&model, &run(&model, 1, actions))
}

fn places(model: &Arc<AppModel>, actions: &[Action]) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    for seed in 0..1000 {
        *counts.entry(place(model, &run(model, seed, actions))).or_default() += 1;
    }
    counts
}

fn text(index: i32) -> Action {
    Action::Text { at: row(index).center(), text: "x".to_owned() }
}

#[test]
fn launching_picks_one_of_launch() {
    let mut json = notes_json();
    json["launch"] = json!(["home", "form"]);
    assert_eq!(places(&model_of(&json), &[]).into_keys().collect::<Vec<_>>(), ["form", "home"]);
}

#[test]
fn launching_clears_the_flags_and_the_history() {
    assert_eq!(after(&[tap(7), text(0), text(1), Launch, tap(7), tap(2)]), "form");
    let mut json = notes_json();
    json["launch"] = json!(["home", "form"]);
    assert_eq!(places(&model_of(&json), &[Launch, Back])["Launcher"], 1000);
}

#[test]
fn arriving_picks_one_of_the_dumps_and_idling_keeps_it() {
    let model = notes();
    let mut dumps = BTreeSet::new();
    for seed in 0..20 {
        let mut machine = run(&model, seed, &[tap(0)]);
        let shown = machine.front().clone();
        machine.perform(&text(0));
        assert_eq!(*machine.front(), shown);
        let Front::App { dump, .. } = shown else { panic!("the app is not in front") };
        dumps.insert(dump);
    }
    assert_eq!(dumps.len(), 2);
}

#[test]
fn an_edge_matches_its_own_kind_of_action_alone() {
    assert_eq!(after(&[tap(0), Action::LongTap { at: row(0).center() }]), "menu");
    assert_eq!(after(&[Action::LongTap { at: row(0).center() }, text(0)]), "home");
    assert_eq!(after(&[tap(7), tap(0), tap(1), tap(2)]), "form");
}

#[test]
fn a_swipe_goes_by_where_the_finger_lands_and_where_it_moves() {
    assert_eq!(after(&[tap(0), swipe([500, 1500], [500, 300])]), "more");
    assert_eq!(after(&[tap(0), swipe([500, 900], [500, 300])]), "list");
    assert_eq!(after(&[tap(0), swipe([500, 1100], [500, 1800])]), "list");
}

#[test]
fn bounds_exclude_their_right_and_bottom() {
    let at = |x, y| after(&[Action::Tap { at: Point::new(x, y) }]);
    assert_eq!([at(0, 1400), at(1079, 1599)], ["form", "form"]);
    assert_eq!([at(1080, 1400), at(0, 1600)], ["home", "home"]);
}

#[test]
fn an_edge_needs_every_one_of_its_flags() {
    assert_eq!(after(&[tap(7), text(0), tap(2)]), "form");
    assert_eq!(after(&[tap(7), text(0), Back, tap(7), text(1), tap(2)]), "account");
}

#[test]
fn the_smallest_match_wins_and_alone_sets_its_flags() {
    assert_eq!(after(&[tap(0), tap(1)]), "home");
    assert_eq!(after(&[tap(0), tap(5)]), "note");
    let mut json = notes_json();
    json["screens"][1]["edges"][0]["sets"] = json!(["name", "city"]);
    let model = model_of(&json);
    let end = |actions: &[Action]| place(&model, &run(&model, 1, actions));
    assert_eq!(end(&[tap(0), tap(1), tap(7), tap(2)]), "form");
    assert_eq!(end(&[tap(0), tap(5), Back, Back, tap(7), tap(2)]), "account");
}

#[test]
fn outcomes_are_drawn_evenly() {
    let counts = places(&notes(), &[tap(0), tap(2)]);
    assert!((700..800).contains(&counts["note"]), "{counts:?}");
    assert_eq!(counts["note"] + counts["more"], 1000);
}

#[test]
fn a_closed_app_ignores_all_but_a_launch() {
    assert_eq!(after(&[tap(2), tap(0), Back]), "Launcher");
    assert_eq!(after(&[tap(2), Launch]), "home");
}

#[test]
fn back_returns_from_another_app_which_ignores_all_else() {
    assert_eq!(after(&[tap(1), tap(0)]), "Foreign");
    assert_eq!(after(&[tap(0), tap(3), Back]), "list");
    assert_eq!(after(&[tap(0), tap(3), Back, Back]), "home");
}

#[test]
fn a_crash_kills_the_app() {
    let model = notes();
    let mut machine = run(&model, 1, &[]);
    assert_eq!(model.crash(machine.perform(&tap(5)).unwrap()).name, "map");
    assert_eq!(*machine.front(), Front::Launcher);
}

#[test]
fn back_walks_the_history_unless_an_edge_takes_it() {
    assert_eq!(after(&[tap(0), tap(0), Back]), "list");
    assert_eq!(after(&[tap(0), tap(0), Back, Action::Key { code: 4 }]), "home");
    assert_eq!(after(&[Back]), "Launcher");
    assert_eq!(after(&[tap(0), Action::LongTap { at: row(0).center() }, Back]), "more");
}

#[test]
fn arriving_on_an_earlier_screen_cuts_the_history() {
    assert_eq!(after(&[tap(0), tap(0), tap(0), Back]), "home");
    assert_eq!(after(&[tap(7), text(0), text(1), Back]), "home");
}

#[test]
fn home_leaves_the_app_and_other_keys_do_nothing() {
    assert_eq!(after(&[Action::Key { code: 3 }]), "Launcher");
    assert_eq!(after(&[Action::Key { code: 82 }]), "home");
}

#[test]
fn the_score_counts_each_screen_and_crash_once_across_launches() {
    let model = notes();
    let machine = run(&model, 1, &[tap(0), Back, tap(3), Launch, tap(3), Launch, tap(7)]);
    let score = machine.tally.beyond(&Tally::default(), &model);
    assert_eq!(score.screens, ["home", "list", "form"]);
    assert_eq!(score.crashes, ["save"]);
}
