//! Execution data and code maps, both of which come from a stranger's APK.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{ClassHits, CodeMap, ExecutionData, IdRuns};

const HEADER: [u8; 5] = [0x01, 0xc0, 0xc0, 0x10, 0x07];

/// One class with the id 0707070707070707.
fn file(name: u8, probes: u8, hits: u8) -> Vec<u8> {
    [&HEADER[..], &[0x11], &[7; 8], &[0, 1, name, probes, hits]].concat()
}

fn hits(name: u8, probes: u8, hits: u8) -> ClassHits {
    ClassHits::read(&file(name, probes, hits)).next().unwrap()
}

fn map() -> Value {
    let probes = json!([{"methods": [0], "lines": [0, 1]}, {"methods": [1], "lines": [2]}]);
    json!({
        "version": 1,
        "packages": [{"name": "a", "methods": 2, "lines": 3}],
        "classes": [{"id": "0707070707070707", "name": "A", "probes": probes}],
    })
}

#[test]
fn only_new_hits_are_news_and_a_class_keeps_its_number_of_probes() {
    let mut data = ExecutionData::default();
    let added = [(3, 0b011), (3, 0b001), (4, 0b1000), (3, 0b100)];
    let news = added.map(|(probes, bits)| data.add(&hits(b'A', probes, bits)));
    assert_eq!((news, data.to_file()), ([true, false, false, true], file(b'A', 3, 0b111)));
}

#[test]
fn joined_files_are_read_past_their_sessions_and_up_to_a_cut_block() {
    let session = [&[0x10, 0, 1, b's'][..], &[0; 16]].concat();
    let joined = [&file(b'A', 3, 1), &session, &file(b'B', 3, 2), &file(b'C', 3, 4)[..9]].concat();
    assert_eq!(Vec::from_iter(ClassHits::read(&joined)), [hits(b'A', 3, 1), hits(b'B', 3, 2)]);
}

#[test]
fn a_class_with_many_probes_is_written_as_it_was_read() {
    let large = [&HEADER[..], &[0x11], &[7; 8], &[0, 1, b'A', 0xac, 0x02], &[1; 38]].concat();
    assert_eq!(ClassHits::write(&Vec::from_iter(ClassHits::read(&large))), large);
}

#[test]
fn hits_count_only_if_they_fit_the_map_and_take_its_name() {
    let map = CodeMap::parse(map().to_string().as_bytes()).unwrap();
    assert_eq!(map.recognize(hits(b'A', 3, 0b10)), None);
    let known = map.recognize(hits(b'X', 2, 0b10)).unwrap();
    assert_eq!(known, hits(b'A', 2, 0b10));
    assert_eq!(Vec::from_iter(map.covered(&known)), [(&[1][..], &[2][..])]);
}

#[test]
fn a_bad_map_is_refused_with_its_fault() {
    let faults = [
        ("/version", json!(2), "has version 2"),
        ("/packages/0/lines", json!(2), "a line that no package has"),
        ("/packages/0/methods", json!(u32::MAX), "more than 20000000 methods"),
        ("/classes/0/id", json!("seven"), "not hexadecimal"),
        ("/classes/0/name", json!("A".repeat(70_000)), "bytes in a class's name"),
        ("/classes", json!(null), "is not valid"),
    ];
    for (place, value, words) in faults {
        let mut bad = map();
        *bad.pointer_mut(place).unwrap() = value;
        let error = CodeMap::parse(bad.to_string().as_bytes()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

proptest! {
    #[test]
    fn runs_hold_exactly_their_ids(ids in prop::collection::btree_set(0..60_u32, 0..40)) {
        let runs = IdRuns::from(Vec::from_iter(ids.iter().rev().chain(&ids).copied()));
        prop_assert!(runs.below(50).flatten().eq(ids.range(..50).map(|&id| id as usize)));
    }

    #[test]
    fn any_bytes_give_classes_that_survive_being_written(rest in any::<Vec<u8>>(), name in 0..3_u8) {
        let bytes = [&[0x11][..], &[7; 8], &[0, name], &rest].concat();
        let classes = Vec::from_iter(ClassHits::read(&bytes));
        prop_assert_eq!(Vec::from_iter(ClassHits::read(&ClassHits::write(&classes))), classes);
    }
}
