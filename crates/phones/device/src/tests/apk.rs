//! APKs around manifests that aapt2 compiled; `fixtures/build.sh` makes them from their sources.

use std::fs;
use std::path::PathBuf;

use proptest::prelude::*;
use tempfile::TempDir;

use super::{seeded, write_zip};
use crate::{Apk, ApkErrorKind};

pub const BASE: &[u8] = include_bytes!("../../fixtures/base.utf16.bin");
const BASE_UTF8: &[u8] = include_bytes!("../../fixtures/base.utf8.bin");
pub const SPLIT: &[u8] = include_bytes!("../../fixtures/split.bin");

pub fn apk(folder: &TempDir, name: &str, manifest: &[u8]) -> PathBuf {
    zip(folder, name, &[("AndroidManifest.xml", manifest)])
}

fn zip(folder: &TempDir, name: &str, entries: &[(&str, &[u8])]) -> PathBuf {
    let path = folder.path().join(name);
    write_zip(&path, entries);
    path
}

fn patched(document: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = document.windows(old.len()).position(|window| window == old).unwrap();
    [&document[..at], new, &document[at + new.len()..]].concat()
}

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_manifest_gives_the_same_facts_in_either_encoding_and_without_attribute_names() {
    let folder = TempDir::new().unwrap();
    let blanked = patched(BASE_UTF8, b"\x04\x04name\0", b"\0\0\0");
    for manifest in [BASE, BASE_UTF8, &blanked] {
        let read = Apk::read(&[apk(&folder, "app.apk", manifest)]).unwrap();
        assert_eq!(read.package.as_str(), "org.example.notes");
        assert_eq!(read.version.as_deref(), Some("1.2 βeta 笔记"));
        let [leaks, long, editor, main] = &read.activities[..] else { panic!("{read:?}") };
        assert_eq!(
            [leaks, editor, main],
            ["leakcanary.Leaks", "org.example.notes.Editor", "org.example.notes.Main"]
        );
        assert!(long.len() > 127 && long.ends_with(".Outer$Inner"));
        assert_eq!(read.launcher.as_deref(), Some("org.example.notes.Icon"));
        assert_eq!(read.aliases["org.example.notes.Icon"], *main);
        assert_eq!(
            read.permissions,
            ["android.permission.CAMERA", "android.permission.READ_CONTACTS"]
        );
        assert_eq!(read.processes, ["org.example.sync"]);
        assert_eq!((read.min_sdk, read.abis), (Some(23), vec![]));
    }
}

#[test]
fn splits_add_to_their_base_in_any_order() {
    let folder = TempDir::new().unwrap();
    let entries =
        [("AndroidManifest.xml", SPLIT), ("lib/x86/liba.so", b""), ("lib/docs/a.txt", b"")];
    let (base, split) = (apk(&folder, "base.apk", BASE), zip(&folder, "split.apk", &entries));
    let read = Apk::read(&[split.clone(), base.clone()]).unwrap();
    assert_eq!(read.activities.len(), 5);
    assert_eq!(read.activities[4], "org.example.notes.Sketch");
    assert_eq!(read.abis, ["x86"]);
    assert_eq!(read, Apk::read(&[base, split]).unwrap());
}

