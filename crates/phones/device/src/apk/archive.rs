//! Takes the APKs that fit a phone out of an `.apks` or `.xapk` file.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};

use sha2::{Digest, Sha256};
use zip::ZipArchive;

use super::error::{MAX_ARCHIVED_APKS, MAX_MANIFEST_BYTES, MAX_UNPACKED_BYTES};
use super::read::{damaged, open, split_name};
use super::{ApkError, ApkErrorKind, PhoneSpec, installable, splits, toc};

static OBB_WARNING: Once = Once::new();
const KEEP_UNUSED: Duration = Duration::from_secs(7 * 24 * 3600);

/// APKs stay as they are. A bundle's are unpacked into the user's cache, once for all phones.
pub fn unpack(files: &[PathBuf], phone: &PhoneSpec) -> Result<Vec<PathBuf>, ApkError> {
    let mut apks = Vec::new();
    for path in files {
        let file = installable(path)?;
        let found = apks_in(&file, phone).map_err(|kind| ApkError { path: path.clone(), kind })?;
        apks.extend(found.unwrap_or(vec![file]));
    }
    Ok(apks)
}

/// Nothing for a file that is no archive of APKs.
fn apks_in(path: &Path, phone: &PhoneSpec) -> Result<Option<Vec<PathBuf>>, ApkErrorKind> {
    let mut archive = open(path)?;
    let listed = |ending: &str| {
        Vec::from_iter(
            archive
                .file_names()
                .flatten()
                .filter(|name| name.ends_with(ending) && !name.starts_with("__MACOSX/"))
                .map(String::from),
        )
    };
    let (mut names, has_expansions) = (listed(".apk"), !listed(".obb").is_empty());
    if archive.index_for_name("AndroidManifest.xml").is_some() || names.is_empty() {
        return Ok(None);
    }
    if let Ok(entry) = archive.by_name("toc.pb") {
        let mut toc = Vec::new();
        entry.take(MAX_MANIFEST_BYTES).read_to_end(&mut toc).map_err(damaged)?;
        names = toc::paths(&toc, phone).map_err(damaged)?;
    }
    match names.len() {
        0 if phone.api_level == u32::MAX => return Err(ApkErrorKind::Bases(0)),
        0 => return Err(ApkErrorKind::NoVariant(phone.api_level)),
        1..=MAX_ARCHIVED_APKS => {}
        _ => return Err(ApkErrorKind::ArchiveTooLarge),
    }
    let (folder, mut allowance, mut parts) = (cache_folder(path)?, MAX_UNPACKED_BYTES, Vec::new());
    if has_expansions {
        OBB_WARNING.call_once(|| tracing::warn!("the archive's OBB files are not installed; copy them with `adb push` if the app needs them"));
    }
    for name in names {
        let apk = extract(&mut archive, &name, &folder, &mut allowance)?;
        let split = split_name(&apk).map_err(|kind| ApkErrorKind::Inside(name, Box::new(kind)))?;
        parts.push((apk, split.unwrap_or_default()));
    }
    let all: Vec<_> = parts.iter().map(|(_, split)| split.as_str()).collect();
    if let bases @ (0 | 2..) = all.iter().filter(|split| split.is_empty()).count() {
        return Err(ApkErrorKind::Bases(bases));
    }
    Ok(Some(
        parts
            .iter()
            .filter(|(_, split)| splits::fits(split, &all, phone))
            .map(|(apk, _)| apk.clone())
            .collect(),
    ))
}

/// By the entry's number, since its name could be any path.
fn extract(
    archive: &mut ZipArchive<BufReader<File>>,
    name: &str,
    folder: &Path,
    allowance: &mut u64,
) -> Result<PathBuf, ApkErrorKind> {
    let index =
        archive.index_for_name(name).ok_or_else(|| damaged(format!("it lacks {name:?}")))?;
    let (entry, path) =
        (archive.by_index(index).map_err(damaged)?, folder.join(format!("{index}.apk")));
    *allowance = allowance.checked_sub(entry.size()).ok_or(ApkErrorKind::ArchiveTooLarge)?;
    if !path.exists() {
        let mut partial = tempfile::NamedTempFile::new_in(folder).map_err(ApkErrorKind::NoCache)?;
        // The size that an archive states can be a lie. One byte more lets the checksum be read.
        let stated = entry.size();
        if io::copy(&mut entry.take(stated + 1), &mut partial).map_err(damaged)? != stated {
            return Err(damaged(format!(
                "{name:?} does not have the size that the archive states"
            )));
        }
        partial.persist(&path).map_err(|error| ApkErrorKind::NoCache(error.error))?;
    }
    Ok(path)
}

pub(super) fn cache_root() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("tapswarm/bundles")
}

/// For what is made of this file, by its content. Folders that have lain unused are removed.
pub(super) fn cache_folder(file: &Path) -> Result<PathBuf, ApkErrorKind> {
    let mut hasher = Sha256::new();
    let (mut input, mut buffer) =
        (File::open(file).map_err(ApkErrorKind::Unreadable)?, vec![0; 1 << 20]);
    while let read @ 1.. = input.read(&mut buffer).map_err(ApkErrorKind::Unreadable)? {
        hasher.update(&buffer[..read]);
    }
    let folder = cache_root()
        .join(String::from_iter(hasher.finalize().iter().map(|byte| format!("{byte:02x}"))));
    let touch = || File::open(&folder)?.set_modified(SystemTime::now());
    fs::create_dir_all(&folder).and_then(|()| touch()).map_err(ApkErrorKind::NoCache)?;
    for other in fs::read_dir(cache_root()).into_iter().flatten().flatten() {
        let used = other.metadata().and_then(|facts| facts.modified());
        if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEEP_UNUSED)) {
            // It is tried again the next time. The key is no folder, and so stays.
            let _ = fs::remove_dir_all(other.path());
        }
    }
    Ok(folder)
}
