//! What makes two screens one state, and which actions a state offers.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;

use super::dumps::*;
use crate::ActionKind::{self, *};
use crate::{Abstraction, Layout, Rect, Screen, ScreenId, Target};

const MIDDLE: [i32; 4] = [100, 400, 900, 600];

/// In the order of their declaration, and without Back.
fn kinds(widget: String) -> Vec<ActionKind> {
    let candidates = abstraction(&app(&[widget])).candidates;
    let mut kinds: Vec<_> = candidates.iter().map(|candidate| candidate.kind).collect();
    kinds.sort();
    assert_eq!(kinds.pop(), Some(Back));
    kinds
}

fn feed(rows: &[(String, i32, bool)]) -> String {
    let row = |(text, top, is_on): &(String, i32, bool)| {
        let state = format!("checked='{is_on}' selected='{is_on}' focused='{is_on}'");
        let attributes = format!("text='{text}' content-desc='{text}' {state} {CLICKABLE}");
        view("CheckBox", [0, *top, 1000, top + 80], &attributes)
    };
    app(&[group(
        "ListView",
        DISPLAY,
        "scrollable='true'",
        &rows.iter().map(row).collect::<Vec<_>>(),
    )])
}

fn windows() -> Vec<String> {
    vec![
        window(APP, DISPLAY, &[button("save", "Save", [0, 0, 1000, 1500])]),
        window(APP, MIDDLE, &[button("yes", "Yes", MIDDLE)]),
        window("org.overlay", [0, 500, 300, 800], &[button("chat", "Chat", MIDDLE)]),
        status_bar(),
        keyboard(),
    ]
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn the_order_of_windows_does_not_matter(shuffled in Just(windows()).prop_shuffle()) {
        let derived = |windows: &[String]| {
            let xml = dump(windows);
            let screen = Screen::parse(&xml).unwrap();
            let Abstraction { state, candidates, .. } = Abstraction::of(&screen, ACTIVITY);
            let targets = candidates.iter().flat_map(|candidate| &candidate.targets);
            let places: Vec<_> = targets.map(|target| target.bounds).collect();
            (state, places, Layout::of(&screen), ScreenId::of(&screen, ACTIVITY))
        };
        prop_assert_eq!(derived(&shuffled), derived(&windows()));
    }

    #[test]
    fn texts_positions_and_the_number_of_rows_do_not_matter(
        rows in vec(("[a-z0-9 架]{0,12}", 0..1900, any::<bool>()), 1..12),
    ) {
        let Abstraction { state, candidates, .. } = abstraction(&feed(&rows));
        prop_assert_eq!(state, abstraction(&feed(&[("Jam".into(), 0, false)])).state);
        let tap = candidates.iter().find(|candidate| candidate.kind == Tap).unwrap();
        prop_assert_eq!(tap.targets.len(), rows.len());
    }
}

#[test]
fn the_activity_and_each_widgets_class_id_and_abilities_do_matter() {
    let save = app(&[button("save", "Save", MIDDLE)]);
    let states = [
        abstraction(&save),
        Abstraction::of(&Screen::parse(&save).unwrap(), "org.pantry.app.Jar"),
        abstraction(&save.replace("id/save", "id/send")),
        abstraction(&save.replace("Button", "Switch")),
        abstraction(&save.replace("clickable", "long-clickable")),
        abstraction(&app(&[button("save", "Save", MIDDLE), button("undo", "Undo", MIDDLE)])),
        abstraction(&app(&[])),
    ];
    assert_eq!(states.iter().map(|it| it.state).collect::<BTreeSet<_>>().len(), states.len());
}

#[test]
fn an_action_keeps_its_id_in_every_state_of_its_activity() {
    let ids = |widgets: &[String]| -> BTreeSet<_> {
        abstraction(&app(widgets)).candidates.iter().map(|candidate| candidate.id).collect()
    };
    let alone = ids(&[button("save", "Save", MIDDLE)]);
    let with_undo = ids(&[button("undo", "Undo", MIDDLE), button("save", "Keep", DISPLAY)]);
    assert_eq!((alone.len(), with_undo.len()), (2, 3));
    assert!(alone.is_subset(&with_undo));
}

#[test]
fn a_widget_offers_what_it_can_do() {
    let scrolls = "scrollable='true'";
    for (class, attributes, expected) in [
        ("TextView", "", &[][..]),
        ("Button", CLICKABLE, &[Tap]),
        ("Switch", "checkable='true'", &[Tap]),
        ("View", "long-clickable='true'", &[LongTap]),
        ("EditText", "", &[Tap, LongTap, Text]),
        ("ListView", scrolls, &[SwipeUp, SwipeDown]),
        ("ViewPager", scrolls, &[SwipeLeft, SwipeRight]),
        ("WebView", scrolls, &[SwipeUp, SwipeDown, SwipeLeft, SwipeRight]),
        ("Button", "clickable='true' enabled='false'", &[]),
        ("Button", "clickable='true' visible-to-user='false'", &[]),
    ] {
        assert_eq!(kinds(view(class, MIDDLE, attributes)), expected, "{class} {attributes}");
    }
}

#[test]
fn rows_take_on_their_lists_clicks_but_not_its_scrolling() {
    let rows = [view("TextView", MIDDLE, "")];
    let list = group("ListView", DISPLAY, "clickable='true' scrollable='true'", &rows);
    assert_eq!(kinds(list), [Tap, Tap, SwipeUp, SwipeDown]);
}

#[test]
fn only_what_a_finger_can_reach_is_a_target() {
    let widgets = [
        button("half_covered", "", [0, 1100, 1000, 1300]),
        button("under_keyboard", "", [0, 1300, 1000, 1400]),
        button("under_bar", "", [0, 0, 1000, 100]),
        button("off_display", "", [1000, 400, 1200, 600]),
        button("empty", "", [0, 0, 0, 0]),
        button("inverted", "", [900, 600, 100, 400]),
    ];
    let xml = dump(&[window(APP, DISPLAY, &widgets), status_bar(), keyboard()]);
    let targets: Vec<_> =
        abstraction(&xml).candidates.into_iter().flat_map(|it| it.targets).collect();
    assert_eq!(targets, [Target { node: 1, bounds: Rect::new(0, 1100, 1000, 1200) }]);
}

#[test]
fn a_targets_action_is_of_the_kind_asked_for() {
    let target = Target { node: 0, bounds: MIDDLE.into() };
    for kind in [Tap, LongTap, Text, SwipeUp, SwipeDown, SwipeLeft, SwipeRight, Back] {
        assert_eq!(target.action(kind).kind(), kind);
    }
}
