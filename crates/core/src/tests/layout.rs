//! What a trace keeps of a screen.

use std::collections::BTreeSet;

use super::dumps::*;
use crate::{Layout, Screen, ScreenId};

const BOX: [i32; 4] = [10, 200, 300, 400];

fn kept(xml: &str) -> (Layout, ScreenId) {
    let screen = Screen::parse(xml).unwrap();
    (Layout::of(&screen), ScreenId::of(&screen, ACTIVITY))
}

#[test]
fn containers_hidden_widgets_and_other_windows_are_left_out() {
    let widgets = [
        group("Plain", BOX, "", &[view("Leaf", BOX, "")]),
        group("Row", BOX, CLICKABLE, &[view("Hidden", BOX, "visible-to-user='false'")]),
        group("Labelled", BOX, "content-desc='Jam'", &[view("Empty", [0; 4], "")]),
    ];
    let (layout, _) = kept(&dump(&[status_bar(), window(APP, DISPLAY, &widgets), keyboard()]));
    let names = layout.widgets.iter().map(|it| (it.class.rsplit('.').next().unwrap(), it.depth));
    assert_eq!(names.collect::<Vec<_>>(), [("Leaf", 2), ("Row", 1), ("Labelled", 1)]);
}

#[test]
fn a_password_leaves_no_mark() {
    let typed =
        |text| kept(&app(&[view("EditText", BOX, &format!("password='true' text='{text}'"))]));
    assert_eq!(typed("1234"), typed("swordfish"));
    assert_eq!(typed("1234").0.widgets[0].text, "");
}

#[test]
fn long_texts_are_cut_between_characters() {
    let long = "架".repeat(500);
    let (layout, _) =
        kept(&app(&[view("View", BOX, &format!("text='{long}' content-desc='{long}'"))]));
    assert_eq!(layout.widgets[0].text, "架".repeat(200));
    assert_eq!(layout.widgets[0].description, "架".repeat(200));
}

#[test]
fn a_screens_id_follows_texts_positions_and_flags() {
    let xml = app(&[button("save", "Save", BOX)]);
    let edits = [
        ("Save", "Save"),
        ("Save", "Keep"),
        ("text=", "content-desc="),
        ("id/save", "id/keep"),
        ("Button", "Switch"),
        ("[10,200]", "[200,10]"),
        ("[300,400]", "[300,401]"),
        ("clickable", "checked"),
    ];
    let ids: BTreeSet<_> = edits.iter().map(|(old, new)| kept(&xml.replace(old, new)).1).collect();
    assert_eq!(ids.len(), edits.len());
}
