//! Gives each of a folder's files to its reader.

use std::collections::BTreeMap;

use tapswarm_core::Package;
use tapswarm_steering::SteeringError;

use crate::draft::{Draft, NO_SECRETS};
use crate::entries::{Entry, Source};
use crate::{actions, blocks, list_entries, lists};

#[derive(Clone, Copy)]
enum Reader {
    Lines(fn(&str, &mut Draft) -> Result<(), String>),
    Json(fn(&mut Entry<'_>, &mut Draft) -> Result<(), String>),
    Texts,
}

/// `max.config` is first, since it can switch others off.
const FILES: [(&str, Reader); 12] = [
    ("max.config", Reader::Lines(lists::setting)),
    ("awl.strings", Reader::Lines(lists::allowed)),
    ("abl.strings", Reader::Lines(lists::avoided)),
    ("max.schema", Reader::Lines(lists::link)),
    ("max.schema.strings", Reader::Lines(lists::link)),
    ("max.xpath.actions", Reader::Json(actions::script)),
    ("max.widget.black", Reader::Json(blocks::block)),
    ("max.tree.pruning", Reader::Json(blocks::prune)),
    ("max.avoid.rules", Reader::Json(blocks::rule)),
    ("max.xpath.selector", Reader::Json(blocks::black_list)),
    ("max.strings", Reader::Texts),
    ("max.fuzzing.strings", Reader::Texts),
];

#[derive(Debug)]
pub struct Import {
    /// The campaign file.
    pub toml: String,
    /// What could not be carried over, each with its file and line.
    pub left_out: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("it holds none of Fastbot's files, such as max.config")]
    NoFiles,
    #[error("{file} is not a JSON list of objects")]
    NotAList { file: &'static str, source: serde_json::Error },
    #[error(transparent)]
    Unsound(#[from] SteeringError),
    #[error(transparent)]
    Toml(#[from] toml::ser::Error),
}

/// The names of the files whose text matters.
pub fn known_files() -> impl Iterator<Item = &'static str> {
    FILES.into_iter().map(|(name, _)| name)
}

impl Import {
    /// `folder` has every file's name, and the text of the [`known_files`].
    pub fn of(
        folder: &BTreeMap<String, String>,
        package: Option<Package>,
    ) -> Result<Self, ImportError> {
        let mut draft = Draft { package, ..Draft::default() };
        for (file, reader) in FILES {
            let Some(text) = folder.get(file) else { continue };
            file.clone_into(&mut draft.file);
            // To go on without a whole file of blocked widgets could do harm.
            reader
                .read(text, &mut draft)
                .map_err(|source| ImportError::NotAList { file, source })?;
        }
        if draft.file.is_empty() {
            return Err(ImportError::NoFiles);
        }
        draft.steering.validate(draft.package.as_ref(), NO_SECRETS)?;
        let is_other = |name: &&String| {
            (name.starts_with("max.") || name.contains(".strings"))
                && known_files().all(|known| known != *name)
        };
        for name in folder.keys().filter(is_other) {
            draft.file.clone_from(name);
            draft.leave_out(1, "a file of this name has no equivalent in tapswarm");
        }
        let remarks: String =
            draft.left_out.iter().map(|remark| format!("# Not carried over: {remark}\n")).collect();
        let app = if draft.package.is_some() { "" } else { "# apk = \"app.apk\"\n" };
        let toml = format!("{remarks}\n{app}{}", toml::to_string(&draft)?);
        Ok(Self { toml, left_out: draft.left_out })
    }
}

impl Reader {
    fn read(self, text: &str, draft: &mut Draft) -> serde_json::Result<()> {
        match self {
            Self::Lines(read) => {
                for (number, line) in list_entries(text) {
                    let read = read(line, draft);
                    draft.keep(number, read);
                }
            }
            Self::Json(_) if text.trim().is_empty() => {}
            Self::Json(read) => {
                for mut entry in Source::new(text).entries(text)? {
                    let read = read(&mut entry, draft);
                    if draft.keep(entry.line, read).is_some() {
                        entry.leave_rest(draft);
                    }
                }
            }
            Self::Texts => lists::texts(text, draft),
        }
        Ok(())
    }
}
