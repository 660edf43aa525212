//! Puts an app's campaigns in the order of their builds, and follows one finding through them.

use std::collections::{BTreeMap, HashMap};

use tapswarm_report::{Coverage, Event, EventKind, KnownCrash, Status, Story};

/// A campaign's row in the store.
pub(crate) type Row = i64;
/// A place in the order of an app's versions. A build has one for each APK that has borne its label.
pub(crate) type Version = usize;

/// What one campaign showed of one finding. Within a version, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    Lost = 0,
    Gone = 1,
    Seen = 2,
}

pub(crate) struct Campaign {
    pub(crate) row: Row,
    pub(crate) build: String,
    pub(crate) submitted_unix_ms: u64,
    pub(crate) fingerprint: String,
    pub(crate) coverage: Coverage,
}

pub(crate) struct Timeline {
    /// In the order of their first campaigns, each with all of its campaigns.
    pub(crate) builds: Vec<Vec<Campaign>>,
    /// For each version, its place in `builds`.
    pub(crate) build_of: Vec<usize>,
    version_of: HashMap<Row, Version>,
}

/// What became of one finding.
pub(crate) struct Course {
    /// Never empty, and the first is always [`EventKind::First`].
    pub(crate) events: Vec<(EventKind, Version)>,
    pub(crate) seen_in: Vec<Version>,
}

impl Timeline {
    pub(crate) fn of(mut campaigns: Vec<Campaign>) -> Self {
        campaigns.sort_by_key(|campaign| campaign.submitted_unix_ms);
        let (mut builds, mut places) = (Vec::<Vec<Campaign>>::new(), HashMap::new());
        for campaign in campaigns {
            let place = *places.entry(campaign.build.clone()).or_insert_with(|| {
                builds.push(Vec::new());
                builds.len() - 1
            });
            builds[place].push(campaign);
        }
        let (mut build_of, mut version_of) = (Vec::new(), HashMap::new());
        for (place, build) in builds.iter().enumerate() {
            let mut versions = HashMap::new();
            for campaign in build {
                let version = *versions.entry(&campaign.fingerprint).or_insert_with(|| {
                    build_of.push(place);
                    build_of.len() - 1
                });
                version_of.insert(campaign.row, version);
            }
        }
        Self { builds, build_of, version_of }
    }

    /// A branch comes after all of main, whatever its label, since that is where it will be merged.
    pub(crate) fn with_branch(mut self, branch: Campaign) -> Self {
        self.version_of.insert(branch.row, self.build_of.len());
        self.build_of.push(self.builds.len());
        self.builds.push(vec![branch]);
        self
    }

    pub(crate) fn version_of(&self, row: Row) -> Option<Version> {
        self.version_of.get(&row).copied()
    }

    /// Nothing if no version up to `last` had the finding. A campaign that merely missed it fixes nothing.
    pub(crate) fn course(&self, evidence: &[(Row, Evidence)], last: Version) -> Option<Course> {
        let mut by_version = BTreeMap::new();
        for &(row, shown) in evidence {
            if let Some(version) = self.version_of(row).filter(|&version| version <= last) {
                let strongest = by_version.entry(version).or_insert(shown);
                *strongest = shown.max(*strongest);
            }
        }
        let (mut events, mut seen_in) = (Vec::new(), Vec::new());
        for (version, shown) in by_version {
            let event = match (shown, events.last().map(|&(event, _)| event)) {
                (Evidence::Seen, None) => Some(EventKind::First),
                (Evidence::Seen, Some(EventKind::Fixed)) => Some(EventKind::Returned),
                (Evidence::Gone, Some(EventKind::First | EventKind::Returned)) => {
                    Some(EventKind::Fixed)
                }
                _ => None,
            };
            events.extend(event.map(|event| (event, version)));
            seen_in.extend((shown == Evidence::Seen).then_some(version));
        }
        (!events.is_empty()).then_some(Course { events, seen_in })
    }

    pub(crate) fn story(&self, finding: KnownCrash, course: &Course) -> Story {
        let label = |version: Version| self.builds[self.build_of[version]][0].build.clone();
        let events = course.events.iter().map(|&(event, at)| Event { event, build: label(at) });
        Story {
            finding,
            status: course.status(),
            first_build: label(course.seen_in[0]),
            last_build: label(course.seen_in[course.seen_in.len() - 1]),
            events: events.collect(),
        }
    }
}

impl Course {
    pub(crate) fn last_event(&self) -> (EventKind, Version) {
        self.events[self.events.len() - 1]
    }

    pub(crate) fn status(&self) -> Status {
        match self.last_event().0 {
            EventKind::First => Status::Open,
            EventKind::Fixed => Status::Fixed,
            EventKind::Returned => Status::Regressed,
        }
    }
}
