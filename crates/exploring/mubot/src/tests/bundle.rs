use std::fs;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::features::FEATURE_VERSION;
use crate::{Bundle, BundleError, Part};

const GRAPH: &[u8] = b"the bytes of a graph";

fn archive(changes: Value, parts: &[Part]) -> Vec<u8> {
    let mut manifest = json!({
        "format": 1, "feature_version": FEATURE_VERSION, "version": "ours-2",
        "uses_scorer": true, "mixture_power": 0.5,
    });
    manifest.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let manifest = manifest.to_string();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let graphs = parts.iter().map(|part| (part.file_name(), GRAPH));
    for (name, content) in graphs.chain([("manifest.json", manifest.as_bytes())]) {
        zip.start_file(name, stored).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn load(bytes: &[u8]) -> Result<Bundle, BundleError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Bundle::load(file.path())
}

#[test]
fn a_damaged_bundle_is_refused() {
    let sound = archive(json!({}), &Part::ALL);
    assert_eq!(load(&sound).unwrap().graph(Part::Scorer), GRAPH);
    let mut flipped = sound.clone();
    flipped[sound.windows(GRAPH.len()).position(|it| it == GRAPH).unwrap()] ^= 1;
    let incomplete = archive(json!({}), &Part::ALL[..2]);
    let misnamed = archive(json!({"version": "default"}), &Part::ALL);
    for bytes in [&[][..], &sound[..sound.len() / 2], &flipped, &incomplete, &misnamed] {
        assert!(matches!(load(bytes), Err(BundleError::Damaged(_))));
    }
}

#[test]
fn other_versions_are_named() {
    let with = |changes| load(&archive(changes, &Part::ALL));
    assert!(matches!(with(json!({"feature_version": 99})), Err(BundleError::Features(99))));
    assert!(matches!(with(json!({"format": 2})), Err(BundleError::Format(2))));
}
