//! Which window is in front, what covers it, and how its widgets are named.

use super::dumps::*;
use crate::{Display, Rect, Screen, Size, WindowKind};

fn front(windows: &[String]) -> Option<String> {
    Screen::parse(&dump(windows)).unwrap().front_package().map(str::to_owned)
}

#[test]
fn bars_and_keyboards_cover_the_app() {
    let display = Display { keyboard: Some("com.vendor.typing".to_owned()), ..Display::default() };
    for keyboard in [keyboard(), window("com.vendor.typing", [0, 1200, 1000, 2000], &[])] {
        let xml = dump(&[status_bar(), keyboard, window(APP, DISPLAY, &[])]);
        let screen = Screen::parse_on(&xml, &display).unwrap();
        let covers: Vec<_> = screen.covers().map(|cover| cover.kind).collect();
        assert_eq!(covers, [WindowKind::Keyboard, WindowKind::SystemBar]);
        assert_eq!(screen.size(), Size { width: 1000, height: 2000 });
        assert_eq!(screen.reachable(Rect::new(-50, 0, 5000, 5000)), Rect::new(0, 100, 1000, 1200));
    }
}

#[test]
fn the_front_package_is_the_largest_window_that_is_not_the_systems() {
    let shade = window("com.android.systemui", DISPLAY, &[]);
    let dialog = window(APP, [100, 800, 900, 1200], &[]);
    assert_eq!(front(&[shade.clone(), dialog]).unwrap(), APP);
    assert_eq!(front(&[shade, status_bar()]).unwrap(), "com.android.systemui");
    assert_eq!(front(&[window("a.keyboard", [0, 1200, 1000, 2000], &[])]).unwrap(), "a.keyboard");
    assert_eq!(front(&[status_bar(), keyboard()]), None);
    assert_eq!(front(&[]), None);
}

#[test]
fn a_preferred_package_is_in_front_only_if_it_has_a_window() {
    let xml = dump(&[window(APP, [100, 800, 900, 1200], &[]), window("a.launcher", DISPLAY, &[])]);
    let mut screen = Screen::parse(&xml).unwrap();
    screen.prefer("org.absent");
    assert_eq!(screen.front_package(), Some("a.launcher"));
    screen.prefer(APP);
    assert_eq!(screen.front_package(), Some(APP));
    assert_eq!(screen.front_nodes().map(|(index, _)| index).collect::<Vec<_>>(), [0]);
}

#[test]
fn a_widget_is_described_by_its_label_or_else_its_id() {
    let label = [view("TextView", DISPLAY, "text=' Plum&#10; jam '")];
    let long = "架".repeat(60);
    for (widget, words) in [
        (group("Row", DISPLAY, "", &label), "Row \"Plum jam\""),
        (group("List", DISPLAY, "scrollable='true' resource-id='a:id/jars'", &label), "List #jars"),
        (view("EditText", DISPLAY, "password='true' text='1234' hint='PIN'"), "EditText \"PIN\""),
        (view("Image", DISPLAY, &format!("content-desc='{long}架'")), &format!("Image \"{long}\"")),
        (view("View", DISPLAY, ""), "View"),
    ] {
        assert_eq!(Screen::parse(&app(&[widget])).unwrap().describe(1), words);
    }
}
