//! What a campaign tells the app's history, and what it is told in return.

use serde::{Deserialize, Serialize};
use tapswarm_core::{Package, Replay, Signature};

use crate::{CodeSummary, KnownCrash, words};

/// In a results folder. It holds a [`Recollection`].
pub const HISTORY_FILE: &str = "history.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CampaignRecord {
    pub package: Package,
    pub build: String,
    pub coverage: Coverage,
    pub findings: Vec<RecordedFinding>,
    /// The findings whose replays ran to their end.
    pub gone: Vec<Signature>,
    /// Those whose replays could not tell.
    pub lost: Vec<Signature>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub steps: u64,
    pub screens: u64,
    pub activities_visited: u64,
    pub activities_total: u64,
    pub code: Option<CodeSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedFinding {
    #[serde(flatten)]
    pub finding: KnownCrash,
    /// Present if it has brought the finding back, with the runs that would show it to be gone.
    pub replay: Option<(Replay, u32)>,
}

/// One finding, through an app's builds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Story {
    #[serde(flatten)]
    pub finding: KnownCrash,
    pub status: Status,
    pub first_build: String,
    /// The last that is known to have it.
    pub last_build: String,
    /// Oldest first.
    pub events: Vec<Event>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    /// It was fixed, and is there again.
    Regressed,
    /// No replay has shown it to be gone.
    Open,
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    pub event: EventKind,
    pub build: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    First,
    Fixed,
    Returned,
}

/// The findings that a campaign has seen or fixed, as they stand at its build.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recollection {
    pub build: String,
    pub findings: Vec<Recalled>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recalled {
    #[serde(flatten)]
    pub story: Story,
    /// Absent for a finding that the build before had too.
    pub in_this_build: Option<EventKind>,
}

impl Story {
    /// As in `first seen in 1.2, fixed in 1.4, came back in 1.6, last seen in 1.7`.
    pub fn words(&self) -> String {
        let phrase = |Event { event, build }: &Event| match event {
            EventKind::First => format!("first seen in {build}"),
            EventKind::Fixed => format!("fixed in {build}"),
            EventKind::Returned => format!("came back in {build}"),
        };
        let mut phrases = Vec::from_iter(self.events.iter().map(phrase));
        let is_fixed = self.status == Status::Fixed;
        let onset = self.events.iter().rfind(|it| it.event != EventKind::Fixed);
        if onset.is_some_and(|onset| onset.build != self.last_build) {
            let at = phrases.len() - usize::from(is_fixed);
            phrases.insert(at, format!("last seen in {}", self.last_build));
        }
        phrases.iter().map(|phrase| words::line(phrase)).collect::<Vec<_>>().join(", ")
    }
}

impl Recollection {
    pub(crate) fn story(&self, signature: Signature) -> Option<&Story> {
        self.findings.iter().map(|it| &it.story).find(|story| story.finding.signature == signature)
    }

    pub(crate) fn those(&self, event: EventKind) -> impl Iterator<Item = &Story> {
        self.findings.iter().filter(move |it| it.in_this_build == Some(event)).map(|it| &it.story)
    }
}
