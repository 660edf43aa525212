//! Everything that the traces of one campaign tell, and what follows from it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tapswarm_core::trace::{Header, TraceError, TraceReader};
use tapswarm_core::{ScreenTally, Serial, Signature, SimulatorTotals, StateId, VisitedScreen};

use super::aim::Aim;
use super::code::Code;
use super::comparison::Comparison;
use super::crashes::{Crashes, DistinctCrash};
use super::crowd::Crowd;
use super::files::{TraceFiles, TraceInput};
use super::graph::Graph;
use super::hotspots::Hotspots;
use super::model::ModelUse;
use super::paths::Legs;
use super::phones::Phone;
use super::replays::{Route, Routes};
use super::search::{Front, Motifs};
use super::steering::Steering;
use super::timeline::{CoveragePoint, Timeline};
use super::trace::TraceDigest;
use super::unsupported::Limits;
use super::warnings::Warnings;
use crate::{
    BASELINE_FILE, Baseline, CampaignEnding, CrashSummary, ENDING_FILE, GATE_FILE, GateFile,
    HOTSPOTS_FILE, JvmSummary, MAX_BASELINE_MIB, Recollection, ReportError, SimulatorSummary,
    Summary, TraceStore, Verdict, Visits, kept, words,
};

pub struct Campaign {
    /// The first trace's, for the settings that all share.
    pub header: Header,
    pub version: Option<String>,
    pub declared_activities: BTreeSet<String>,
    /// Those that were in front on some phone while it was not exploring.
    pub(super) entered_activities: BTreeSet<String>,
    pub graph: Graph,
    pub legs: Legs,
    /// In the order in which they were reached.
    pub screens: Vec<VisitedScreen>,
    pub crashes: Crashes,
    /// Absent unless the phones measured it.
    pub code: Option<Code>,
    pub unsupported: Limits,
    pub hotspots: Option<Hotspots>,
    pub model: ModelUse,
    pub crowd: Crowd,
    pub front: Front,
    pub steering: Steering,
    pub comparison: Option<Comparison>,
    pub history: Option<Recollection>,
    pub aim: Option<Aim>,
    pub(super) motifs: Motifs,
    pub phones: Vec<Phone>,
    pub timeline: Timeline,
    pub warnings: Warnings,
    /// Until every trace is read: one phone can replay what a later trace found.
    pub(super) routes: BTreeMap<Signature, Routes>,
    pub(super) screen_tally: ScreenTally,
    pub(super) gate: GateFile,
    pub(super) ending: Option<CampaignEnding>,
    /// Without it, the verdict could be too kind.
    pub(super) unreadable_input: Option<String>,
    pub(super) password_states: BTreeSet<StateId>,
    pub(super) has_acted_in_app: bool,
    pub(super) simulator_totals: Option<SimulatorTotals>,
    pub(super) simulated_screens: BTreeSet<String>,
    pub(super) simulated_crashes: BTreeSet<String>,
    phone_indexes: BTreeMap<(Option<String>, Serial), usize>,
}

impl Campaign {
    pub fn read(files: &TraceFiles, store: Option<&dyn TraceStore>) -> Result<Self, ReportError> {
        let header = first_header(files, store)?;
        let mut campaign = Self {
            header,
            version: None,
            declared_activities: BTreeSet::new(),
            entered_activities: BTreeSet::new(),
            graph: Graph::default(),
            legs: Legs::default(),
            screens: Vec::new(),
            screen_tally: ScreenTally::default(),
            crashes: Crashes::default(),
            code: None,
            unsupported: Limits::default(),
            hotspots: None,
            model: ModelUse::default(),
            crowd: Crowd::default(),
            front: Front::default(),
            steering: Steering::default(),
            comparison: None,
            history: None,
            aim: None,
            motifs: Motifs::default(),
            phones: Vec::new(),
            timeline: Timeline::default(),
            warnings: Warnings::default(),
            routes: BTreeMap::new(),
            gate: GateFile::default(),
            ending: None,
            unreadable_input: None,
            password_states: BTreeSet::new(),
            has_acted_in_app: false,
            simulator_totals: None,
            simulated_screens: BTreeSet::new(),
            simulated_crashes: BTreeSet::new(),
            phone_indexes: BTreeMap::new(),
        };
        for input in files.inputs(store) {
            let input = input?;
            let trace = input.trace;
            if let Err(error) = campaign.read_trace(files, input) {
                let problem = format!("left out: {}", explain(&error));
                campaign.warnings.add(&files.name(trace), problem);
            }
        }
        campaign.crashes.set_routes(
            std::mem::take(&mut campaign.routes),
            &campaign.phones,
            &campaign.graph,
        );
        if let Some(aim) = &mut campaign.aim {
            let met = campaign.crashes.all().into_iter().filter(|found| found.occurrences > 0);
            met.flat_map(|found| &found.variants).for_each(|crash| aim.add_stack(crash));
        }
        campaign.screens = campaign.screen_tally.screens();
        campaign.crowd.accumulate();
        Ok(campaign)
    }