#[test]
fn each_wrong_file_is_named_with_the_next_thing_to_do() {
    let folder = TempDir::new().unwrap();
    let base = apk(&folder, "base.apk", BASE);
    let cut = folder.path().join("cut.apk");
    fs::write(&cut, &fs::read(&base).unwrap()[..200]).unwrap();
    let foreign = patched(SPLIT, &wide("org.example.notes"), &wide("com"));
    let newer = patched(SPLIT, b"\x08\0\0\x10\x07\0\0\0", b"\x08\0\0\x10\x08");
    let alone = [
        (folder.path().join("absent.apk"), "check the path"),
        (folder.path().to_owned(), "is not a file"),
        (cut, "build or download it again"),
        (apk(&folder, "text.apk", b"<manifest package='a.b'/>"), "not a compiled"),
        (apk(&folder, "bomb.apk", &vec![0; 17 << 20]), "larger than 16 MiB"),
        (apk(&folder, "split.apk", SPLIT), "add the base"),
        (zip(&folder, "a.jar", &[("classes.dex", b"")]), "not an APK"),
    ];
    let with_base = [
        (apk(&folder, "again.apk", BASE), "one base APK"),
        (apk(&folder, "foreign.apk", &foreign), "belongs to com.example.notes"),
        (apk(&folder, "newer.apk", &newer), "one build"),
    ];
    let sets = alone.map(|(path, advice)| (vec![path], advice)).into_iter();
    for (paths, advice) in sets.chain(with_base.map(|(path, it)| (vec![base.clone(), path], it))) {
        let message = Apk::read(&paths).unwrap_err().to_string();
        assert!(message.starts_with(paths.last().unwrap().to_str().unwrap()), "{message}");
        assert!(message.contains(advice), "{message}");
    }
    assert!(matches!(Apk::read(&[]).unwrap_err().kind(), ApkErrorKind::NoFiles));
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn a_damaged_manifest_is_read_or_refused(
        is_utf8: bool,
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..24),
    ) {
        let mut manifest = if is_utf8 { BASE_UTF8 } else { BASE }.to_vec();
        for (place, byte) in damage {
            *place.get_mut(&mut manifest) = byte;
        }
        let folder = TempDir::new().unwrap();
        if let Err(error) = Apk::read(&[apk(&folder, "app.apk", &manifest)]) {
            prop_assert!(matches!(error.kind(), ApkErrorKind::Damaged(_)));
        }
    }

    #[test]
    fn a_cut_manifest_is_refused(length in 0..BASE.len()) {
        let folder = TempDir::new().unwrap();
        prop_assert!(Apk::read(&[apk(&folder, "app.apk", &BASE[..length])]).is_err());
    }
}

#[test]
fn short_texts_come_from_the_resource_table_and_a_damaged_table_gives_none() {
    // A compiled XML file starts as a table does: a header, and then its pool of strings.
    let folder = TempDir::new().unwrap();
    let strings = |table: &[u8]| {
        let entries = [("AndroidManifest.xml", BASE), ("resources.arsc", table)];
        Apk::read(&[zip(&folder, "app.apk", &entries)]).unwrap().strings
    };
    assert!(strings(BASE_UTF8).contains(&"1.2 βeta 笔记".to_owned()));
    assert_eq!(strings(&BASE_UTF8[..20]), [""; 0]);
}

#[test]
fn a_table_of_millions_of_strings_gives_none() {
    let folder = TempDir::new().unwrap();
    let strings = |count: u32| {
        // Two headers, and offsets that all lead to the one UTF-8 string.
        let headers = [0x0004_0002, 0x001c_0001, 0, count, 0, 0x100, 28 + 4 * count, 0];
        let offsets = vec![0; 4 * count as usize];
        let table = [headers.map(u32::to_le_bytes).as_flattened(), &offsets, b"\x01\x01a"].concat();
        let entries = [("AndroidManifest.xml", BASE), ("resources.arsc", &table)];
        Apk::read(&[zip(&folder, "app.apk", &entries)]).unwrap().strings
    };
    assert_eq!(strings(1), ["a"]);
    assert_eq!(strings((2 << 20) + 1), [""; 0]);
}

#[test]
fn an_xapk_gives_the_apks_inside_it_whatever_their_names() {
    let folder = TempDir::new().unwrap();
    let [base, split] =
        [BASE, SPLIT].map(|manifest| fs::read(apk(&folder, "part.apk", manifest)).unwrap());
    let xapk = zip(
        &folder,
        "app.xapk",
        &[("manifest.json", b"{}"), ("../split.apk", &split), ("z.apk", &base)],
    );
    let parts = crate::unpack(&[xapk], &crate::PhoneSpec::default()).unwrap();
    assert_eq!(
        (parts.len(), Apk::read(&parts).unwrap().package.as_str()),
        (2, "org.example.notes")
    );
    assert!(!folder.path().join("../split.apk").exists());
    let broken = zip(&folder, "broken.xapk", &[("base.apk", b"no zip")]);
    let error = crate::unpack(&[broken], &crate::PhoneSpec::default()).unwrap_err().to_string();
    assert!(error.contains("broken.xapk") && error.contains("base.apk"), "{error}");
}
