//! A small hand-made app.

use std::sync::Arc;

use serde_json::{Value, json};
use tapswarm_core::{Action, Point, Rect};

use super::AppModel;
use super::system_screens::{View, window};

pub const PACKAGE: &str = "org.example.notes";
/// Rows are 200 pixels tall, and counted from 0.
pub const HOME_ROWS: [&str; 8] =
    ["Open list", "Share", "Quit", "Java", "Other Java", "Native", "Hang", "Sign in"];

pub fn row(index: i32) -> Rect {
    Rect::new(0, index * 200, 1080, index * 200 + 200)
}

pub fn tap(index: i32) -> Action {
    Action::Tap { at: row(index).center() }
}

pub fn swipe(from: [i32; 2], to: [i32; 2]) -> Action {
    Action::Swipe { from: Point::from(from), to: Point::from(to) }
}

/// A label that ends with a colon becomes a text field.
fn dump(labels: &[&str]) -> String {
    let view = |(label, index): (&&'_ str, i32)| (label.to_string(), row(index));
    let rows: Vec<_> = labels.iter().zip(0..).map(view).collect();
    let views: Vec<_> = (rows.iter())
        .map(|(text, bounds)| View {
            class: if text.ends_with(':') { "EditText" } else { "Button" },
            ..View::button("", text, *bounds)
        })
        .collect();
    window(PACKAGE, Rect::new(0, 0, 1080, 1920), &views).to_string()
}

pub fn notes_json() -> Value {
    let edge =
        |on: &str, index: i32, to: &[&str]| json!({"on": on, "bounds": row(index), "to": to});
    let screen = |id: &str, activity: &str, dumps: &[&[&str]], edges: Value| {
        let xml: Vec<_> = dumps.iter().map(|labels| dump(labels)).collect();
        json!({"id": id, "activity": format!("{PACKAGE}.{activity}"), "xml": xml, "edges": edges})
    };
    let whole = [0, 0, 1080, 1920];
    let home = ["list", "@foreign", "@close", "@crash:save", "@crash:load", "@crash:map"];
    let home = home.iter().chain(&["@crash:hang", "form"]).zip(0..);
    let java = |method: &str| {
        let frames = [
            format!("{PACKAGE}.Home.{method}(Home.java:41)"),
            "android.view.View.performClick(View.java:7448)".to_owned(),
        ];
        json!({"kind": "java", "error": "java.lang.IllegalStateException", "frames": frames})
    };
    json!({
        "format": 1, "package": PACKAGE, "width": 1080, "height": 1920, "launch": ["home"],
        "activities": (["Home", "List", "Form", "Unused"].map(|name| format!("{PACKAGE}.{name}"))),
        "screens": [
            screen("home", "Home", &[&HOME_ROWS],
                home.map(|(to, index)| edge("tap", index, &[to])).collect()),
            screen("list", "List", &[&["Milk & <eggs>"], &["Bread"]], json!([
                {"on": "tap", "bounds": whole, "to": ["note"]},
                edge("tap", 1, &["home"]),
                edge("tap", 2, &["note", "note", "note", "more"]),
                edge("tap", 3, &["@foreign"]),
                edge("long_tap", 0, &["menu"]),
                {"on": "swipe_up", "bounds": [0, 1000, 1080, 1920], "to": ["more"]},
            ])),
            screen("note", "List", &[&["Note"]], json!([edge("tap", 0, &["list"])])),
            screen("more", "List", &[&["More"]], json!([])),
            screen("menu", "List", &[&["Delete"]], json!([{"on": "back", "to": ["more"]}])),
            screen("form", "Form", &[&["Name:", "City:", "Submit"]], json!([
                {"on": "text", "bounds": row(0), "to": ["form"], "sets": ["name"]},
                {"on": "text", "bounds": row(1), "to": ["form"], "sets": ["city"]},
                {"on": "tap", "bounds": row(2), "to": ["account"], "needs": ["name", "city"]},
            ])),
            screen("account", "Form", &[&["Welcome"]], json!([])),
        ],
        "crashes": {
            "save": java("save"),
            "load": java("load"),
            "map": {"kind": "native", "error": "SIGSEGV",
                "frames": ["libmap.so (draw_tile+347)", "libc.so (__start_thread+64)"]},
            "hang": {"kind": "anr", "error": "Input dispatching timed out",
                "frames": ["org.example.notes.Home.sync(Home.java:95)"]},
        },
    })
}

pub fn model_of(json: &Value) -> Arc<AppModel> {
    Arc::new(AppModel::from_json(json.to_string().as_bytes()).unwrap())
}

pub fn notes() -> Arc<AppModel> {
    model_of(&notes_json())
}