    pub fn read_gate_and_ending(&mut self, dir: &Path) {
        let flaw = |name, error| format!("{name} cannot be read: {error}");
        let gate = kept::read(&dir.join(GATE_FILE)).map_err(|error| flaw(GATE_FILE, error));
        let ending = kept::read(&dir.join(ENDING_FILE)).map_err(|error| flaw(ENDING_FILE, error));
        self.unreadable_input = gate.as_ref().err().or(ending.as_ref().err()).cloned();
        (self.gate, self.ending) = (gate.ok().flatten().unwrap_or_default(), ending.ok().flatten());
    }

    /// Does nothing unless the results folder keeps one.
    pub fn read_baseline(&mut self, dir: &Path) {
        let file = File::open(dir.join(BASELINE_FILE));
        let text =
            file.and_then(|file| io::read_to_string(file.take((MAX_BASELINE_MIB as u64) << 20)));
        let Ok(text) = text else { return };
        match Baseline::parse(&text) {
            Err(error) => self.warnings.add(BASELINE_FILE, format!("left out: {error}")),
            Ok(other) if other.package != self.header.package => {
                self.warnings.add(BASELINE_FILE, format!("left out: it is of {}", other.package));
            }
            Ok(baseline) => {
                self.comparison = Some(Comparison::of(self, &baseline));
                if baseline.is_automated() {
                    let screens = baseline.seen().screens.into_iter().flatten();
                    self.crowd.add_automated_screens(
                        screens.flat_map(|screen| {
                            screen.other_titles.into_iter().chain([screen.name])
                        }),
                    );
                    self.crowd.add_automated(baseline.activities.visited_names);
                }
            }
        }
    }

    /// Does nothing unless the results folder keeps users' visits.
    pub fn read_hotspots(&mut self, dir: &Path) {
        let path = dir.join(HOTSPOTS_FILE);
        match path.exists().then(|| Visits::load(&path)) {
            Some(Ok(visits)) => {
                let hotspots = Hotspots::of(&visits, self);
                if hotspots.count() > 0 {
                    self.crashes.set_heat(&hotspots, &self.graph, &self.screens);
                }
                self.hotspots = Some(hotspots);
            }
            Some(Err(error)) => self.warnings.add(HOTSPOTS_FILE, format!("left out: {error}")),
            None => {}
        }
    }

    fn read_trace(&mut self, files: &TraceFiles, input: TraceInput) -> Result<(), TraceError> {
        let file = files.name(input.trace);
        let position = Cell::new(0);
        let (lines, place) = input.open(&position)?;
        let (header, records) = TraceReader::open(lines)?;
        if header.package != self.header.package {
            let (theirs, ours) = (&header.package, &self.header.package);
            self.warnings.add(&file, format!("left out: it is a trace of {theirs}, not of {ours}"));
            return Ok(());
        }
        if header.hash != self.header.hash {
            self.warnings.add(&file, "its hash version differs, so a state may be counted twice");
        }
        let mut digest = TraceDigest::new(self, files, file, &header);
        let mut offset = position.get();
        for record in records {
            match record {
                Ok(record) => digest.add(record, place(offset)),
                Err(error) => {
                    digest.warn(explain(&error));
                    digest.lose_thread();
                    if matches!(error, TraceError::Io(_)) {
                        break;
                    }
                }
            }
            offset = position.get();
        }
        digest.finish();
        Ok(())
    }

    pub(super) fn phone_of(&mut self, header: &Header) -> usize {
        let key = (header.host.clone(), header.phone.serial.clone());
        *self.phone_indexes.entry(key).or_insert_with(|| {
            self.phones.push(Phone::of(header));
            self.phones.len() - 1
        })
    }

    pub fn unreached_activities(&self) -> impl Iterator<Item = &str> {
        self.unexplored_activities().filter(|name| !self.entered_activities.contains(*name))
    }

    /// Those that only a script or a replay entered, or that the app passed through by itself.
    pub fn passed_activities(&self) -> impl Iterator<Item = &str> {
        self.unexplored_activities().filter(|name| self.entered_activities.contains(*name))
    }

    pub fn activities_total(&self) -> usize {
        self.graph.activities.len() + self.unexplored_activities().count()
    }

