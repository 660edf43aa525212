//! An app model as its file spells it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use lzma_rust2::XzReader;
use serde::Deserialize;
use tapswarm_core::{ActionKind, CrashKind, Package, Rect};

use super::error::{FORMAT, MAX_MODEL_BYTES, Problem};

/// `xz -9` needs 65 MiB to unpack.
const MAX_XZ_MEMORY_KB: u32 = 256 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a simulated app")]
pub(super) struct ModelFile {
    pub format: u64,
    pub package: Package,
    pub width: i32,
    pub height: i32,
    pub activities: Vec<String>,
    pub launch: Vec<String>,
    pub screens: Vec<ScreenEntry>,
    #[serde(default)]
    pub crashes: BTreeMap<String, CrashEntry>,
    #[serde(default)]
    pub links: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a screen")]
pub(super) struct ScreenEntry {
    pub id: String,
    pub activity: String,
    pub xml: Vec<Arc<str>>,
    #[serde(default)]
    pub edges: Vec<EdgeEntry>,
    #[serde(default)]
    pub coverage: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an edge")]
pub(super) struct EdgeEntry {
    pub on: ActionKind,
    pub bounds: Option<Rect>,
    pub text: Option<String>,
    pub to: Vec<String>,
    #[serde(default)]
    pub needs: Vec<String>,
    #[serde(default)]
    pub sets: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a crash")]
pub(super) struct CrashEntry {
    pub kind: CrashKind,
    pub error: String,
    pub frames: Vec<String>,
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Problem> {
    let file = File::open(path).map_err(Problem::Unreadable)?;
    if file.metadata().map_err(Problem::Unreadable)?.len() > MAX_MODEL_BYTES {
        return Err(Problem::TooLarge);
    }
    let mut bytes = Vec::new();
    if path.extension().is_some_and(|extension| extension == "xz") {
        let unpacked = XzReader::new_mem_limit(BufReader::new(file), true, MAX_XZ_MEMORY_KB);
        unpacked.take(MAX_MODEL_BYTES + 1).read_to_end(&mut bytes).map_err(Problem::Unpacking)?;
    } else {
        file.take(MAX_MODEL_BYTES + 1).read_to_end(&mut bytes).map_err(Problem::Unreadable)?;
    }
    Ok(bytes)
}

pub(super) fn parse(bytes: &[u8]) -> Result<ModelFile, Problem> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }

    if bytes.len() as u64 > MAX_MODEL_BYTES {
        return Err(Problem::TooLarge);
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let parsed = serde_json::from_str::<ModelFile>(&text);
    // A newer format may well fail to parse, and then its number is the better explanation.
    let format = match &parsed {
        Ok(file) => Some(file.format),
        Err(_) => serde_json::from_str::<Header>(&text).ok().map(|header| header.format),
    };
    match format {
        Some(newer) if newer > FORMAT => Err(Problem::NewerFormat(newer)),
        _ => parsed.map_err(Problem::Json),
    }
}
