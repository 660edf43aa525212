//! What release 0.1 wrote. The files in `0.1/` are never changed.

use std::fs;

use serde_json::{Value, json};
use tapswarm_testkit::project_root;

use crate::support::{Desk, files};

pub fn furnish(desk: &Desk) {
    for (name, content) in files(&project_root().join("tests/releases/0.1")) {
        let path = desk.path("").join(name);
        fs::create_dir_all(path.parent().expect("it is in the desk"))
            .expect("the desk is writable");
        fs::write(path, content).expect("the desk is writable");
    }
}

pub fn desk() -> Desk {
    let desk = Desk::new();
    furnish(&desk);
    desk
}

pub fn read(desk: &Desk, name: &str) -> Vec<u8> {
    fs::read(desk.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

pub fn read_json(desk: &Desk, name: &str) -> Value {
    serde_json::from_slice(&read(desk, name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[track_caller]
pub fn assert_keeps(now: &Value, frozen: &Value, what: &str) {
    assert_eq!(losses(now, frozen, what), [""; 0]);
}

/// Objects may gain keys, and a model's numbers may differ in their last digits.
fn losses(now: &Value, frozen: &Value, place: &str) -> Vec<String> {
    match (now, frozen) {
        (Value::Object(now), Value::Object(frozen)) => (frozen.iter())
            .flat_map(|(key, value)| match now.get(key) {
                Some(now) => losses(now, value, &format!("{place}.{key}")),
                None => vec![format!("{place}.{key} is gone")],
            })
            .collect(),
        (Value::Array(now), Value::Array(frozen)) if now.len() == frozen.len() => (0..now.len())
            .flat_map(|at| losses(&now[at], &frozen[at], &format!("{place}[{at}]")))
            .collect(),
        _ if now == frozen => Vec::new(),
        _ => match now.as_f64().zip(frozen.as_f64()) {
            Some((a, b)) if frozen.is_f64() && (a - b).abs() < 1e-4 => Vec::new(),
            _ => vec![format!("{place} was {frozen}, and is {now}")],
        },
    }
}

/// `name` holds the JSON that each of some commands printed.
pub fn assert_same_answers(desk: &Desk, name: &str) {
    for (command, frozen) in read_json(desk, name).as_object().expect("commands and answers") {
        let output = desk.command(command).output().expect("the binary runs");
        let now = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{command}: {}", String::from_utf8_lossy(&output.stderr)));
        assert_keeps(&now, frozen, command);
    }
}

#[test]
fn only_added_keys_go_unnoticed() {
    let frozen = json!({"a": [{"b": 1, "c": null}]});
    let count = |now: Value| losses(&now, &frozen, "").len();
    assert_eq!(count(json!({"a": [{"b": 1, "c": null, "d": 2}]})), 0);
    for changed in
        [json!([{"b": 1}]), json!([{"b": "1", "c": null}]), json!([{"b": 2, "c": null}]), json!([])]
    {
        assert_eq!(count(json!({"a": changed})), 1);
    }
}
