//! An XPath, run on one screen.

#![no_main]

use tapswarm_core::Screen;
use tapswarm_steering::{RuleScreen, Selector, Steering};

const DUMP: &str = include_str!("../seeds/ui_dump/form.xml");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (xpath, screen) = (String::from_utf8_lossy(input), Screen::parse(DUMP).unwrap());
    let Some(found) = select(&xpath, &screen) else { return };
    assert!(found.is_sorted_by(|a, b| a < b));
    for (variant, expected) in [
        (format!("{xpath} | {xpath}"), &found[..]),
        (format!("({xpath})[last()]"), &found[found.len().saturating_sub(1)..]),
        (format!("({xpath})[@text='a' and not(@text='a')]"), &[]),
    ] {
        assert!(select(&variant, &screen).is_none_or(|it| it == expected), "{variant}");
    }
});

/// Absent for an XPath that is refused, or that costs too much.
fn select(xpath: &str, screen: &Screen<'_>) -> Option<Vec<usize>> {
    let steering = Steering::default();
    let scene = RuleScreen::new(screen, None, &steering);
    let found = Selector { xpath: Some(xpath.parse().ok()?), ..Selector::default() }.find(&scene);
    (!scene.is_too_costly()).then_some(found)
}
