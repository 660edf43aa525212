//! Good and broken model files.

use std::fs::{self, File};
use std::path::Path;

use serde_json::{Value, json};
use tapswarm_core::SimulatorTotals;
use tempfile::TempDir;

use super::fixture::notes_json;
use crate::AppModel;

fn refusal(pointer: &str, value: Value) -> String {
    let mut json = notes_json();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    json.pointer_mut(parent).unwrap()[key] = value;
    AppModel::from_json(json.to_string().as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_broken_model_is_refused_with_the_place() {
    let edge = "/screens/1/edges/2";
    for (pointer, value, expected) in [
        (&*format!("{edge}/to"), json!(["x"]), r#""list", edge 3: no screen has the id "x""#),
        (&format!("{edge}/to"), json!(["@crash:x"]), r#"edge 3: `crashes` has no crash named "x""#),
        (&format!("{edge}/to"), json!([]), "edge 3: `to` is empty"),
        (&format!("{edge}/bounds"), json!([9, 0, 9, 5]), "`bounds` [9, 0, 9, 5] enclose no pixel"),
        (&format!("{edge}/bounds"), json!([1, 2]), "array of length 4 at line 1"),
        (&format!("{edge}/bounds"), json!(null), "a tap edge needs `bounds`"),
        (&format!("{edge}/on"), json!("back"), "a back edge takes no `bounds`"),
        (&format!("{edge}/on"), json!("launch"), "`on` cannot be launch"),
        (&format!("{edge}/need"), json!([]), "unknown field `need`"),
        ("/launch", json!([]), "`launch`: it is empty"),
        ("/launch", json!(["x"]), r#"`launch`: no screen has the id "x""#),
        ("/screens/2/xml", json!([]), r#"screen "note", `xml`: it is empty"#),
        ("/screens/2/xml", json!(["<hierarchy><node"]), r#""note", dump 1: the dump is cut short"#),
        ("/screens/2/id", json!("home"), "two screens have this id"),
        ("/screens/2/activity", json!("a.B"), r#""a.B" is not among `activities`"#),
        ("/activities", json!(["a b"]), r#""a b" is not a full class name"#),
        ("/crashes/map/frames", json!([]), r#"crash "map": it needs"#),
        ("/package", json!("a;b"), "not an Android package name"),
        ("/width", json!(0), "each must be 64 to 8192"),
        ("/format", json!(0), "there is no format 0"),
        ("/format", json!(2), "it has format 2"),
    ] {
        let message = refusal(pointer, value);
        assert!(message.contains(expected), "{pointer}: {message}");
    }
}

#[test]
fn a_newer_format_is_named_even_when_it_does_not_parse() {
    let error = AppModel::from_json(br#"{"pages": [], "format": 3}"#).unwrap_err();
    assert!(error.to_string().ends_with("upgrade tapswarm"), "{error}");
}

#[test]
fn a_byte_order_mark_and_utf_16_change_nothing() {
    let text = format!("\u{feff}{:#}", notes_json()).replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let totals = AppModel::from_json(bytes).unwrap().totals();
        assert_eq!(totals, SimulatorTotals { screens: 7, crashes: 4 });
    }
}

#[test]
fn a_packed_model_loads() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/one-screen.json.xz");
    assert_eq!(AppModel::load(&path).unwrap().package().as_str(), "org.example.one");
}

#[test]
fn a_bad_file_is_named() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("cut.json"), "{\n\"format\": 1,\n").unwrap();
    fs::write(path("plain.json.xz"), notes_json().to_string()).unwrap();
    File::create(path("huge.json")).unwrap().set_len(600 << 20).unwrap();
    for (name, expected) in [
        ("missing.json", "No such file"),
        ("cut.json", "at line 3"),
        ("plain.json.xz", "does not unpack"),
        ("huge.json", "larger than 512 MiB"),
    ] {
        let message = AppModel::load(&path(name)).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn the_reference_models_load() {
    for (name, screens, crashes) in [
        ("weibo", 84, 0),
        ("activitylauncher", 13, 0),
        ("agram", 10, 0),
        ("album", 9, 0),
        ("acrylic", 8, 0),
        ("synthetic-200", 200, 8),
        ("synthetic-1000", 1000, 40),
        ("synthetic-4000", 4000, 160),
    ] {
        let path = tapswarm_testkit::corpus().join(format!("apps/{name}.json.xz"));
        assert_eq!(AppModel::load(&path).unwrap().totals(), SimulatorTotals { screens, crashes });
    }
}
