//! Why an app model is refused.

use std::io;
use std::path::{Path, PathBuf};

pub(super) const FORMAT: u64 = 1;
/// Once unpacked. A model of 4,000 screens has 79 MB.
pub(super) const MAX_MODEL_BYTES: u64 = 512 << 20;

/// Its text is one whole message: the file, the place in it, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the simulated app{}: {problem}", in_words(path.as_deref()))]
pub struct ModelError {
    pub(super) path: Option<PathBuf>,
    pub(super) problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{0}; name a readable .json or .json.xz file")]
    Unreadable(io::Error),
    #[error("it does not unpack ({0}); check it with `xz --test`")]
    Unpacking(io::Error),
    #[error("it is larger than {} MiB; record fewer screens", MAX_MODEL_BYTES >> 20)]
    TooLarge,
    #[error("{0}; docs/reference/simulator.md describes the format")]
    Json(serde_json::Error),
    #[error("it has format {0}, and this tapswarm reads format {FORMAT}; upgrade tapswarm")]
    NewerFormat(u64),
    #[error("{place}: {fault}; docs/reference/simulator.md describes the format")]
    Invalid { place: String, fault: String },
}

fn in_words(path: Option<&Path>) -> String {
    path.map(|path| format!(" {}", path.display())).unwrap_or_default()
}
