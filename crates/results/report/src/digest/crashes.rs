//! Distinct crashes, each with the occurrence that explains it best.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use tapswarm_core::trace::{Outcome, Step};
use tapswarm_core::{Action, Crash, CrashKind, Signature, VisitedScreen};

use super::files::ScreenPlace;
use super::graph::{Graph, StateIndex};
use super::hotspots::{ActivityVisits, Hotspots};
use super::phones::Phone;
use super::replays::{Route, Routes};
use crate::KnownCrash;
use crate::gate::frames;

/// More are shown where the campaign kept more screenshots.
const STEPS_SHOWN: usize = 10;

#[derive(Clone)]
pub struct EvidenceStep {
    pub step: Step,
    pub state: Option<StateIndex>,
    pub screen: Option<ScreenPlace>,
    pub picture: Option<PathBuf>,
}

pub struct Occurrence {
    pub at_ms: u64,
    /// A place in the campaign's phones.
    pub phone: usize,
    pub trace: String,
    pub crash: Crash,
    pub log: String,
    pub steps: Vec<EvidenceStep>,
    /// The motif that the last step belonged to.
    pub motif: Option<usize>,
    /// A baseline's replay brought it.
    pub is_replayed: bool,
}

const MAX_VARIANTS: usize = 64;

pub struct DistinctCrash {
    pub best: Occurrence,
    /// One occurrence for each stack, since those of one signature can differ further down.
    pub variants: Vec<Crash>,
    pub occurrences: u64,
    pub first_ms: u64,
    /// The first occurrence's motif.
    pub found_by: Option<usize>,
    pub phones: BTreeSet<usize>,
    /// The states in which the last step before an occurrence was taken.
    pub states: BTreeSet<StateIndex>,
    /// Of the hottest activity among those states, if users' visits are known.
    pub heat: Option<ActivityVisits>,
    /// The best of the ways to it that phones recorded.
    pub route: Option<Route>,
    /// How many of users' visits could meet this crash; 0 while they are unknown.
    exposure: u64,
}

#[derive(Default)]
pub struct Crashes(BTreeMap<(CrashKind, Signature), DistinctCrash>);

impl Crashes {
    /// `occurrence.steps` are all the recent ones; those that explain nothing are dropped here.
    pub fn add(&mut self, mut occurrence: Occurrence) {
        occurrence.steps.drain(..first_relevant(&occurrence.steps, occurrence.crash.kind));
        let key = (occurrence.crash.kind, occurrence.crash.signature);
        let Occurrence { at_ms, phone, motif, is_replayed, .. } = occurrence;
        let state = occurrence.steps.last().and_then(|last| last.state);
        let variants = self.0.get(&key).map_or(&[][..], |known| &known.variants);
        let is_new = variants.len() < MAX_VARIANTS
            && variants.iter().all(|known| !frames(known).eq(frames(&occurrence.crash)));
        let variant = is_new.then(|| occurrence.crash.clone());
        let mut distinct = match self.0.remove(&key) {
            Some(known) if known.best.merit() >= occurrence.merit() => known,
            Some(known) => DistinctCrash { best: occurrence, ..known },
            None => DistinctCrash {
                best: occurrence,
                variants: Vec::new(),
                occurrences: 0,
                first_ms: at_ms,
                found_by: motif,
                phones: BTreeSet::new(),
                states: BTreeSet::new(),
                heat: None,
                route: None,
                exposure: 0,
            },
        };
        distinct.occurrences += u64::from(!is_replayed);
        if at_ms < distinct.first_ms {
            (distinct.first_ms, distinct.found_by) = (at_ms, motif);
        }
        distinct.variants.extend(variant);
        distinct.phones.insert(phone);
        distinct.states.extend(state);
        self.0.insert(key, distinct);
    }

