//! Names and geometry.

use proptest::prelude::*;

use super::dumps::seeded_cases;
use crate::{ActionKind, Component, Mode, Package, Point, Rect, Serial};

#[test]
fn names_have_at_most_255_bytes() {
    let (longest, too_long) = ("a".repeat(255), "a".repeat(256));
    assert!(longest.parse::<Package>().is_ok() && longest.parse::<Serial>().is_ok());
    assert!(too_long.parse::<Package>().is_err() && too_long.parse::<Serial>().is_err());
}

#[test]
fn a_serial_is_any_printable_text() {
    for good in ["emulator-5554", "127.0.0.1:5555", "adb-R5 (2)._adb-tls-connect._tcp"] {
        assert_eq!(good.parse::<Serial>().unwrap().to_string(), good);
    }
    for bad in ["", "a\nb", "a\tdevice", "\u{1b}[2J"] {
        assert!(bad.parse::<Serial>().is_err(), "{bad:?}");
    }
}

#[test]
fn stored_names_are_checked_when_read() {
    let error = serde_json::from_str::<Package>("\"../app\"").unwrap_err().to_string();
    assert!(error.starts_with("\"../app\" is not an Android package name"), "{error}");
    assert!(serde_json::from_str::<Serial>("\"\"").is_err());
}

#[test]
fn a_component_needs_both_parts_and_prints_in_full() {
    assert_eq!(Component::parse("a.b/.Main$Inner").unwrap().to_string(), "a.b/a.b.Main$Inner");
    assert_eq!((Component::parse("/.Main"), Component::parse("a.b/")), (None, None));
}

#[test]
fn an_unknown_choice_lists_the_known_ones() {
    assert_eq!("independent".parse(), Ok(Mode::Independent));
    let error = "solo".parse::<Mode>().unwrap_err().to_string();
    assert_eq!(error, "\"solo\" is unknown; choose one of: collaborative, independent");
}

#[test]
fn a_swipe_is_named_by_its_longer_side_and_a_tie_is_vertical() {
    let kind = |x, y| ActionKind::of_swipe(Point::new(0, 0), Point::new(x, y));
    assert_eq!(kind(5, -4), ActionKind::SwipeRight);
    assert_eq!(kind(i32::MIN, i32::MAX), ActionKind::SwipeLeft);
    assert_eq!(kind(5, -5), ActionKind::SwipeUp);
    assert_eq!(kind(-4, 5), ActionKind::SwipeDown);
}

/// Small, so that every pixel can be tried; empty and inverted ones too.
fn rect() -> impl Strategy<Value = Rect> {
    [-6..3, -6..3, -2..7, -2..7].prop_map(Rect::from)
}

fn pixels(rect: Rect) -> Vec<Point> {
    let all = (-8..8).flat_map(|x| (-8..8).map(move |y| Point::new(x, y)));
    all.filter(|point| rect.contains(*point)).collect()
}

proptest! {
    #![proptest_config(seeded_cases())]

    #[test]
    fn rectangles_agree_with_their_pixels(one in rect(), other in rect()) {
        let (covered, free): (Vec<_>, Vec<_>) =
            pixels(one).into_iter().partition(|point| other.contains(*point));
        prop_assert_eq!(one.area(), pixels(one).len() as i64);
        prop_assert_eq!(one.is_empty(), !one.contains(one.center()));
        prop_assert_eq!(pixels(one.intersect(other)), covered);
        prop_assert!(pixels(one).iter().all(|point| other.union(one).contains(*point)));
        let left_free = pixels(one.without(other));
        prop_assert_eq!(left_free.is_empty(), free.is_empty());
        prop_assert!(left_free.iter().all(|point| free.contains(point)));
    }

    #[test]
    fn a_fraction_of_any_rectangle_lies_inside_it(
        rect in any::<[i32; 4]>().prop_map(Rect::from),
        (across, down) in (0.0..1.0, 0.0..1.0),
    ) {
        prop_assert_eq!(rect.contains(rect.at(across, down)), !rect.is_empty());
    }
}