    fn unexplored_activities(&self) -> impl Iterator<Item = &str> {
        let declared = self.declared_activities.iter().map(String::as_str);
        declared.filter(|activity| !self.graph.activities.contains_key(*activity))
    }

    /// The first screen that each state was seen as.
    pub fn screens_by_state(&self) -> BTreeMap<StateId, &VisitedScreen> {
        let screens = self.screens.iter().rev();
        screens.flat_map(|screen| screen.states.iter().map(move |&state| (state, screen))).collect()
    }

    pub fn strategies(&self) -> BTreeSet<&'static str> {
        self.phones.iter().flat_map(Phone::strategies).collect()
    }

    pub fn coverage(&self) -> Vec<CoveragePoint> {
        let mut points = self.timeline.curve(
            self.graph.states.iter().map(|state| state.first_ms),
            self.screens.iter().map(|screen| screen.first_at_ms),
            self.graph.activities.values().copied(),
            self.crashes.ranked().iter().map(|crash| crash.first_ms),
        );
        if let Some(code) = &self.code {
            let methods = self.timeline.running_totals(code.method_times());
            let lines = self.timeline.running_totals(code.line_times());
            for (point, (methods, lines)) in points.iter_mut().zip(methods.zip(lines)) {
                (point.methods, point.lines) = (Some(methods), Some(lines));
            }
        }
        points
    }

    pub fn is_on_jvm_phones(&self) -> bool {
        self.phones.iter().any(|phone| phone.info.is_jvm)
    }

    pub fn summary(&self) -> Summary {
        let summarize = |distinct: &DistinctCrash| CrashSummary {
            kind: distinct.best.crash.kind.to_string(),
            error: words::line(&distinct.best.crash.error),
            location: distinct.best.crash.location.as_deref().map(words::line),
            occurrences: distinct.occurrences,
            folder: distinct.folder(),
            replay: distinct.route.as_ref().and_then(Route::summary),
            muted: self.gate.reason_to_mute(&distinct.variants).map(words::line),
            is_advisory: self.gate.is_advisory(distinct.best.crash.kind),
        };
        let failures = self.steering.failures();
        let unjudged = Summary {
            verdict: Verdict::Clean,
            steps: self.timeline.steps(),
            states: self.graph.states.len(),
            screens: self.screens.len() as u64,
            activities_visited: self.graph.activities.len(),
            activities_total: self.activities_total(),
            crashes: self.crashes.ranked().into_iter().map(summarize).collect(),
            findings: self.crashes.findings().into_iter().map(summarize).collect(),
            simulator: self.simulator_totals.map(|totals| SimulatorSummary {
                screens_seen: self.simulated_screens.len(),
                screens_total: totals.screens,
                crashes_triggered: self.simulated_crashes.len(),
                crashes_total: totals.crashes,
            }),
            jvm: self.is_on_jvm_phones().then(|| JvmSummary {
                code: self.code.as_ref().map(Code::summary),
                unsupported: self.unsupported.count(),
            }),
            warnings: self
                .warnings
                .lines()
                .into_iter()
                .chain(self.cautions())
                .chain(failures)
                .collect(),
            baseline: self.comparison.as_ref().map(Comparison::summary),
            history: self.history_summary(),
        };
        let verdict = match self.obstacle() {
            _ if !unjudged.passes() => Verdict::Crashes,
            Some(reason) => Verdict::CouldNotExplore { reason },
            None if unjudged.crashes.is_empty() => Verdict::Clean,
            None => Verdict::Crashes,
        };
        Summary { verdict, ..unjudged }
    }

    /// Warnings about how the campaign went, apart from those about damaged traces.
    pub fn cautions(&self) -> Vec<String> {
        let mismatch = self.hotspots.as_ref().and_then(Hotspots::warning);
        self.model.warning().into_iter().chain(mismatch).chain(self.steering.warning()).collect()
    }
}

fn first_header(files: &TraceFiles, store: Option<&dyn TraceStore>) -> Result<Header, ReportError> {
    let header_of = |input: TraceInput| -> Result<Header, TraceError> {
        Ok(TraceReader::open(input.open(&Cell::new(0))?.0)?.0)
    };
    let mut first_error = None;
    for input in files.inputs(store) {
        match header_of(input?) {
            Ok(header) => return Ok(header),
            Err(error) => first_error = first_error.or(Some(explain(&error))),
        }
    }
    let problem = format!("{}: {}", files.name(0), first_error.unwrap_or_default());
    let folder = files.folder().to_owned();
    Err(ReportError::NoUsableTrace { folder, first_problem: words::line(&problem) })
}

fn explain(error: &TraceError) -> String {
    match error {
        TraceError::Io(cause) => format!("{error}: {cause}"),
        _ => error.to_string(),
    }
}
