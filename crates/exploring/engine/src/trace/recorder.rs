//! Tells the trace and the graph what came of each step.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use tapswarm_core::trace::{
    Incident, IncidentKind, Outcome, Record, ScriptRecord, Step, TriageRecord,
};
use tapswarm_core::{
    Abstraction, Action, Author, CodeMap, Crash, CrashKind, ReplayStep, Screen, Severity, StateId,
    SwarmPart, TimedStep,
};
use tapswarm_graph::{Change, Destination, GraphSession, Landmark, Slot, Survey};
use tapswarm_phone::{LoggedCrash, News};
use tapswarm_triage::StepHistory;

use super::TraceWriter;
use super::code_meter::{CodeMeter, CodeReading};
use super::unsupported::UnsupportedTally;
use crate::Shard;
use crate::app::Snapshot;
use crate::halt::Halt;
use crate::step::{Place, PlannedStep, RanCode, StepResult};

/// An action whose tries end in doubt this often is left alone for the rest of the campaign.
const MAX_DOUBTS: u32 = 3;
/// Of each kind, on one phone.
const MAX_MINOR_FINDINGS: u32 = 20;
/// Keeps a change well under the graph store's limit.
const LINES_PER_CHANGE: usize = 10_000;

pub(crate) struct StepRecorder<'a> {
    pub(crate) shard: &'a Shard,
    pub(crate) trace: &'a mut TraceWriter,
    pub(crate) graph: Box<dyn GraphSession>,
    /// The app's activity that was last in front.
    pub(crate) activity: String,
    pub(crate) next_index: u64,
    pub(crate) unsupported: UnsupportedTally,
    /// The step that has been taken, and whose outcome is not known yet.
    pending: Option<(Step, Option<Slot>)>,
    /// That step has failed, or what came of it cannot be seen.
    is_in_doubt: bool,
    /// How often each action has ended so.
    doubts: HashMap<Slot, u32>,
    minor_findings: HashMap<CrashKind, u32>,
    history: StepHistory,
    pub(crate) survey: Survey,
    /// Absent unless the phone measures the app's code.
    code: Option<CodeMeter>,
}

impl<'a> StepRecorder<'a> {
    pub(crate) fn new(
        shard: &'a Shard,
        trace: &'a mut TraceWriter,
        graph: Box<dyn GraphSession>,
        code: Option<Arc<CodeMap>>,
    ) -> Self {
        let (activity, next_index, unsupported, pending, history) = Default::default();
        let (is_in_doubt, doubts, minor_findings) = Default::default();
        let code = code.map(CodeMeter::new);
        Self {
            shard,
            trace,
            graph,
            activity,
            next_index,
            unsupported,
            pending,
            is_in_doubt,
            doubts,
            minor_findings,
            history,
            survey: Survey::default(),
            code,
        }
    }

    pub(crate) fn share(&mut self, changes: impl IntoIterator<Item = Change>) {
        changes.into_iter().for_each(|change| self.graph.record(change));
    }

    pub(crate) fn follow_activity(&mut self, snapshot: &Snapshot) {
        let app = self.shard.campaign.spec.package.as_str();
        if let Some(resumed) = snapshot.activity().filter(|resumed| resumed.package == app) {
            self.activity.clone_from(&resumed.class);
        } else if snapshot.screen().is_ok_and(|screen| screen.front_package() != Some(app)) {
            // Another app's activities are no part of this one's coverage.
            self.activity.clear();
        }
    }

    pub(crate) fn screen(
        &mut self,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
        same_screen: Vec<StateId>,
    ) -> Result<Place, Halt> {
        let Abstraction { state, activity, .. } = *abstraction;
        let (screen, sighting) =
            self.trace.screen(screen, &self.activity, Some((state, same_screen)))?;
        if let Some(sighting) = sighting {
            self.shard.campaign.screens.lock().see(&sighting, 0, 0);
        }
        self.graph.record(Change::Visited(state, activity));
        let mut discoveries = self.shard.campaign.discoveries.lock();
        discoveries.states =
            discoveries.states.max(self.graph.replica().read().state_count() as u64);
        discoveries.activities.extend((!self.activity.is_empty()).then_some(activity));
        Ok(Place { screen, state, activity })
    }

    pub(crate) fn arrived(
        &mut self,
        place: Place,
        landmark: Landmark,
        widgets: impl FnOnce() -> Vec<u32>,
    ) {
        self.unsupported.forget_last();
        self.survey.arrive(landmark, place.screen, widgets, &mut self.shard.campaign.atlas.lock());
        let transition =
            self.history.arrive(place.state, self.graph.replica().read().transitions());
        self.share(transition);
    }

