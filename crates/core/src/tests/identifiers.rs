//! Identifiers are stored. Changing a value here needs a new [`HASH_VERSION`].

use super::dumps::*;
use crate::{ActionKind, HASH_VERSION, Hasher, Screen, ScreenId, StateId, derive_seed};

#[test]
fn identifiers_of_version_1() {
    let xml = app(&[button("save", "Save", [10, 200, 300, 400])]);
    let abstraction = abstraction(&xml);
    let action = |kind| abstraction.candidates.iter().find(|it| it.kind == kind).unwrap().id;
    let screen = ScreenId::of(&Screen::parse(&xml).unwrap(), ACTIVITY);
    assert_eq!(HASH_VERSION, 1);
    assert_eq!(abstraction.activity.to_string(), "ff737cee4e7dd442");
    assert_eq!(action(ActionKind::Tap).to_string(), "e7ed55894e23e39c");
    assert_eq!(action(ActionKind::Back).to_string(), "88ce871d076d7636");
    assert_eq!(abstraction.state.to_string(), "9daab76397671305");
    assert_eq!(screen.to_string(), "b3a722a24791f951");
    assert_eq!(derive_seed(7, "phone", 3), 0xa3caf49b13bd3228);
}

#[test]
fn action_kinds_are_hashed_and_stored_under_fixed_names() {
    use ActionKind::*;
    let kinds = [Tap, LongTap, SwipeUp, SwipeDown, SwipeLeft, SwipeRight, Text, Back, Key, Launch];
    let names = "tap long_tap swipe_up swipe_down swipe_left swipe_right text back key launch";
    assert_eq!(kinds.map(|kind| kind.into_str()).join(" "), names);
    for kind in kinds {
        assert_eq!(serde_json::to_value(kind).unwrap(), kind.into_str());
    }
}

#[test]
fn the_hash_keeps_fields_apart() {
    let hash = |first, second| Hasher::new("test").text(first).text(second).finish();
    assert_ne!(hash("ab", "c"), hash("a", "bc"));
    assert_ne!(hash("", "a"), hash("a", ""));
}

#[test]
fn an_identifier_is_written_as_sixteen_hexadecimal_digits() {
    for (id, json) in [(0xab, "\"00000000000000ab\""), (u64::MAX, "\"ffffffffffffffff\"")] {
        assert_eq!(serde_json::to_string(&StateId(id)).unwrap(), json);
        assert_eq!(serde_json::from_str::<StateId>(json).unwrap(), StateId(id));
    }
    for bad in ["171", "\"\"", "\"jam\"", "\"10000000000000000\""] {
        assert!(serde_json::from_str::<StateId>(bad).is_err(), "{bad}");
    }
}
