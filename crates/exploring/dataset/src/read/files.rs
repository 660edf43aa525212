//! Finds the files to read, and tells their formats by their names.

use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use lzma_rust2::XzReader;
use serde::de::DeserializeOwned;

use super::{PassedTesters, campaign, dumps, rico};
use crate::{ReadError, Trace};

const MAX_FILE_BYTES: u64 = 512 << 20;
/// `xz -9` needs 65 MiB to unpack.
const MAX_XZ_MEMORY_KB: u32 = 256 << 10;
/// Also ends a loop of links.
const MAX_FOLDER_DEPTH: usize = 8;

/// The traces at or under `path`, sorted. There is at least one.
pub fn trace_files(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    find(path, &["json", "jsonl"], "holds no traces (*.jsonl, *.json, or Rico's gestures.json)")
}

/// The UI dumps and app models at or under `path`, sorted. There is at least one.
pub fn screen_files(path: &Path) -> Result<Vec<PathBuf>, ReadError> {
    find(path, &["xml", "json", "xz"], "holds no UI dumps (*.xml) or simulated apps (*.json, *.xz)")
}

pub fn read_trace(path: &Path, passed: &mut PassedTesters) -> Result<Trace, ReadError> {
    if path.ends_with(rico::GESTURES) {
        rico::read(path)
    } else if has_extension(path, "jsonl") {
        campaign::read(path, passed)
    } else {
        dumps::read(path)
    }
}

fn find(path: &Path, extensions: &[&str], if_none: &str) -> Result<Vec<PathBuf>, ReadError> {
    let mut found = Vec::new();
    walk(path, 0, &mut found)?;
    found.retain(|file| extensions.iter().any(|extension| has_extension(file, extension)));
    found.sort();
    if found.is_empty() { Err(ReadError::of_file(path, if_none)) } else { Ok(found) }
}

fn walk(path: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), ReadError> {
    let unreadable = |error| ReadError::of_file(path, error);
    let gestures = path.join(rico::GESTURES);
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if metadata.is_file() {
        found.push(path.to_owned());
    } else if gestures.is_file() {
        // The other JSON files of a Rico trace are its screens.
        found.push(gestures);
    } else if depth == MAX_FOLDER_DEPTH {
        return Err(ReadError::of_file(
            path,
            format!("is nested {MAX_FOLDER_DEPTH} folders deep, which is too deep to search"),
        ));
    } else {
        for entry in fs::read_dir(path).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                walk(&entry.path(), depth + 1, found)?;
            }
        }
    }
    Ok(())
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub(super) fn read_text(path: &Path) -> Result<String, ReadError> {
    let unreadable = |error| ReadError::of_file(path, error);
    let file = BufReader::new(File::open(path).map_err(unreadable)?);
    let input: Box<dyn Read> = if has_extension(path, "xz") {
        Box::new(XzReader::new_mem_limit(file, true, MAX_XZ_MEMORY_KB))
    } else {
        Box::new(file)
    };
    let mut bytes = Vec::new();
    if input.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)? as u64
        == MAX_FILE_BYTES
    {
        return Err(ReadError::of_file(path, format!("is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path, what: &str) -> Result<T, ReadError> {
    serde_json::from_str(&read_text(path)?)
        .map_err(|error| ReadError::of_file(path, format!("is not {what}: {error}")))
}
