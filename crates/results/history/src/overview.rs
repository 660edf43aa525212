//! What a history tells: of a whole app, of one campaign, and of what the next one should replay.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tapswarm_core::Package;
use tapswarm_protocol::{CampaignSpec, Name};
use tapswarm_report::{Coverage, EventKind, Recalled, Recollection, Status, Story};
use tapswarm_steering::SteeringFile;

use crate::entry::FORMAT;
use crate::timeline::{Campaign, Course, Evidence, Row, Timeline, Version};
use crate::{Entry, History, HistoryError};

/// For each campaign. A replay that shows a fix takes at least three runs.
const OPEN_RECHECKS: usize = 40;
const FIXED_RECHECKS: usize = 10;
/// No stored campaign has it.
const OWN_ROW: Row = -1;

/// What `tapswarm history --json` prints. Keys may be added, but none may go or change its meaning.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    format: u32,
    pub apps: Vec<AppHistory>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AppHistory {
    pub package: Package,
    /// Only a fleet has teams.
    pub team: Option<Name>,
    /// Oldest first.
    pub builds: Vec<BuildRow>,
    /// Regressions come first, then open findings and then fixed ones, each with the latest first.
    pub findings: Vec<Story>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BuildRow {
    pub build: String,
    pub first_campaign_unix_ms: u64,
    pub campaigns: usize,
    /// Of the campaign that reached the most screens.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// The findings that had come and were not fixed, whether or not this build's campaigns saw them.
    pub open: u64,
    pub new: u64,
    pub fixed: u64,
    pub regressions: u64,
}

impl Listing {
    pub fn of(apps: Vec<AppHistory>) -> Self {
        Self { format: FORMAT, apps }
    }
}

impl History {
    pub fn of_app(&self, package: &Package) -> Result<AppHistory, HistoryError> {
        let reader = self.read(package)?;
        let timeline = Timeline::of(reader.campaigns("")?);
        let mut courses = Vec::new();
        for (finding, _) in reader.findings()? {
            let course = timeline.course(&reader.evidence(finding.signature)?, Version::MAX);
            courses.extend(course.map(|course| (finding, course)));
        }
        courses.sort_by_key(|(finding, course)| {
            (course.status(), finding.kind.severity(), Reverse(course.last_event().1))
        });
        Ok(AppHistory {
            package: package.clone(),
            team: None,
            builds: build_rows(&timeline, courses.iter().map(|(_, course)| course)),
            findings: courses.into_iter().map(|(it, course)| timeline.story(it, &course)).collect(),
        })
    }

    /// How the entry's findings stand at its build, whether or not the entry has been added.
    pub fn recall(&self, entry: &Entry, is_branch: bool) -> Result<Recollection, HistoryError> {
        let Entry { provenance, record, .. } = entry;
        let reader = self.read(&record.package)?;
        let mut campaigns = reader.campaigns(&provenance.id)?;
        let campaign = Campaign {
            row: OWN_ROW,
            build: record.build.clone(),
            submitted_unix_ms: provenance.submitted_unix_ms,
            fingerprint: provenance.fingerprint.clone(),
            coverage: record.coverage,
        };
        let timeline = if is_branch {
            Timeline::of(campaigns).with_branch(campaign)
        } else {
            campaigns.push(campaign);
            Timeline::of(campaigns)
        };
        let own = timeline.version_of(OWN_ROW).unwrap_or_default();
        let mut descriptions = reader.descriptions(record.gone.iter().copied())?;
        descriptions
            .extend(record.findings.iter().map(|it| (it.finding.signature, it.finding.clone())));
        let mut findings = Vec::new();
        for (signature, shown) in entry.evidence() {
            let evidence = [reader.evidence(signature)?, vec![(OWN_ROW, shown)]].concat();
            let told = descriptions.remove(&signature).zip(timeline.course(&evidence, own));
            let Some((finding, course)) = told else { continue };
            let (event, version) = course.last_event();
            let in_this_build = (version == own).then_some(event);
            if shown == Evidence::Seen || in_this_build == Some(EventKind::Fixed) {
                findings.push(Recalled { story: timeline.story(finding, &course), in_this_build });
            }
        }
        Ok(Recollection { build: record.build.clone(), findings })
    }

    /// The open findings that were looked at longest ago, so that all get their turn, and those that
    /// were fixed last, which are the likeliest to come back. A campaign without triage replays nothing.
    pub fn rechecks(&self, spec: &CampaignSpec) -> Result<Option<SteeringFile>, HistoryError> {
        if spec.exploration.triage == Some(0) {
            return Ok(None);
        }
        let package = &spec.package;
        let reader = self.read(package)?;
        let timeline = Timeline::of(reader.campaigns("")?);
        let (mut open, mut fixed) = (Vec::new(), Vec::new());
        for (finding, _) in reader.findings()?.into_iter().filter(|(_, has_replay)| *has_replay) {
            let evidence = reader.evidence(finding.signature)?;
            let Some(course) = timeline.course(&evidence, Version::MAX) else { continue };
            match course.status() {
                Status::Fixed => fixed.push((Reverse(course.last_event().1), finding.signature)),
                _ => open.push((evidence.iter().map(|&(row, _)| row).max(), finding.signature)),
            }
        }
        open.sort();
        fixed.sort();
        let open = open.iter().take(OPEN_RECHECKS).map(|&(_, signature)| signature);
        let fixed = fixed.iter().take(FIXED_RECHECKS).map(|&(_, signature)| signature);
        let regressions: Vec<_> = open
            .chain(fixed)
            .map(|signature| reader.regression(signature))
            .collect::<Result<_, _>>()?;
        Ok((!regressions.is_empty())
            .then(|| SteeringFile { regressions, ..SteeringFile::default() }))
    }
}

fn build_rows<'c>(timeline: &Timeline, courses: impl Iterator<Item = &'c Course>) -> Vec<BuildRow> {
    let row = |campaigns: &Vec<Campaign>| BuildRow {
        build: campaigns[0].build.clone(),
        first_campaign_unix_ms: campaigns[0].submitted_unix_ms,
        campaigns: campaigns.len(),
        coverage: campaigns
            .iter()
            .map(|it| it.coverage)
            .max_by_key(|it| it.screens)
            .unwrap_or_default(),
        ..BuildRow::default()
    };
    let mut rows = Vec::from_iter(timeline.builds.iter().map(row));
    for &(event, version) in courses.flat_map(|course| &course.events) {
        let row = &mut rows[timeline.build_of[version]];
        match event {
            EventKind::First => row.new += 1,
            EventKind::Fixed => row.fixed += 1,
            EventKind::Returned => row.regressions += 1,
        }
    }
    let mut open = 0;
    for row in &mut rows {
        open = open + row.new + row.regressions - row.fixed;
        row.open = open;
    }
    rows
}
