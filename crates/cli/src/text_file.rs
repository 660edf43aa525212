//! Reads the text files that people hand in.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Context;

use crate::exit::{Blame, Failure};

/// UTF-8, or the UTF-16 that a byte-order mark announces, as PowerShell's `>` writes it.
pub fn read(path: &Path, max_mib: usize) -> Result<String, Failure> {
    let (mut bytes, limit) = (Vec::new(), max_mib << 20);
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))
        .or_bad_input()?;
    if bytes.len() > limit {
        let path = path.display();
        return Err(Failure::bad_input(format!("{path} is over the limit of {max_mib} MiB")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A file that sets options. Its errors name the line.
pub fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Failure> {
    toml::from_str(&read(path, 1)?).map_err(|error| {
        Failure::bad_input(format!("{}: {}", path.display(), error.to_string().trim_end()))
    })
}
