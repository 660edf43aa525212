//! Builds UI dumps.

use proptest::test_runner::{Config, RngSeed};

use crate::{Abstraction, Screen};

pub const APP: &str = "org.pantry.app";
pub const ACTIVITY: &str = "org.pantry.app.Shelf";
pub const DISPLAY: [i32; 4] = [0, 0, 1000, 2000];
pub const CLICKABLE: &str = r#"clickable="true""#;

pub fn seeded_cases() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn dump(windows: &[String]) -> String {
    format!("<?xml version='1.0' ?><hierarchy rotation=\"0\">{}</hierarchy>", windows.concat())
}

pub fn window(package: &str, bounds: [i32; 4], children: &[String]) -> String {
    group("FrameLayout", bounds, &format!("package=\"{package}\""), children)
}

pub fn group(class: &str, bounds: [i32; 4], attributes: &str, children: &[String]) -> String {
    let [left, top, right, bottom] = bounds;
    format!(
        "<node class=\"android.widget.{class}\" bounds=\"[{left},{top}][{right},{bottom}]\" \
         {attributes}>{}</node>",
        children.concat()
    )
}

pub fn view(class: &str, bounds: [i32; 4], attributes: &str) -> String {
    group(class, bounds, attributes, &[])
}

pub fn button(id: &str, text: &str, bounds: [i32; 4]) -> String {
    view("Button", bounds, &format!("resource-id=\"{APP}:id/{id}\" text=\"{text}\" {CLICKABLE}"))
}

/// A dump of the app alone.
pub fn app(children: &[String]) -> String {
    dump(&[window(APP, DISPLAY, children)])
}

pub fn status_bar() -> String {
    window("com.android.systemui", [0, 0, 1000, 100], &[view("Switch", [0, 0, 90, 90], CLICKABLE)])
}

pub fn keyboard() -> String {
    let key = view("Key", [0, 1300, 90, 1400], CLICKABLE);
    let area = view("View", [0, 1200, 1000, 2000], "resource-id='android:id/inputArea'");
    window("com.vendor.typing", [0, 1200, 1000, 2000], &[area, key])
}

pub fn abstraction(xml: &str) -> Abstraction {
    Abstraction::of(&Screen::parse(xml).unwrap(), ACTIVITY)
}
