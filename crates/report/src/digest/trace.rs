//! Follows one trace, record by record, and adds what it tells to the campaign.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tapswarm_core::trace::{CrashRecord, Header, Outcome, Ready, Record, Step, TriageRecord};
use tapswarm_core::{Action, ScreenId, StateId};

use super::campaign::Campaign;
use super::crashes::{EvidenceStep, Occurrence};
use super::files::{ScreenPlace, TraceFiles};
use super::graph::{StateIndex, Way};
use super::phones::Shard;
use super::replays::Scene;
use crate::words;

/// The most steps that a crash's evidence can hold.
const RECENT_STEPS: usize = 50;

struct KnownScreen {
    state: StateId,
    activity: String,
    place: ScreenPlace,
}

/// The last step taken in the app, until it is known which state it led to.
enum Departure {
    Launch,
    From(StateIndex, Way),
}

pub struct TraceDigest<'c> {
    campaign: &'c mut Campaign,
    files: &'c TraceFiles,
    phone: usize,
    shard: Shard,
    screens: FxHashMap<ScreenId, KnownScreen>,
    recent: VecDeque<EvidenceStep>,
    departure: Option<Departure>,
    steps_on_unknown_screens: u64,
}

impl<'c> TraceDigest<'c> {
    pub fn new(
        campaign: &'c mut Campaign,
        files: &'c TraceFiles,
        file: String,
        header: &Header,
    ) -> Self {
        Self {
            phone: campaign.phone_of(header),
            campaign,
            files,
            shard: Shard {
                file,
                number: header.shard,
                strategy: header.strategy,
                driver: None,
                steps: 0,
                end: None,
            },
            screens: FxHashMap::default(),
            recent: VecDeque::new(),
            departure: None,
            steps_on_unknown_screens: 0,
        }
    }

    pub fn warn(&mut self, problem: impl std::fmt::Display) {
        self.campaign.warnings.add(&self.shard.file, problem);
    }

    /// A step may be missing here, so the next state need not follow from the last one.
    pub fn lose_thread(&mut self) {
        self.departure = None;
    }

    pub fn add(&mut self, record: Record, place: ScreenPlace) {
        match record {
            Record::Header(_) => self.warn("it has a second header, which is ignored"),
            Record::Ready(ready) => self.add_ready(ready),
            Record::Screen(screen) => {
                let known = KnownScreen { state: screen.state, activity: screen.activity, place };
                self.screens.insert(screen.id, known);
            }
            Record::Model(model) => self.campaign.model.add_record(model),
            Record::Step(step) => self.add_step(step),
            Record::Crash(crash) => self.add_crash(crash),
            Record::Incident(incident) => {
                self.campaign.timeline.reach(incident.at_ms);
                self.campaign.phones[self.phone].add_incident(incident);
            }
            Record::Score(score) => {
                self.campaign.simulated_screens.extend(score.screens);
                self.campaign.simulated_crashes.extend(score.crashes);
            }
            Record::Triage(triage) => self.add_triage(triage),
            Record::End(end) => {
                self.campaign.timeline.reach(end.at_ms);
                self.shard.end = Some(end);
            }
        }
    }

    pub fn finish(mut self) {
        if self.steps_on_unknown_screens > 0 {
            let steps = words::counted(self.steps_on_unknown_screens, "step");
            self.warn(format!("the graph lacks {steps} whose screen the trace does not hold"));
        }
        if self.shard.end.is_none() {
            self.warn("it has no end: its process was killed or is still running");
        }
        self.campaign.phones[self.phone].add_shard(self.shard);
    }

    fn add_ready(&mut self, ready: Ready) {
        let campaign = &mut *self.campaign;
        campaign.timeline.reach(ready.at_ms);
        campaign.declared_activities.extend(ready.activities);
        campaign.version = campaign.version.take().or(ready.version);
        campaign.simulator_totals = campaign.simulator_totals.or(ready.simulator);
        self.shard.driver = Some(ready.driver);
    }

