//! A trained model as one file: a zip of `manifest.json` and three ONNX graphs.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use serde::Deserialize;
use tapswarm_core::ModelName;
use zip::ZipArchive;

use crate::Part;
use crate::features::FEATURE_VERSION;

const FORMAT: u32 = 1;
const MAX_ENTRY_BYTES: u64 = 256 << 20;
const STARTER: &[u8] = include_bytes!("../../../../models/starter.zip");

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Manifest {
    /// What campaigns name this bundle by.
    pub version: String,
    /// Whether the widget scorer beat the paper's network alone on validation.
    pub uses_scorer: bool,
    /// The power that the mixture's density has beside the scorer's logits.
    pub mixture_power: f32,
}

#[derive(Clone)]
pub struct Bundle {
    pub manifest: Manifest,
    graphs: [Vec<u8>; 3],
}

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("{0}; check the path")]
    Unreadable(#[from] io::Error),
    #[error("it is not a model file, or is damaged ({0}); copy or train it again")]
    Damaged(String),
    #[error("it has format {0}, and this tapswarm reads format {FORMAT}; upgrade tapswarm")]
    Format(u32),
    #[error(
        "it was trained on feature version {0}, and this tapswarm uses version \
         {FEATURE_VERSION}; train it again with this tapswarm"
    )]
    Features(u32),
}

impl Bundle {
    /// The one that is built in.
    pub fn starter() -> Result<Self, BundleError> {
        Self::read(Cursor::new(STARTER))
    }

    pub fn load(path: &Path) -> Result<Self, BundleError> {
        Self::read(io::BufReader::new(File::open(path)?))
    }

    pub fn graph(&self, part: Part) -> &[u8] {
        &self.graphs[part as usize]
    }

    /// Reading an entry to its end checks its CRC.
    fn read(file: impl Read + Seek) -> Result<Self, BundleError> {
        #[derive(Deserialize)]
        struct Versions {
            format: u32,
            feature_version: Option<u32>,
        }

        let mut archive = ZipArchive::new(file).map_err(damaged)?;
        let mut entry = |name: &str| {
            let entry =
                archive.by_name(name).map_err(|error| damaged(format!("{name}: {error}")))?;
            let mut bytes = Vec::new();
            match entry.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes) {
                Ok(size) if (size as u64) < MAX_ENTRY_BYTES => Ok(bytes),
                Ok(_) => Err(damaged(format!("{name} is over {} MiB", MAX_ENTRY_BYTES >> 20))),
                Err(error) => Err(damaged(format!("{name}: {error}"))),
            }
        };
        let json = entry("manifest.json")?;
        match serde_json::from_slice(&json).map_err(damaged)? {
            Versions { format: FORMAT, feature_version: Some(FEATURE_VERSION) } => {}
            Versions { format: FORMAT, feature_version } => {
                return Err(BundleError::Features(feature_version.unwrap_or(0)));
            }
            Versions { format, .. } => return Err(BundleError::Format(format)),
        }
        let manifest: Manifest = serde_json::from_slice(&json).map_err(damaged)?;
        let name: ModelName = manifest.version.parse().map_err(damaged)?;
        if name.version() != Some(&manifest.version) {
            return Err(damaged(format!("{name} is not allowed as a model file's version")));
        }
        let [encoder, sequence, scorer] = Part::ALL.map(|part| entry(part.file_name()));
        Ok(Self { manifest, graphs: [encoder?, sequence?, scorer?] })
    }
}

fn damaged(cause: impl ToString) -> BundleError {
    BundleError::Damaged(cause.to_string())
}
