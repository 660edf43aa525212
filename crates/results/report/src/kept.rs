//! The small files that a results folder keeps beside its traces, for every later build of the report.

use std::path::Path;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tapswarm_core::Versioned;

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct WithFormat<'v, T> {
    format: u32,
    #[serde(flatten)]
    value: &'v T,
}

pub(crate) fn text(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(&WithFormat { format: FORMAT, value })? + "\n")
}

/// Nothing if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    let Versioned { format } = serde_json::from_str(&text)?;
    if format > FORMAT {
        return Err(io::Error::other(format!("it has format {format}; upgrade tapswarm")));
    }
    let mut keys: serde_json::Map<_, _> = serde_json::from_str(&text)?;
    keys.remove("format");
    Ok(Some(serde_json::from_value(keys.into())?))
}
