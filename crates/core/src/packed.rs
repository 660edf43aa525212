//! The shared graph's format has no field names, and room for release 0.1's fields alone. So there,
//! a newer field follows the words of an older one.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// No dump can hold this character.
const SEPARATOR: char = '\0';

pub(crate) fn pack(words: &str, newer: Option<&impl Serialize>) -> String {
    match newer.and_then(|newer| serde_json::to_string(newer).ok()) {
        Some(json) => format!("{words}{SEPARATOR}{json}"),
        None => words.to_owned(),
    }
}

pub(crate) fn unpack<T: DeserializeOwned>(packed: String) -> (String, Option<T>) {
    let parts = packed.rsplit_once(SEPARATOR);
    let read =
        parts.and_then(|(words, json)| Some((words.to_owned(), serde_json::from_str(json).ok()?)));
    read.map_or((packed, None), |(words, newer)| (words, Some(newer)))
}
