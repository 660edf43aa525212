//! One JSON object a line goes to the runner, and one comes back for each.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};
use tapswarm_core::{Action, Unsupported};

const MAX_SENTENCE_BYTES: usize = 900;

#[derive(Debug, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(crate) enum Request<'r> {
    /// First, and once for each process. The app is left stopped.
    Install {
        apks: &'r [PathBuf],
        code: PathBuf,
        grant_permissions: bool,
        network: bool,
    },
    Perform {
        action: &'r Action,
    },
    /// Lets virtual time pass.
    Wait {
        millis: u64,
    },
    Observe,
    Screenshot,
    Coverage,
    Stop,
    /// Also resets all that the phone stores.
    Clear,
}

/// Untrusted, since the app runs in the process that writes it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    #[serde(deserialize_with = "sentence")]
    pub home_package: Option<String>,
    pub xml: Option<String>,
    /// As `package/full.Class`.
    #[serde(deserialize_with = "sentence")]
    pub activity: Option<String>,
    /// In Base64, as is `exec`.
    pub jpeg: Option<String>,
    pub exec: Option<String>,

    /// Lines as `logcat -v threadtime` prints them.
    pub log: Vec<String>,
    /// As `dumpsys dropbox --print data_app_anr` prints it.
    pub anr_trace: Option<String>,
    pub unsupported: Vec<Unsupported>,
    /// Why this request failed.
    #[serde(deserialize_with = "sentence")]
    pub failed: Option<String>,
    /// Why the app cannot run on a JVM phone at all.
    #[serde(deserialize_with = "sentence")]
    pub refused: Option<String>,
    /// The process must be replaced.
    pub spent: bool,
}

/// Short and on one line, as befits a terminal.
fn sentence<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.map(|text| {
        text[..text.floor_char_boundary(MAX_SENTENCE_BYTES)].replace(char::is_control, " ")
    }))
}
