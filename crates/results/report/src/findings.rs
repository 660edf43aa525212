//! What a campaign reached and found, by the names that last from one campaign to the next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tapswarm_core::{Crash, CrashKind, Signature, VisitedScreen};

use crate::words;

pub(crate) const CRASHES_FOLDER: &str = "crashes";
pub(crate) const FINDINGS_FOLDER: &str = "findings";

pub struct Findings {
    pub activities: BTreeSet<String>,
    /// Absent from release 0.1's reports.
    pub screens: Option<Vec<VisitedScreen>>,
    /// With the other findings.
    pub crashes: Vec<KnownCrash>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownCrash {
    pub kind: CrashKind,
    pub signature: Signature,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_signature: Option<Signature>,
    pub error: String,
    pub location: Option<String>,
}

impl Findings {
    /// Those that `other` lacks.
    pub fn beyond(&self, other: &Self) -> Self {
        let known: BTreeSet<_> = other.crashes.iter().map(|crash| crash.signature).collect();
        let formerly: BTreeSet<_> =
            other.crashes.iter().filter_map(|crash| crash.former_signature).collect();
        // Either campaign can be of release 0.1, and hold a signature as it was then.
        let is_known = |crash: &KnownCrash| {
            known.contains(&crash.signature)
                || formerly.contains(&crash.signature)
                || crash.former_signature.is_some_and(|former| known.contains(&former))
        };
        let crashes = self.crashes.iter().filter(|crash| !is_known(crash));
        Self {
            activities: self.activities.difference(&other.activities).cloned().collect(),
            screens: None,
            crashes: crashes.cloned().collect(),
        }
    }

    /// The names of the screens that `other` lacks. One whose title is content is left out, since
    /// two campaigns seldom open the same items.
    pub fn screens_beyond(&self, other: &Self) -> Vec<String> {
        let Some((own, others)) = self.screens.as_ref().zip(other.screens.as_ref()) else {
            return Vec::new();
        };
        let titles =
            others.iter().flat_map(|screen| screen.other_titles.iter().chain([&screen.name]));
        let known: BTreeSet<_> = titles.collect();
        let lacking = own
            .iter()
            .filter(|screen| screen.other_titles.is_empty() && !known.contains(&screen.name));
        Vec::from_iter(lacking.map(|screen| words::line(&screen.name)).collect::<BTreeSet<_>>())
    }
}

impl KnownCrash {
    pub(crate) fn of(crash: &Crash) -> Self {
        let (error, location) = (crash.error.clone(), crash.location.clone());
        Self {
            kind: crash.kind,
            signature: crash.signature,
            former_signature: crash.former_signature,
            error,
            location,
        }
    }

    pub fn name(&self) -> String {
        format!("{}-{}", self.kind, self.signature)
    }

    /// Inside its results folder.
    pub fn folder(&self) -> String {
        format!(
            "{}/{}",
            if self.kind.is_crash() { CRASHES_FOLDER } else { FINDINGS_FOLDER },
            self.name()
        )
    }

    pub fn title(&self) -> String {
        match &self.location {
            Some(location) => format!("{} at {}", words::line(&self.error), words::line(location)),
            None => words::line(&self.error),
        }
    }
}