    fn add_step(&mut self, step: Step) {
        self.shard.steps += step.action.cost();
        self.campaign.timeline.add_steps(step.at_ms, step.action.cost());
        self.campaign.has_acted_in_app |= step.from.is_some();
        if let Some(advice) = step.advice {
            self.campaign.model.add_decision(advice);
        }

        let arrival = match step.outcome {
            Outcome::Screen(screen) => Some(screen),
            _ => None,
        };
        let from = step.from.and_then(|screen| self.see(screen, step.at_ms));
        let to = arrival.and_then(|screen| self.see(screen, step.at_ms));
        let is_known = from.is_some() == step.from.is_some() && to.is_some() == arrival.is_some();

        if let Some((state, _)) = from {
            self.arrive(state);
            self.campaign.graph.states[state].steps += 1;
        }
        if step.action == Action::Launch {
            self.departure = Some(Departure::Launch);
        } else if let Some((state, _)) = from {
            let (action, target) = (step.action.clone(), step.target.clone());
            let way = Way { action, target, is_indirect: to.is_none() };
            self.departure = Some(Departure::From(state, way));
        }
        if let Some((state, _)) = to {
            self.arrive(state);
        }
        if !is_known || matches!(step.outcome, Outcome::Closed | Outcome::Crashed) {
            self.lose_thread();
        }
        self.steps_on_unknown_screens += u64::from(!is_known);

        if self.recent.len() == RECENT_STEPS {
            self.recent.pop_front();
        }
        let (state, screen) = from.unzip();
        // What a launch does owes nothing to the state that it left.
        let state = state.filter(|_| step.action != Action::Launch);
        self.recent.push_back(EvidenceStep { step, state, screen, picture: None });
    }

    fn see(&mut self, screen: ScreenId, at_ms: u64) -> Option<(StateIndex, ScreenPlace)> {
        let known = self.screens.get(&screen)?;
        let state = self.campaign.graph.see(known.state, &known.activity, known.place, at_ms);
        Some((state, known.place))
    }

    fn arrive(&mut self, state: StateIndex) {
        match self.departure.take() {
            Some(Departure::Launch) => self.campaign.graph.states[state].is_launch_state = true,
            Some(Departure::From(from, way)) => self.campaign.graph.connect(from, state, way),
            None => {}
        }
    }

    fn add_triage(&mut self, record: TriageRecord) {
        let place =
            |step: usize| Some(self.screens.get(record.screens.get(step)?.as_ref()?)?.place);
        let mut scenes: Vec<_> = (0..record.steps.len())
            .map(|step| Scene { screen: place(step), picture: None })
            .collect();
        for picture in &record.pictures {
            let Some(scene) = scenes.get_mut(picture.step as usize) else { continue };
            match self.files.picture(&picture.file) {
                Ok(path) => scene.picture = Some(path),
                Err(problem) => self.warn(format!("picture {:?} {problem}", picture.file)),
            }
        }
        self.campaign.timeline.reach(record.at_ms);
        self.campaign.routes.entry(record.signature).or_default().add(record, scenes, self.phone);
    }

    fn add_crash(&mut self, record: CrashRecord) {
        let is_before = |recent: &&EvidenceStep| Some(recent.step.index) <= record.after_step;
        let mut steps: Vec<_> = self.recent.iter().filter(is_before).cloned().collect();
        for picture in &record.pictures {
            let Some(step) = steps.iter_mut().find(|step| step.step.index == picture.step) else {
                continue;
            };
            match self.files.picture(&picture.file) {
                Ok(path) => step.picture = Some(path),
                Err(problem) => self.warn(format!("picture {:?} {problem}", picture.file)),
            }
        }
        self.campaign.timeline.reach(record.at_ms);
        self.campaign.phones[self.phone].crashes += 1;
        self.campaign.crashes.add(Occurrence {
            at_ms: record.at_ms,
            phone: self.phone,
            trace: self.shard.file.clone(),
            crash: record.crash,
            log: record.log,
            steps,
        });
    }
}
