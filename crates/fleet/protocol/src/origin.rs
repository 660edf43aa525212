//! Which build a campaign tests, and how its submitter would run that build again.

use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};

const MAX_LABEL_CHARS: usize = 200;
pub(crate) const MAX_REPLAY_FLAG_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Without one, the app's version names the build.
    pub build: Option<BuildLabel>,
    /// A branch is compared with the app's history, and is not added to it.
    pub is_branch: bool,
    /// What `tapswarm replay` needs on the submitter's machine, such as `--apk` and a path.
    pub replay_flags: Vec<String>,
}

/// A team's own name for a build, such as a version or a commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub struct BuildLabel(String);

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("a build's label needs 1 to {MAX_LABEL_CHARS} characters, on one line")]
pub struct BuildLabelError;

impl Origin {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl FromStr for BuildLabel {
    type Err = BuildLabelError;

    fn from_str(text: &str) -> Result<Self, BuildLabelError> {
        let label = text.trim();
        let is_valid = (1..=MAX_LABEL_CHARS).contains(&label.chars().count())
            && !label.contains(char::is_control);
        is_valid.then(|| Self(label.to_owned())).ok_or(BuildLabelError)
    }
}

impl TryFrom<String> for BuildLabel {
    type Error = BuildLabelError;

    fn try_from(text: String) -> Result<Self, BuildLabelError> {
        text.parse()
    }
}
