//! A campaign's part in its app's history.

use std::collections::BTreeSet;
use std::path::Path;

use tapswarm_core::{Replay, attempts_needed};
use tapswarm_protocol::{HistorySummary, Origin};

use super::code::Code;
use super::{Campaign, Comparison, DistinctCrash, Route, Tally};
use crate::{
    CampaignRecord, Coverage, EventKind, HISTORY_FILE, RecordedFinding, Story, kept, words,
};

const NO_VERSION: &str = "unversioned";

impl Campaign {
    pub fn origin(&self) -> Option<&Origin> {
        self.ending.as_ref().map(|ending| &ending.origin)
    }

    /// Its label, or else the app's version.
    pub fn build(&self) -> String {
        let label = self.origin().and_then(|origin| origin.build.as_ref()).map(ToString::to_string);
        let version = self.version.as_deref().map(words::line).filter(|it| !it.is_empty());
        label.or(version).unwrap_or_else(|| NO_VERSION.to_owned())
    }

    pub fn replay_of(&self, distinct: &DistinctCrash, route: &Route) -> Replay {
        let crash = &distinct.best.crash;
        Replay {
            format: Replay::format_for(&route.steps),
            package: self.header.package.clone(),
            signature: crash.signature,
            kind: crash.kind,
            error: crash.error.clone(),
            steps: route.steps.clone(),
            scripts: self.steering.scripts_that_ran().into_iter().map(str::to_owned).collect(),
            happens_on: route.happens_on.iter().cloned().collect(),
            not_on: route.not_on.iter().cloned().collect(),
        }
    }

    pub fn record(&self) -> CampaignRecord {
        let recorded = |distinct: &DistinctCrash| {
            let route = distinct.route.as_ref().filter(|route| route.reproduces());
            let replay = route.map(|route| {
                let Tally { attempts, reproductions } = route.total();
                let needed = attempts_needed(attempts as u32, reproductions as u32);
                (self.replay_of(distinct, route), needed)
            });
            RecordedFinding { finding: distinct.known(), replay }
        };
        let rechecked = |ran_to_end: bool| {
            let those = self.steering.rechecks.iter().filter(|(_, ran)| **ran == ran_to_end);
            those.map(|(&signature, _)| signature).collect()
        };
        CampaignRecord {
            package: self.header.package.clone(),
            build: self.build(),
            coverage: Coverage {
                steps: self.timeline.steps(),
                screens: self.screens.len() as u64,
                activities_visited: self.graph.activities.len() as u64,
                activities_total: self.activities_total() as u64,
                code: self.code.as_ref().map(Code::summary),
            },
            findings: self.crashes.all().into_iter().map(recorded).collect(),
            gone: rechecked(true),
            lost: rechecked(false),
        }
    }

    /// Does nothing unless the results folder keeps what the history said.
    pub fn read_history(&mut self, dir: &Path) {
        match kept::read(&dir.join(HISTORY_FILE)) {
            Ok(recollection) => self.history = recollection,
            Err(error) => self.warnings.add(HISTORY_FILE, format!("left out: {error}")),
        }
    }

    pub fn story_of(&self, distinct: &DistinctCrash) -> Option<&Story> {
        self.history.as_ref()?.story(distinct.best.crash.signature)
    }

    pub fn fixed(&self) -> Vec<&Story> {
        self.history.iter().flat_map(|history| history.those(EventKind::Fixed)).collect()
    }

    /// By the baseline's replays or the history's. Other findings do not count.
    pub fn count_fixed_crashes(&self) -> usize {
        let by_history = self.fixed().into_iter().map(|story| &story.finding);
        let all = self.comparison.iter().flat_map(Comparison::fixed_crashes).chain(by_history);
        BTreeSet::from_iter(all.filter(|it| it.kind.is_crash()).map(|it| it.signature)).len()
    }

    pub(super) fn history_summary(&self) -> Option<HistorySummary> {
        let history = self.history.as_ref()?;
        // Traces that were added later can hold findings that the history was never asked about.
        let untold = self.crashes.all().into_iter().filter(|it| self.story_of(it).is_none());
        let folders = |event| history.those(event).map(|story| story.finding.folder());
        Some(HistorySummary {
            build: words::line(&history.build),
            new: folders(EventKind::First).chain(untold.map(DistinctCrash::folder)).collect(),
            regressions: folders(EventKind::Returned).collect(),
            fixed: self.fixed().iter().map(|story| story.finding.title()).collect(),
            is_baseline: self.gate.has_history_as_baseline,
        })
    }
}
