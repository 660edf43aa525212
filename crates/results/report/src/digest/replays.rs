//! The ways to a crash that phones recorded, and how often each led there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;
use tapswarm_core::trace::TriageRecord;
use tapswarm_core::{PhoneKind, ReplayStep};

use super::crashes::EvidenceStep;
use super::files::ScreenPlace;
use super::graph::Graph;
use super::phones::Phone;
use crate::{ReplaySummary, words};

const MAX_LISTED_STEPS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplayVerdict {
    Always,
    Flaky,
    Never,
    Untried,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub attempts: u64,
    pub reproductions: u64,
}

/// The screen just before a step.
#[derive(Default)]
pub struct StepScreen {
    pub screen: Option<ScreenPlace>,
    pub picture: Option<PathBuf>,
}

/// One list of steps, over all the records that hold it.
pub struct Route {
    pub steps: Vec<ReplayStep>,
    /// One for each step.
    pub scenes: Vec<StepScreen>,
    /// The phone that the scenes are from.
    pub phone: usize,
    /// By a place in the campaign's phones; only those that made an attempt.
    pub tallies: BTreeMap<usize, Tally>,
    /// The kinds of phone on which the crash has happened, and the others that these steps were tried on.
    pub happens_on: BTreeSet<PhoneKind>,
    pub not_on: BTreeSet<PhoneKind>,
    /// The attempts on the first of those.
    total: Tally,
    pub original_steps: u32,
    pub is_complete: bool,
    first_ms: u64,
}

/// All that lead to one crash.
#[derive(Default)]
pub struct Routes(Vec<Route>);

impl Routes {
    pub fn add(&mut self, record: TriageRecord, scenes: Vec<StepScreen>, phone: usize) {
        let place = self.0.iter().position(|route| route.steps == record.steps);
        let place = place.unwrap_or_else(|| {
            self.0.push(Route {
                scenes: record.steps.iter().map(|_| StepScreen::default()).collect(),
                steps: record.steps,
                phone,
                tallies: BTreeMap::new(),
                happens_on: BTreeSet::new(),
                not_on: BTreeSet::new(),
                total: Tally::default(),
                original_steps: 0,
                is_complete: false,
                first_ms: record.at_ms,
            });
            self.0.len() - 1
        });
        let route = &mut self.0[place];
        if richness(&scenes) > richness(&route.scenes) {
            (route.scenes, route.phone) = (scenes, phone);
        }
        route.original_steps = route.original_steps.max(record.original_steps);
        route.is_complete |= record.is_complete;
        route.first_ms = route.first_ms.min(record.at_ms);
        if record.attempts > 0 {
            let tally = route.tallies.entry(phone).or_default();
            for tally in [tally, &mut route.total] {
                tally.attempts += u64::from(record.attempts);
                tally.reproductions += u64::from(record.reproduced.min(record.attempts));
            }
        }
    }

    pub fn best(self) -> Option<Route> {
        self.0.into_iter().max_by_key(|route| {
            let Tally { attempts, reproductions } = route.total();
            let length = Reverse(route.steps.len());
            // Untried, shorter is no better: a crash that is logged late has lost its steps.
            let earliness = (attempts == 0).then_some(Reverse(route.first_ms));
            (reproductions > 0, route.is_complete, attempts > 0, earliness, length, reproductions)
        })
    }
}

impl Route {
    /// Attempts on a kind of phone that never has the crash say nothing of how flaky it is.
    pub(super) fn sort_phones(&mut self, met_on: &BTreeSet<usize>, phones: &[Phone]) {
        let kind = |phone: &usize| phones[*phone].info.kind();
        let crashed = self.tallies.iter().filter(|(_, tally)| tally.reproductions > 0);
        self.happens_on = crashed.map(|(phone, _)| phone).chain(met_on).map(kind).collect();
        let (own, others): (Vec<_>, Vec<_>) =
            self.tallies.iter().partition(|(phone, _)| self.happens_on.contains(&kind(phone)));
        self.not_on = others.into_iter().map(|(phone, _)| kind(phone)).collect();
        self.total = Tally {
            attempts: own.iter().map(|(_, tally)| tally.attempts).sum(),
            reproductions: own.iter().map(|(_, tally)| tally.reproductions).sum(),
        };
    }

    /// Release 0.1 kept no screens of some replays. A step that was also taken just before the
    /// crash was found then gets the screen from there.
    pub(super) fn borrow_scenes(&mut self, found: &[EvidenceStep], graph: &Graph) {
        let is_listed = self.is_listed();
        let scenes = self.steps.iter().zip(&mut self.scenes);
        for (step, scene) in scenes.filter(|(_, scene)| is_listed && scene.screen.is_none()) {
            let is_same = |it: &&EvidenceStep| {
                it.state.is_some_and(|state| graph.states[state].activity == step.activity)
                    && words::action(&it.step.action, it.step.target.as_deref()) == step.words
            };
            if let Some(same) = found.iter().rfind(is_same) {
                *scene = StepScreen { screen: same.screen, picture: same.picture.clone() };
            }
        }
    }

    pub fn total(&self) -> Tally {
        self.total
    }

    pub fn verdict(&self) -> ReplayVerdict {
        match self.total() {
            Tally { attempts: 0, .. } => ReplayVerdict::Untried,
            Tally { reproductions: 0, .. } => ReplayVerdict::Never,
            Tally { attempts, reproductions } if reproductions < attempts => ReplayVerdict::Flaky,
            Tally { .. } => ReplayVerdict::Always,
        }
    }

    pub fn reproduces(&self) -> bool {
        self.total().reproductions > 0
    }

    /// Whether the page and `junit.xml` list the steps. Those as found can be thousands.
    pub fn is_listed(&self) -> bool {
        self.reproduces() && self.steps.len() <= MAX_LISTED_STEPS
    }

    pub fn summary(&self) -> Option<ReplaySummary> {
        let Tally { attempts, reproductions } = self.total();
        let steps = self.steps.len() as u64;
        (attempts > 0).then_some(ReplaySummary { steps, attempts, reproductions })
    }
}

fn richness(scenes: &[StepScreen]) -> (usize, usize) {
    let pictures = scenes.iter().filter(|scene| scene.picture.is_some()).count();
    (pictures, scenes.iter().filter(|scene| scene.screen.is_some()).count())
}
