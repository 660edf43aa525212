//! Opens an app's APKs and checks that they belong together.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use tapswarm_core::Package;
use zip::ZipArchive;

use super::binary_xml::table_strings;
use super::error::MAX_MANIFEST_BYTES;
use super::manifest::Manifest;
use super::{ApkError, ApkErrorKind, PhoneSpec, unpack};

const MANIFEST: &str = "AndroidManifest.xml";
const MAX_TABLE_BYTES: u64 = 64 << 20;
const MAX_STRINGS: usize = 1000;
const MAX_STRING_BYTES: usize = 60;

/// An app as one APK, or a base APK and its splits, describe it. Lists are sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Apk {
    pub package: Package,
    /// The version's name, or else its code.
    pub version: Option<String>,
    /// Full class names, without aliases.
    pub activities: Vec<String>,
    /// Each `<activity-alias>`, and the activity that it stands for.
    pub aliases: BTreeMap<String, String>,
    /// What the home screen's icon starts: an activity or an alias.
    pub launcher: Option<String>,
    pub permissions: Vec<String>,
    pub min_sdk: Option<u32>,
    /// Empty for an app without native code.
    pub abis: Vec<String>,
    /// Names that `android:process` gives in full, rather than as `:suffix`.
    pub processes: Vec<String>,
    /// A sample of the base APK's short text resources.
    pub strings: Vec<String>,
    /// A link for each deep link and each target for shared text.
    pub links: Vec<String>,
}

struct Part<'p> {
    path: &'p Path,
    manifest: Manifest,
    abis: BTreeSet<String>,
    strings: Vec<String>,
}

impl Apk {
    /// Of APKs or of a bundle, as the newest phone would get it.
    pub fn of_files(files: &[PathBuf]) -> Result<Self, ApkError> {
        Self::read(&unpack(files, &PhoneSpec::default())?)
    }

    /// The paths may come in any order.
    pub fn read(paths: &[PathBuf]) -> Result<Self, ApkError> {
        let mut parts = Vec::new();
        for path in paths {
            parts.push(Part::read(path).map_err(|kind| ApkError { path: path.clone(), kind })?);
        }
        parts.sort_by(|a, b| a.manifest.split.cmp(&b.manifest.split));
        let base = &check_set(&parts)?.manifest;
        let gather = |list: fn(&Manifest) -> &Vec<String>| {
            sorted(parts.iter().flat_map(|part| list(&part.manifest)))
        };
        let launchers = parts.iter().flat_map(|part| &part.manifest.launchers);
        Ok(Self {
            package: base.package.clone(),
            version: base.version_name.clone().or(base.version_code.map(|code| code.to_string())),
            activities: gather(|manifest| &manifest.activities),
            aliases: parts.iter().flat_map(|part| part.manifest.aliases.clone()).collect(),
            // LeakCanary gives debug builds a second icon.
            launcher: launchers.min_by_key(|name| name.contains("leakcanary")).cloned(),
            permissions: gather(|manifest| &manifest.permissions),
            min_sdk: base.min_sdk,
            abis: sorted(parts.iter().flat_map(|part| &part.abis)),
            processes: gather(|manifest| &manifest.processes),
            links: gather(|manifest| &manifest.links),
            strings: parts[0].strings.clone(),
        })
    }
}

fn sorted<'n>(names: impl Iterator<Item = &'n String>) -> Vec<String> {
    names.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}

/// Returns the base, which sorts first.
fn check_set<'s, 'p>(parts: &'s [Part<'p>]) -> Result<&'s Part<'p>, ApkError> {
    let Some(base) = parts.first() else {
        return Err(ApkError { path: "--apk".into(), kind: ApkErrorKind::NoFiles });
    };
    if let Some(split) = &base.manifest.split {
        return Err(ApkError { path: base.path.into(), kind: ApkErrorKind::NoBase(split.clone()) });
    }
    for (previous, part) in parts.iter().zip(&parts[1..]) {
        let (found, expected) = (&part.manifest.package, &base.manifest.package);
        let kind = if found != expected {
            ApkErrorKind::OtherPackage { found: found.clone(), expected: expected.clone() }
        } else if part.manifest.split == previous.manifest.split {
            ApkErrorKind::Repeated(previous.path.into())
        } else if part.manifest.version_code != base.manifest.version_code {
            ApkErrorKind::OtherVersion
        } else {
            continue;
        };
        return Err(ApkError { path: part.path.into(), kind });
    }
    Ok(base)
}

impl<'p> Part<'p> {
    fn read(path: &'p Path) -> Result<Self, ApkErrorKind> {
        let mut archive = open(path)?;
        let names = || archive.file_names().flatten();
        let abis = names().filter_map(|name| abi_of(&name).map(str::to_owned)).collect();

        let manifest = manifest(&mut archive)?;
        // An app runs without strings to type, so a table that cannot be read gives none.
        let mut table = Vec::new();
        if let Ok(entry) = archive.by_name("resources.arsc") {
            let _ = entry.take(MAX_TABLE_BYTES).read_to_end(&mut table);
        }
        Ok(Self { path, manifest, abis, strings: typable_strings(&table) })
    }
}

pub(super) fn open(path: &Path) -> Result<ZipArchive<BufReader<File>>, ApkErrorKind> {
    // Checked before opening, which would wait for ever on a pipe.
    if !fs::metadata(path).map_err(ApkErrorKind::Unreadable)?.is_file() {
        return Err(ApkErrorKind::NotAFile);
    }
    let file = File::open(path).map_err(ApkErrorKind::Unreadable)?;
    ZipArchive::new(BufReader::new(file)).map_err(damaged)
}

fn manifest(archive: &mut ZipArchive<BufReader<File>>) -> Result<Manifest, ApkErrorKind> {
    archive.index_for_name(MANIFEST).ok_or(ApkErrorKind::NoManifest)?;
    // The size that an archive states can be a lie, so the limit is on what comes out.
    let mut document = Vec::new();
    let entry = archive.by_name(MANIFEST).map_err(damaged)?;
    entry.take(MAX_MANIFEST_BYTES + 1).read_to_end(&mut document).map_err(damaged)?;
    if document.len() as u64 > MAX_MANIFEST_BYTES {
        return Err(ApkErrorKind::ManifestTooLarge);
    }
    Manifest::parse(&document)
        .ok_or_else(|| damaged("its manifest is not a compiled Android manifest"))
}

/// Absent for a base APK.
pub(super) fn split_name(path: &Path) -> Result<Option<String>, ApkErrorKind> {
    Ok(manifest(&mut open(path)?)?.split)
}

/// The pool also holds the paths of files. An even sample keeps every language in it.
fn typable_strings(table: &[u8]) -> Vec<String> {
    let mut strings = table_strings(table).unwrap_or_default();
    strings.retain(|text| {
        (1..=MAX_STRING_BYTES).contains(&text.trim().len())
            && !text.starts_with("res/")
            && !text.contains(char::is_control)
    });
    strings.sort();
    let stride = strings.len().div_ceil(MAX_STRINGS).max(1);
    strings.iter().step_by(stride).map(ToString::to_string).collect()
}

fn abi_of(entry: &str) -> Option<&str> {
    let (abi, library) = entry.strip_prefix("lib/")?.split_once('/')?;
    library.ends_with(".so").then_some(abi)
}

pub(super) fn damaged(cause: impl Display) -> ApkErrorKind {
    ApkErrorKind::Damaged(cause.to_string())
}
