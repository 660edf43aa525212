//! Reads the text files that people hand in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use tapswarm_core::{MAX_DUMP_BYTES, Screen};

use crate::ConfigError;

/// Above the largest bug reports.
pub const MAX_LOG_MIB: usize = 1024;
pub const MAX_RULES_MIB: usize = 1;

/// UTF-8, or the UTF-16 that a byte-order mark announces, as PowerShell's `>` writes it.
pub fn read(path: &Path, max_mib: usize) -> Result<String, ConfigError> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path, max_mib)?).0.into_owned())
}

pub fn read_bytes(path: &Path, max_mib: usize) -> Result<Vec<u8>, ConfigError> {
    let (mut bytes, limit) = (Vec::new(), (max_mib as u64) << 20);
    let size = File::open(path).and_then(|file| match file.metadata()?.len() {
        stated if stated > limit => Ok(stated),
        // A pipe states no size.
        _ => file.take(limit + 1).read_to_end(&mut bytes).map(|read| read as u64),
    });
    if size.map_err(|error| ConfigError::Unreadable(path.to_owned(), error))? > limit {
        return Err(ConfigError::TooLarge { path: path.to_owned(), max_mib });
    }
    Ok(bytes)
}

/// A screen borrows from its dump, so it is lent to `work`.
pub fn with_screen<T>(path: &Path, work: impl FnOnce(&Screen<'_>) -> T) -> Result<T, ConfigError> {
    // UTF-16 takes twice the room; the parser holds the text to its own limit.
    let xml = read(path, (2 * MAX_DUMP_BYTES) >> 20)?;
    Ok(work(&Screen::parse(&xml).map_err(|error| ConfigError::in_file(path, error))?))
}

/// Refuses garbled text, with which a rule would never match.
pub fn read_rules(path: &Path) -> Result<String, ConfigError> {
    let text = read(path, MAX_RULES_MIB)?;
    let Some(garbled) = text.find(char::REPLACEMENT_CHARACTER) else { return Ok(text) };
    Err(ConfigError::at(path, &text, garbled, "this is not UTF-8; save the file as UTF-8"))
}

/// A file that sets options. Someone may have written a secret into it by mistake.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T, ConfigError> {
    parse_secret_toml(path, &read_rules(path)?)
}

/// For a file that may hold secrets: its errors give the line's number, and never its text.
pub fn parse_secret_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ConfigError> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let start = error.span().map_or(0, |span| span.start);
        ConfigError::at(path, text, start, without_values(error.message()))
    })
}

/// Serde quotes a value of the wrong type, as in `invalid type: string "x", expected a table`.
fn without_values(message: &str) -> String {
    let parts =
        message.strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected "));
    let Some((found, expected)) = parts else { return message.to_owned() };
    format!(
        "invalid type: {}, expected {expected}",
        found.split(['"', '`']).next().unwrap_or_default().trim_end()
    )
}

pub fn read_pem(path: &Path) -> Result<Vec<u8>, ConfigError> {
    let text = read(path, 16)?;
    if !text.contains("-----BEGIN ") {
        return Err(ConfigError::invalid(format!("{} is not in PEM format", path.display())));
    }
    Ok(text.into_bytes())
}