    pub fn set_routes(
        &mut self,
        mut routes: BTreeMap<Signature, Routes>,
        phones: &[Phone],
        graph: &Graph,
    ) {
        for ((_, signature), crash) in &mut self.0 {
            crash.route = routes.remove(signature).and_then(Routes::best);
            if let Some(route) = &mut crash.route {
                route.sort_phones(&crash.phones, phones);
                route.borrow_scenes(&crash.best.steps, graph);
            }
        }
    }

    pub fn set_heat(&mut self, hotspots: &Hotspots, graph: &Graph, screens: &[VisitedScreen]) {
        for crash in self.0.values_mut() {
            let states = || crash.states.iter().map(|&state| &graph.states[state]);
            let shown = screens
                .iter()
                .filter(|screen| states().any(|state| screen.states.contains(&state.id)));
            let names: BTreeSet<_> = states()
                .map(|state| &state.activity)
                .chain(shown.map(|screen| &screen.name))
                .collect();
            let hottest =
                hotspots.activities.iter().find(|visited| names.contains(&visited.activity));
            let is_on_launch =
                crash.best.steps.last().is_some_and(|last| last.step.action == Action::Launch);
            crash.heat = hottest.cloned();
            crash.exposure = match hottest {
                Some(heat) => heat.visits,
                // Every user launches the app.
                None if is_on_launch => u64::MAX,
                None => 0,
            };
        }
    }

    /// Gravest first, then hottest, and then the most frequent.
    pub fn all(&self) -> Vec<&DistinctCrash> {
        let mut all: Vec<_> = self.0.values().collect();
        all.sort_by_key(|found| {
            (
                found.best.crash.kind.severity(),
                Reverse((found.exposure, found.occurrences)),
                found.first_ms,
            )
        });
        all
    }

    /// The crashes alone.
    pub fn ranked(&self) -> Vec<&DistinctCrash> {
        self.all().into_iter().filter(|found| found.is_crash()).collect()
    }

    /// The others.
    pub fn findings(&self) -> Vec<&DistinctCrash> {
        self.all().into_iter().filter(|found| !found.is_crash()).collect()
    }
}

impl DistinctCrash {
    pub fn is_crash(&self) -> bool {
        self.best.crash.kind.is_crash()
    }

    pub fn known(&self) -> KnownCrash {
        KnownCrash::of(&self.best.crash)
    }

    pub fn name(&self) -> String {
        self.known().name()
    }

    pub fn folder(&self) -> String {
        self.known().folder()
    }
}

impl Occurrence {
    /// Whether the steps tell the whole story, from a fresh start of the app.
    pub fn starts_at_launch(&self) -> bool {
        self.steps.first().is_some_and(|first| first.step.action == Action::Launch)
    }

    fn merit(&self) -> impl Ord + use<> {
        let pictures = self.steps.iter().filter(|step| step.picture.is_some()).count();
        let screens = self.steps.iter().filter(|step| step.step.from.is_some()).count();
        (
            pictures > 0,
            !self.log.is_empty(),
            self.starts_at_launch(),
            !self.steps.is_empty(),
            Reverse(screens.saturating_sub(pictures)),
            Reverse(self.steps.len()),
            Reverse(self.at_ms),
        )
    }
}

/// A launch ends what came before it, unless the log was late: an ANR always is, and so is a crash
/// that was told of only after a relaunch that went well.
fn first_relevant(steps: &[EvidenceStep], kind: CrashKind) -> usize {
    let first_picture = steps.iter().position(|step| step.picture.is_some());
    let window = steps.len().saturating_sub(STEPS_SHOWN).min(first_picture.unwrap_or(usize::MAX));
    let went_well = |last: &EvidenceStep| matches!(last.step.outcome, Outcome::Screen(_));
    let may_be_late = kind == CrashKind::Anr || steps.last().is_some_and(went_well);
    let certain = &steps[..steps.len().saturating_sub(usize::from(may_be_late))];
    let launch = certain.iter().rposition(|step| step.step.action == Action::Launch);
    window.max(launch.unwrap_or(0))
}
