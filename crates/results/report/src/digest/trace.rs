//! Follows one trace, record by record, and adds what it tells to the campaign.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use tapswarm_core::trace::{
    CrashRecord, End, EndReason, Header, Incident, IncidentKind, Outcome, Ready, Record, Step,
    TriageRecord,
};
use tapswarm_core::{
    Action, Author, CodePackage, Flags, ScreenId, ScreenTally, Sighting, StrategyName,
};

use super::campaign::Campaign;
use super::code::Code;
use super::crashes::{EvidenceStep, Occurrence};
use super::crowd::Session;
use super::files::{ScreenPlace, TraceFiles};
use super::graph::{EdgeAction, StateIndex};
use super::paths::{PathStep, Walk};
use super::phones::Shard;
use super::replays::StepScreen;
use crate::words;

/// The most steps that a crash's evidence can hold.
const RECENT_STEPS: usize = 50;

struct KnownScreen {
    sighting: Sighting,
    place: ScreenPlace,
}

/// The last step taken in the app, until it is known which state it led to.
struct Departure {
    /// Absent for a launch.
    from: Option<StateIndex>,
    step: PathStep,
    is_indirect: bool,
}

pub struct TraceDigest<'c> {
    campaign: &'c mut Campaign,
    files: &'c TraceFiles,
    phone: usize,
    shard: Shard,
    screens: FxHashMap<ScreenId, KnownScreen>,
    recent: VecDeque<EvidenceStep>,
    departure: Option<Departure>,
    walk: Walk,
    /// When this phone last became ready, took a step or ended a replay.
    busy_until_ms: u64,
    steps_on_unknown_screens: u64,
    reached: BTreeSet<StateIndex>,
    screens_reached: ScreenTally,
    /// Of the first step and the last.
    times: Option<(u64, u64)>,
    crashes: u64,
    /// Whether this trace numbers methods and lines as the campaign does.
    has_same_code: bool,
    is_lost: bool,
    /// Since `busy_until_ms`, it has replayed an earlier campaign's crash. That record has no time.
    has_rechecked: bool,
    last_motif: Option<usize>,
    session: Option<(String, Option<bool>, ScreenPlace)>,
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
                at_work: Vec::new(),
                end: None,
            },
            screens: FxHashMap::default(),
            recent: VecDeque::new(),
            departure: None,
            walk: Walk::default(),
            busy_until_ms: 0,
            steps_on_unknown_screens: 0,
            reached: BTreeSet::new(),
            screens_reached: ScreenTally::default(),
            times: None,
            crashes: 0,
            has_same_code: false,
            is_lost: false,
            has_rechecked: false,
            last_motif: None,
            session: None,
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
        self.note_work(&record);
        match record {
            Record::Header(_) => self.warn("it has a second header, which is ignored"),
            Record::Ready(ready) => self.add_ready(ready),
            Record::Screen(screen) => {
                if screen
                    .layout
                    .widgets
                    .iter()
                    .any(|widget| widget.flags.contains(Flags::PASSWORD | Flags::EDITABLE))
                {
                    self.campaign.password_states.insert(screen.state);
                }
                let known = KnownScreen { sighting: Sighting::of(&screen), place };
                self.screens.insert(screen.id, known);
            }
            Record::Model(model) => self.campaign.model.add_record(model),
            Record::Step(step) => self.add_step(step),
            Record::Crash(crash) | Record::Finding(crash) => self.add_crash(crash),
            Record::Incident(incident) => {
                self.campaign.timeline.reach(incident.at_ms);
                self.campaign.phones[self.phone].add_incident(incident);
            }
            Record::Score(score) => {
                self.campaign.simulated_screens.extend(score.screens);
                self.campaign.simulated_crashes.extend(score.crashes);
            }
            Record::Triage(triage) => self.add_triage(triage),
            Record::Script(script) => match script.author {
                Author::Tester { id, accepted } => self.session = Some((id, accepted, place)),
                Author::Sapienz(fitness) => self.campaign.front.add(fitness, place),
            },
            Record::Aim(aim) => {
                self.campaign.aim.get_or_insert_default().add(aim, self.shard.steps)
            }
            Record::Entered(entered) => self.campaign.entered_activities.extend(entered.activities),
            Record::Rules(rules) => self.campaign.steering.add_rules(rules),
            Record::Routine(routine) => {
                let picture =
                    routine.picture.as_ref().and_then(|name| self.files.picture(name).ok());
                let phone = self.campaign.phones[self.phone].name();
                self.campaign.steering.add_routine(routine, phone, picture);
            }
            Record::Regression(check) => {
                *self.campaign.steering.rechecks.entry(check.signature).or_default() |=
                    check.ran_to_end;
                self.has_rechecked = true;
            }
            Record::Coverage(_) => self.campaign.steering.coverage.push(place),
            Record::Code(record) => {
                self.campaign.timeline.reach(record.at_ms);
                if let Some(code) = self.campaign.code.as_mut().filter(|_| self.has_same_code) {
                    code.add(&record);
                }
            }
            Record::Unsupported(record) => self.campaign.unsupported.add(record),
            Record::End(end) => {
                self.campaign.timeline.reach(end.at_ms);
                self.shard.end = Some(end);
            }
        }
    }

    fn note_work(&mut self, record: &Record) {
        let spans = &mut self.shard.at_work;
        match record {
            Record::Ready(Ready { at_ms, .. })
            | Record::Incident(Incident { at_ms, kind: IncidentKind::PhoneReturned, .. }) => {
                spans.push((*at_ms, *at_ms))
            }
            Record::Step(Step { at_ms, .. })
            | Record::Triage(TriageRecord { at_ms, .. })
            | Record::End(End { at_ms, reason: EndReason::Budget, .. })
                if !self.is_lost =>
            {
                spans.last_mut().into_iter().for_each(|(_, to)| *to = (*to).max(*at_ms));
            }
            _ => {}
        }
        if let Record::Incident(Incident {
            kind: kind @ (IncidentKind::PhoneLost | IncidentKind::PhoneReturned),
            ..
        }) = record
        {
            self.is_lost = *kind == IncidentKind::PhoneLost;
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
        self.credit_reach();
        self.campaign.phones[self.phone].add_shard(self.shard);
    }

    fn credit_reach(&mut self) {
        let Campaign { graph, crowd, .. } = &mut *self.campaign;
        let Some((at_ms, last_ms)) = self.times else { return };
        let states = || self.reached.iter().map(|&state| &graph.states[state]);
        let activities: BTreeSet<_> =
            states().map(|state| state.activity.clone()).filter(|name| !name.is_empty()).collect();
        let screens = self.screens_reached.screens().into_iter();
        let screens: BTreeSet<_> = screens.map(|screen| screen.name).collect();
        if self.shard.strategy != StrategyName::People {
            crowd.add_automated_screens(screens);
            return crowd.add_automated(activities);
        }
        let closing =
            self.session.take().map(|(tester, accepted, place)| (tester, accepted, Some(place)));
        let (tester, accepted, script_place) = closing.unwrap_or_default();
        let session = Session {
            tester: words::line(&tester),
            accepted,
            trace: self.shard.file.clone(),
            at_ms,
            duration_ms: last_ms.saturating_sub(at_ms),
            steps: self.shard.steps,
            crashes: self.crashes,
            screens: screens.len(),
            cumulative_screens: 0,
            activities: activities.len(),
            cumulative_activities: 0,
            cumulative_states: 0,
            script: None,
            script_place,
        };
        crowd.add_session(session, screens, activities, states().map(|state| state.id).collect());
    }

    fn add_ready(&mut self, ready: Ready) {
        let campaign = &mut *self.campaign;
        campaign.timeline.reach(ready.at_ms);
        self.busy_until_ms = ready.at_ms;
        campaign.declared_activities.extend(ready.activities);
        campaign.version = campaign.version.take().or(ready.version);
        campaign.simulator_totals = campaign.simulator_totals.or(ready.simulator);
        self.shard.driver = Some(ready.driver);
        if let Some(packages) = ready.code {
            self.add_code(packages);
        }
    }

    fn add_code(&mut self, packages: Vec<CodePackage>) {
        match &self.campaign.code {
            Some(code) => self.has_same_code = code.packages() == packages,
            None => {
                self.campaign.code = Code::of(packages);
                self.has_same_code = self.campaign.code.is_some();
            }
        }
        if !self.has_same_code {
            self.warn("its code coverage is left out: it is of other code than the campaign's");
        }
    }

    fn add_step(&mut self, step: Step) {
        self.shard.steps += step.action.cost();
        if std::mem::take(&mut self.has_rechecked) {
            self.campaign.timeline.add_replays(self.busy_until_ms, step.at_ms);
        }
        self.busy_until_ms = step.at_ms;
        self.campaign.timeline.add_steps(step.at_ms, step.action.cost());
        self.campaign.has_acted_in_app |= step.from.is_some();
        if let Some(advice) = step.advice {
            self.campaign.model.add_decision(advice);
        }

        self.times = Some((self.times.map_or(step.at_ms, |times| times.0), step.at_ms));
        self.last_motif = step.motif.as_ref().and_then(|taken| self.campaign.motifs.add(taken));

        let arrival = match step.outcome {
            Outcome::Screen(screen) => Some(screen),
            _ => None,
        };
        let from = step.from.and_then(|screen| self.see(screen, step.at_ms, None, 1));
        let to = arrival.and_then(|screen| self.see(screen, step.at_ms, self.last_motif, 0));
        let is_known = from.is_some() == step.from.is_some() && to.is_some() == arrival.is_some();

        if let Some(((state, _), screen)) = from.zip(step.from) {
            self.arrive(state, screen);
            self.campaign.graph.states[state].steps += 1;
        }
        let is_launch = step.action == Action::Launch;
        if is_launch || from.is_some() {
            let (from, screen) = from.filter(|_| !is_launch).unzip();
            let (action, target) = (step.action.clone(), step.target.clone());
            let step = PathStep { action, target, screen, index: step.index };
            self.departure = Some(Departure { from, step, is_indirect: to.is_none() });
        }
        if let Some(((state, _), screen)) = to.zip(arrival) {
            self.arrive(state, screen);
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
        let state = state.filter(|_| !is_launch);
        self.recent.push_back(EvidenceStep { step, state, screen, picture: None });
    }

    fn see(
        &mut self,
        screen: ScreenId,
        at_ms: u64,
        motif: Option<usize>,
        steps: u64,
    ) -> Option<(StateIndex, ScreenPlace)> {
        let known = self.screens.get(&screen)?;
        let Sighting { state, activity, .. } = &known.sighting;
        let state = self.campaign.graph.see(*state, activity, known.place, at_ms, motif);
        self.campaign.screen_tally.see(&known.sighting, at_ms, steps);
        self.screens_reached.see(&known.sighting, at_ms, 0);
        self.reached.insert(state);
        Some((state, known.place))
    }

    fn arrive(&mut self, state: StateIndex, screen: ScreenId) {
        let Campaign { graph, legs, .. } = &mut *self.campaign;
        let departure = self.departure.take();
        match &departure {
            Some(Departure { from: None, .. }) => graph.states[state].is_launch_state = true,
            &Some(Departure { from: Some(from), ref step, is_indirect }) => {
                let (action, target) = (step.action.clone(), step.target.clone());
                graph.connect(from, state, EdgeAction { action, target, is_indirect });
            }
            None => {}
        }
        self.walk.arrive(legs, departure.map(|it| (it.step, it.is_indirect)), state, screen);
    }

    fn add_triage(&mut self, record: TriageRecord) {
        let place =
            |step: usize| Some(self.screens.get(record.screens.get(step)?.as_ref()?)?.place);
        let mut scenes: Vec<_> = (0..record.steps.len())
            .map(|step| StepScreen { screen: place(step), picture: None })
            .collect();
        for picture in &record.pictures {
            let Some(scene) = scenes.get_mut(picture.step as usize) else { continue };
            match self.files.picture(&picture.file) {
                Ok(path) => scene.picture = Some(path),
                Err(problem) => self.warn(format!("picture {:?} {problem}", picture.file)),
            }
        }
        self.campaign.timeline.reach(record.at_ms);
        if record.attempts > 0 {
            self.campaign.timeline.add_replays(self.busy_until_ms, record.at_ms);
            self.busy_until_ms = record.at_ms;
        }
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
        let counted = u64::from(record.crash.kind.is_crash() && !record.is_replayed);
        self.campaign.phones[self.phone].crashes += counted;
        self.crashes += counted;
        self.campaign.crashes.add(Occurrence {
            motif: record.after_step.and(self.last_motif),
            at_ms: record.at_ms,
            phone: self.phone,
            trace: self.shard.file.clone(),
            crash: record.crash,
            is_replayed: record.is_replayed,
            log: record.log,
            steps,
        });
    }
}