    pub(crate) fn begin_step(&mut self, planned: PlannedStep, at_ms: u64) {
        let PlannedStep { choice, target, origin, advice, motif, clears_data } = planned;
        let from = origin.as_ref().map(|(place, _)| place.screen);
        let launch = (choice.action == Action::Launch).then(ReplayStep::launch);
        if let Some(step) = launch.or_else(|| origin.as_ref().map(|(_, step)| step.clone())) {
            self.survey.take(step, &mut self.shard.campaign.atlas.lock());
        }
        if choice.action == Action::Launch {
            // A replay that keeps the app's data has no use for the steps that made it.
            if clears_data || !self.shard.may_clear_data(self.trace.phone()) {
                self.history.start_over();
            } else {
                self.history.relaunch();
            }
        } else if let Some((place, step)) = origin {
            self.history.take(place.state, step);
        }
        let (index, action, reason) = (self.next_index, choice.action, choice.reason.to_owned());
        let outcome = Outcome::Unknown;
        let step = Step { index, at_ms, from, action, target, reason, advice, motif, outcome };
        (self.pending, self.next_index) = (Some((step, choice.slot)), index + 1);
    }

    /// The graph is to learn nothing from the step in hand, unless the app dies of it.
    pub(crate) fn doubt_step(&mut self) {
        self.is_in_doubt = true;
        self.history.lose_way();
        self.survey.lose_way();
    }

    pub(crate) fn report_presence(&mut self, is_present: bool) {
        let at_ms = is_present.then(|| self.shard.campaign.elapsed_ms());
        self.graph.record(Change::Present(
            self.shard.lease.fence.0,
            self.trace.phone().kind(),
            at_ms,
        ));
    }

    pub(crate) fn has_pending_step(&self) -> bool {
        self.pending.is_some()
    }

    pub(crate) async fn end_step(
        &mut self,
        outcome: Outcome,
        in_app: Option<Place>,
        news: News,
    ) -> Result<StepResult, Halt> {
        // A crash that leaves the app in front was a side process's, or Android has restarted it.
        let is_fatal =
            |kind: CrashKind| kind == CrashKind::Anr || (kind.ends_app() && in_app.is_none());
        let is_in_doubt = std::mem::take(&mut self.is_in_doubt);
        let has_died = news.crashes.iter().any(|logged| is_fatal(logged.crash.kind));
        if let Some((step, slot)) = self.pending.take() {
            let (outcome, destination) = match in_app {
                _ if has_died => (Outcome::Crashed, Destination::Crash),
                Some(place) => (outcome, Destination::State(place.state, place.activity)),
                None => (outcome, Destination::Outside),
            };
            self.trace.write(Record::Step(Step { outcome, ..step }))?;
            let change = slot.and_then(|slot| {
                if !is_in_doubt || has_died {
                    return Some(Change::Moved(slot, destination));
                }
                let doubts = self.doubts.entry(slot).and_modify(|count| *count += 1).or_insert(1);
                (*doubts >= MAX_DOUBTS).then_some(Change::Inconclusive(slot))
            });
            self.share(change);
        }
        for (kind, detail) in news.incidents {
            self.incident(kind, detail)?;
        }
        for record in self.unsupported.tally(news.unsupported) {
            self.trace.write(Record::Unsupported(record))?;
        }
        let found: Vec<_> = news
            .crashes
            .iter()
            .map(|logged| logged.crash.clone())
            .filter(|crash| crash.kind.is_crash())
            .collect();
        news.crashes.into_iter().try_for_each(|logged| self.crash(logged))?;
        for crash in &found {
            self.announce(crash).await?;
        }
        let crashes = found.iter().map(|crash| crash.signature).collect();
        Ok(StepResult { has_died, crashes, log_lines: news.log_lines, code: RanCode::default() })
    }

