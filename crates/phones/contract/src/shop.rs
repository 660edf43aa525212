//! The app that the checks drive.

use std::sync::Arc;

use serde_json::{Value, json};
use tapswarm_core::{Action, Point, Rect};
use tapswarm_simulator::AppModel;

pub const PACKAGE: &str = "org.example.shop";

/// The rows of the home screen. The second screen has `Next` too, so a repeated tap shows.
#[derive(Clone, Copy)]
pub enum Row {
    Next,
    Field,
    Quit,
    Java,
    Native,
    Anr,
}

impl Row {
    fn bounds(self) -> Rect {
        Rect::new(0, self as i32 * 200, 1080, self as i32 * 200 + 200)
    }

    pub fn center(self) -> Point {
        self.bounds().center()
    }

    pub fn tap(self) -> Action {
        Action::Tap { at: self.center() }
    }
}

pub fn model() -> Arc<AppModel> {
    let edge = |on: &str, row: Row, to: &str| json!({"on": on, "bounds": row.bounds(), "to": [to]});
    let screen = |name: &str, edges: Value| {
        let node = |class: &str, text: &str, Rect { left, top, right, bottom }: Rect| {
            format!(
                r#"<node text="{text}" class="android.widget.{class}" package="{PACKAGE}" clickable="true" enabled="true" focused="false" bounds="[{left},{top}][{right},{bottom}]""#
            )
        };
        let xml = format!(
            r#"<hierarchy rotation="0">{}>{} />{} /></node></hierarchy>"#,
            node("FrameLayout", "", Rect::new(0, 0, 1080, 1920)),
            node("Button", name, Row::Next.bounds()),
            node("EditText", "", Row::Field.bounds()),
        );
        json!({"id": name, "activity": format!("{PACKAGE}.{name}"), "xml": [xml], "edges": edges})
    };
    let crash = |kind: &str, error: &str, frames: &[&str]| json!({"kind": kind, "error": error, "frames": frames});
    // What D8 makes of the probe's method references.
    let listener = "org.example.shop.Home$1.onClick(D8$$SyntheticClass:0)";
    let names = ["Home", "Second", "Third", "Held", "Swiped", "Typed"];
    let json = json!({
        "format": 1, "package": PACKAGE, "width": 1080, "height": 1920, "launch": ["Home"],
        "activities": names.map(|name| format!("{PACKAGE}.{name}")),
        "screens": [
            screen("Home", json!([
                edge("tap", Row::Next, "Second"),
                edge("long_tap", Row::Next, "Held"),
                edge("swipe_up", Row::Anr, "Swiped"),
                edge("text", Row::Field, "Typed"),
                edge("tap", Row::Quit, "@close"),
                edge("tap", Row::Java, "@crash:java"),
                edge("tap", Row::Native, "@crash:native"),
                edge("tap", Row::Anr, "@crash:anr"),
            ])),
            screen("Second", json!([edge("tap", Row::Next, "Third")])),
            screen("Third", json!([])), screen("Held", json!([])),
            screen("Swiped", json!([])), screen("Typed", json!([])),
        ],
        "crashes": {
            "java": crash("java", "java.lang.IllegalStateException", &["org.example.shop.Cart.pay(Cart.java:41)", listener]),
            "native": crash("native", "SIGSEGV", &["libmap.so (draw_tile+347)"]),
            "anr": crash("anr", "Input dispatching timed out", &["org.example.shop.Cart.sync(Cart.java:95)", listener]),
        },
    });
    Arc::new(AppModel::from_json(json.to_string().as_bytes()).unwrap())
}
