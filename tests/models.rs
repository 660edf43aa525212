//! Builds small app models.

use serde_json::{Value, json};

use crate::support::SHOP;

pub const FULL: [i32; 4] = [0, 0, 1080, 1920];
pub const CLICKABLE: &str = r#"clickable="true""#;

pub fn row(number: i32) -> [i32; 4] {
    [0, 200 + 150 * number, 1080, 350 + 150 * number]
}

pub fn node(
    class: &str,
    attributes: &str,
    [left, top, right, bottom]: [i32; 4],
    inner: &str,
) -> String {
    format!(
        r#"<node class="android.widget.{class}" package="{SHOP}" {attributes} bounds="[{left},{top}][{right},{bottom}]">{inner}</node>"#
    )
}

/// Rows that differ by their texts alone.
pub fn list(marks: &str, words: &[&str]) -> String {
    let item = |(number, word)| {
        node("TextView", &format!(r#"resource-id="row" text="{word}" {marks}"#), row(number), "")
    };
    node(
        "RecyclerView",
        r#"scrollable="true""#,
        FULL,
        &(0..).zip(words).map(item).collect::<String>(),
    )
}

pub fn screen(id: &str, activity: &str, looks: &[String], edges: Vec<Value>) -> Value {
    let dump =
        |look: &String| format!("<hierarchy>{}</hierarchy>", node("FrameLayout", "", FULL, look));
    json!({"id": id, "activity": activity, "xml": looks.iter().map(dump).collect::<Vec<_>>(), "edges": edges})
}

pub fn edge(on: &str, bounds: [i32; 4], to: &str) -> Value {
    json!({"on": on, "bounds": bounds, "to": [to]})
}

pub fn leaf(id: &str) -> Value {
    screen(id, id, &[node("Button", CLICKABLE, row(0), "")], vec![])
}

/// It starts on the first screen. Each `@crash:NAME` gets a stack of its own.
pub fn app(screens: &[Value]) -> Value {
    let mut activities: Vec<_> = screens.iter().filter_map(|it| it["activity"].as_str()).collect();
    activities.dedup();
    let edges = screens.iter().filter_map(|it| it["edges"].as_array()).flatten();
    let outcomes = edges.filter_map(|it| it["to"].as_array()).flatten();
    let crash = |outcome: &Value| {
        let name = outcome.as_str()?.strip_prefix("@crash:")?;
        let frames = [format!("{SHOP}.Screen.{name}(Screen.java:7)")];
        let stack =
            json!({"kind": "java", "error": "java.lang.IllegalStateException", "frames": frames});
        Some((name.to_owned(), stack))
    };
    json!({
        "format": 1, "package": SHOP, "width": 1080, "height": 1920,
        "crashes": Value::Object(outcomes.filter_map(crash).collect()),
        "activities": activities, "launch": [screens[0]["id"]], "screens": screens,
    })
}

/// A password field and a button on each of two screens. The first button leads on once the field is
/// filled, and the second crashes. The row below them opens another app.
pub fn small_vault() -> String {
    let look = |name: &str| {
        node("EditText", r#"resource-id="secret" password="true" clickable="true""#, row(0), "")
            + &node(
                "Button",
                &format!(r#"resource-id="{name}" text="{name}" {CLICKABLE}"#),
                row(2),
                "",
            )
            + &node(
                "TextView",
                &format!(r#"resource-id="web" text="Our website" {CLICKABLE}"#),
                row(4),
                "",
            )
    };
    let (mut fill, mut enter) = (edge("text", row(0), "Door"), edge("tap", row(2), "Safe"));
    (fill["sets"], enter["needs"]) = (json!(["filled"]), json!(["filled"]));
    let door = screen(
        "Door",
        &format!("{SHOP}.Door"),
        &[look("Continue")],
        vec![fill, enter, edge("tap", row(4), "@foreign")],
    );
    let safe = screen(
        "Safe",
        &format!("{SHOP}.Safe"),
        &[look("Open")],
        vec![edge("tap", row(2), "@crash:open")],
    );
    shrunk(&app(&[door, safe]))
}

/// A model of up to five rows, at a fifth of its size: an unoptimized build draws slowly.
pub fn shrunk(model: &Value) -> String {
    let shrink =
        |model: String, length: u32| model.replace(&length.to_string(), &(length / 5).to_string());
    [200, 350, 500, 650, 800, 950, 1920, 1080].into_iter().fold(model.to_string(), shrink)
}