    fn crash(&mut self, logged: LoggedCrash) -> Result<(), Halt> {
        let (signature, at_ms) = (logged.crash.signature, self.shard.campaign.elapsed_ms());
        let (earlier, wants_case) = {
            let graph = self.graph.replica().read();
            (graph.occurrences(signature), graph.triage().wants(signature, self.history.length()))
        };
        let is_minor = logged.crash.kind.severity() == Severity::Minor;
        if is_minor {
            let recorded = self.minor_findings.entry(logged.crash.kind).or_default();
            if earlier > 0 || *recorded == MAX_MINOR_FINDINGS {
                return Ok(());
            }
            *recorded += 1;
        }
        self.graph.record(Change::Crashed(signature));
        let kind = self.trace.phone().kind();
        self.share((!is_minor).then_some(Change::MetOn(signature, kind)));
        let case = (wants_case && !is_minor)
            .then(|| self.history.case(logged.crash.signature, logged.crash.kind));
        let keeps_evidence =
            self.trace.crash(logged, at_ms, self.next_index.checked_sub(1), earlier, false)?;
        if keeps_evidence || case.is_some() {
            // So the crash has a replay even if triage never comes to it.
            let found =
                TriageRecord::as_found(signature, at_ms, self.history.steps().cloned().collect());
            self.trace.write(Record::Triage(TriageRecord {
                original_steps: self.history.length(),
                ..found
            }))?;
        }
        self.share(case.map(|case| Change::CaseOpened(Arc::new(case))));
        Ok(())
    }

    /// For a crash that a replay has met, with the steps that led to it.
    pub(crate) fn replayed_crash(
        &mut self,
        logged: LoggedCrash,
        steps: TriageRecord,
        is_of_baseline: bool,
    ) -> Result<(), Halt> {
        self.graph.record(Change::Crashed(steps.signature));
        self.trace.crash(logged, steps.at_ms, None, 0, is_of_baseline)?;
        Ok(self.trace.write(Record::Triage(steps))?)
    }

    /// The coordinator hears of a crash only once the disk has its evidence.
    pub(crate) async fn announce(&mut self, crash: &Crash) -> Result<(), Halt> {
        if !crash.kind.is_crash() {
            return Ok(());
        }
        let discoveries = &self.shard.campaign.discoveries;
        if !discoveries.lock().crashes.contains(&crash.signature) {
            self.trace.flush().await?;
        }
        let title = format!(
            "{} at {}",
            crash.error,
            crash.location.as_deref().unwrap_or("an unknown place")
        );
        if discoveries.lock().add_crash(crash.signature, &title) {
            tracing::info!(phone = %self.shard.lease.serial, "new crash in this campaign: {}", title.escape_debug());
        }
        Ok(())
    }

    pub(crate) fn measures_code(&self) -> bool {
        self.code.is_some()
    }

    /// Credits the step in hand with the hits, and returns what ran.
    pub(crate) fn coverage(&mut self, hits: &[u8]) -> Result<RanCode, Halt> {
        let Some(meter) = &mut self.code else { return Ok(RanCode::default()) };
        let CodeReading { records, ran } = meter.read(hits, self.shard.campaign.elapsed_ms());
        if !records.is_empty() && !self.shard.settings().without.contains(&SwarmPart::Coverage) {
            let slot = self.pending.as_ref().and_then(|&(_, slot)| slot);
            let new: Vec<_> = {
                let graph = self.graph.replica().read();
                ran.lines.iter().copied().filter(|&line| !graph.has_run(line)).collect()
            };
            self.share(
                new.chunks(LINES_PER_CHANGE).map(|lines| Change::RanNewCode(slot, lines.to_vec())),
            );
        }
        records.into_iter().try_for_each(|record| self.trace.write(record))?;
        self.survey.ran(ran.methods.iter().copied());
        Ok(ran)
    }

    pub(crate) fn incident(
        &mut self,
        kind: IncidentKind,
        detail: impl Display,
    ) -> Result<(), Halt> {
        let (phone, detail) = (&self.shard.lease.serial, detail.to_string());
        match kind {
            IncidentKind::DumpFailed
            | IncidentKind::ActionFailed
            | IncidentKind::ScreenLocked
            | IncidentKind::ModelUnreachable => {
                tracing::debug!(%phone, "{kind}: {detail}");
            }
            IncidentKind::PhoneReturned => tracing::info!(%phone, "{kind}"),
            _ => tracing::warn!(%phone, "{kind}: {detail}"),
        }
        let at_ms = self.shard.campaign.elapsed_ms();
        Ok(self.trace.write(Record::Incident(Incident { at_ms, kind, detail }))?)
    }

    pub(crate) fn script(&mut self, script: Option<(Author, Vec<TimedStep>)>) -> Result<(), Halt> {
        let Some((author, steps)) = script else { return Ok(()) };
        let at_ms = self.shard.campaign.elapsed_ms();
        Ok(self.trace.write(Record::Script(ScriptRecord { at_ms, author, steps }))?)
    }
}
