//! How a campaign ended and which build it tested, as far as its traces cannot tell.

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tapswarm_protocol::Origin;

use crate::kept;

/// In a results folder.
pub const ENDING_FILE: &str = "ending.json";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CampaignEnding {
    /// Why it failed or was cancelled.
    pub(crate) shortfall: Option<String>,
    /// Those that it was given or that it named, and those of them that took a step.
    pub(crate) phones_wanted: u64,
    pub(crate) phones_ran: u64,
    /// Whoever presses Ctrl-C has seen enough, unlike a CI server that ends a job.
    pub(crate) has_seen_enough: bool,
    #[serde(default, skip_serializing_if = "Origin::is_empty")]
    pub(crate) origin: Origin,
}

impl CampaignEnding {
    pub fn new(shortfall: Option<String>, phones_wanted: u64, phones_ran: u64) -> Self {
        Self { shortfall, phones_wanted, phones_ran, ..Self::default() }
    }

    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    pub fn by_ctrl_c() -> Self {
        Self { has_seen_enough: true, ..Self::default() }
    }

    pub fn keep(&self, dir: &Path) -> io::Result<()> {
        fs::write(dir.join(ENDING_FILE), kept::text(self)?)
    }
}
