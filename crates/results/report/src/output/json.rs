//! `report.json`. Scripts rely on it: keys may be added, but none may go or change its meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::Serialize;
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{
    CrashKind, Mode, Package, PhoneKind, Serial, Severity, Signature, StrategyName, VisitedScreen,
};

use crate::digest::{
    ActivityVisits, Aim, Campaign, Comparison, CoveragePoint, DistinctCrash, Hotspots, Limit,
    ModelUse, MotifUse, Overlap, PackageCoverage, Phone, ReplayVerdict, Route, Routine, Session,
    Suite, Tally,
};
use crate::{CodeSummary, REPLAY_FILE, Recollection, SimulatorSummary, Summary};

pub const REPORT_FORMAT: u32 = 1;

#[derive(Serialize)]
struct Report<'c> {
    format: u32,
    package: &'c Package,
    app_version: Option<&'c str>,
    build: String,
    verdict: &'static str,
    reason: Option<&'c str>,
    passes: bool,
    jvm: bool,
    strategies: BTreeSet<&'static str>,
    model: Option<&'c ModelUse>,
    mode: Mode,
    /// Text, since JSON readers lose the low bits of large numbers.
    seed: String,
    started_unix_ms: Option<u64>,
    duration_ms: u64,
    steps: u64,
    states: usize,
    transitions: usize,
    screens: &'c [VisitedScreen],
    activities: Activities<'c>,
    code: Option<CodeSummary>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    code_by_package: Vec<PackageCoverage<'c>>,
    hotspots: Option<&'c Hotspots>,
    crashes: Vec<CrashRow<'c>>,
    findings: Vec<CrashRow<'c>>,
    unsupported: Vec<Limit<'c>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    simulator: Option<SimulatorSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crowd: Option<CrowdPart<'c>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    motifs: Vec<MotifUse>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suites: Vec<Suite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'c Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steering: Option<SteeringPart<'c>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aim: Option<&'c Aim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<&'c Recollection>,
    phones: Vec<PhoneRow<'c>>,
    warnings: &'c [String],
    coverage: Vec<CoveragePoint>,
}

#[derive(Serialize)]
struct SteeringPart<'c> {
    never_matched: Vec<&'c str>,
    scripts: &'c [Routine],
}

#[derive(Serialize)]
struct CrowdPart<'c> {
    sessions: &'c [Session],
    overlap: Option<Overlap<'c>>,
    screen_overlap: Option<Overlap<'c>>,
}

#[derive(Serialize)]
struct Activities<'c> {
    visited: usize,
    total: usize,
    total_known: bool,
    visited_names: Vec<&'c String>,
    unreached_names: Vec<&'c str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    passed_names: Vec<&'c str>,
}

#[derive(Serialize)]
struct CrashRow<'c> {
    kind: CrashKind,
    severity: Severity,
    signature: Signature,
    #[serde(skip_serializing_if = "Option::is_none")]
    former_signature: Option<Signature>,
    #[serde(skip_serializing_if = "Option::is_none")]
    muted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    regression: Option<bool>,
    occurrences: u64,
    reproduced: Option<bool>,
    replay_steps: Option<usize>,
    replay_verdict: ReplayVerdict,
    replay_attempts: u64,
    replay_reproductions: u64,
    replay_devices: Vec<ReplayDevice<'c>>,
    happens_on: Vec<&'c PhoneKind>,
    not_on: Vec<&'c PhoneKind>,
    replay_file: Option<String>,
    error: &'c str,
    message: &'c str,
    location: Option<&'c str>,
    heat: Option<&'c ActivityVisits>,
    first_at_ms: u64,
    folder: String,
    phones: Vec<String>,
}

#[derive(Serialize)]
struct ReplayDevice<'c> {
    name: String,
    model: &'c str,
    api_level: u32,
    #[serde(flatten)]
    tally: Tally,
}

#[derive(Serialize)]
struct PhoneRow<'c> {
    name: String,
    host: Option<&'c str>,
    serial: &'c Serial,
    model: &'c str,
    api_level: u32,
    simulated: bool,
    jvm: bool,
    strategy: Option<StrategyName>,
    driver: Option<&'c str>,
    steps: u64,
    crash_occurrences: u64,
    ended: Option<&'static str>,
    end_detail: Option<&'c str>,
    incidents: &'c BTreeMap<IncidentKind, u64>,
    traces: Vec<&'c str>,
}

pub fn write(campaign: &Campaign, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let (header, sessions) = (&campaign.header, &campaign.crowd.sessions);
    let report = Report {
        format: REPORT_FORMAT,
        package: &header.package,
        app_version: campaign.version.as_deref(),
        build: campaign.build(),
        verdict: summary.verdict.into_str(),
        reason: summary.verdict.reason(),
        passes: summary.passes(),
        jvm: summary.jvm.is_some(),
        strategies: campaign.strategies(),
        model: campaign.model.if_asked(),
        mode: header.mode,
        seed: header.seed.to_string(),
        started_unix_ms: header.started_unix_ms,
        duration_ms: campaign.timeline.end_ms(),
        steps: summary.steps,
        states: summary.states,
        transitions: campaign.graph.transitions.len(),
        screens: &campaign.screens,
        activities: Activities {
            visited: summary.activities_visited,
            total: summary.activities_total,
            total_known: !campaign.declared_activities.is_empty(),
            visited_names: campaign.graph.activities.keys().collect(),
            unreached_names: campaign.unreached_activities().collect(),
            passed_names: campaign.passed_activities().collect(),
        },
        code: summary.jvm.and_then(|jvm| jvm.code),
        code_by_package: campaign.code.iter().flat_map(|code| code.by_package()).collect(),
        hotspots: campaign.hotspots.as_ref(),
        crashes: campaign
            .crashes
            .ranked()
            .iter()
            .map(|crash| crash_row(campaign, summary, crash))
            .collect(),
        findings: campaign
            .crashes
            .findings()
            .iter()
            .map(|finding| crash_row(campaign, summary, finding))
            .collect(),
        unsupported: campaign.unsupported.ranked(),
        simulator: summary.simulator,
        crowd: (!sessions.is_empty()).then(|| CrowdPart {
            sessions,
            overlap: campaign.crowd.overlap(),
            screen_overlap: campaign.crowd.screen_overlap(),
        }),
        motifs: campaign.motif_uses(),
        suites: campaign.front.suites(),
        baseline: campaign.comparison.as_ref(),
        steering: campaign.steering.is_used().then(|| SteeringPart {
            never_matched: campaign.steering.never_matched(),
            scripts: &campaign.steering.routines,
        }),
        aim: campaign.aim.as_ref(),
        history: campaign.history.as_ref(),
        phones: campaign.phones.iter().map(phone_row).collect(),
        warnings: &summary.warnings,
        coverage: campaign.coverage(),
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

fn crash_row<'c>(
    campaign: &'c Campaign,
    summary: &Summary,
    distinct: &'c DistinctCrash,
) -> CrashRow<'c> {
    let crash = &distinct.best.crash;
    let route = distinct.route.as_ref();
    let total = route.map(Route::total).unwrap_or_default();
    let devices = route.iter().flat_map(|route| &route.tallies).map(|(&phone, &tally)| {
        let phone = &campaign.phones[phone];
        ReplayDevice {
            name: phone.name(),
            model: &phone.info.model,
            api_level: phone.info.api_level,
            tally,
        }
    });
    CrashRow {
        kind: crash.kind,
        severity: crash.kind.severity(),
        signature: crash.signature,
        former_signature: crash.former_signature,
        muted: summary.in_folder(&distinct.folder()).and_then(|finding| finding.muted.clone()),
        happens_on: route.iter().flat_map(|route| &route.happens_on).collect(),
        not_on: route.iter().flat_map(|route| &route.not_on).collect(),
        status: summary.novelty(&distinct.folder()),
        regression: summary.history.as_ref().map(|it| it.regressions.contains(&distinct.folder())),
        occurrences: distinct.occurrences,
        reproduced: (total.attempts > 0).then_some(total.reproductions > 0),
        replay_steps: route.filter(|route| route.reproduces()).map(|route| route.steps.len()),
        replay_verdict: route.map_or(ReplayVerdict::Untried, Route::verdict),
        replay_attempts: total.attempts,
        replay_reproductions: total.reproductions,
        replay_devices: devices.collect(),
        replay_file: route.map(|_| format!("{}/{REPLAY_FILE}", distinct.folder())),
        error: &crash.error,
        message: &crash.message,
        location: crash.location.as_deref(),
        heat: distinct.heat.as_ref(),
        first_at_ms: distinct.first_ms,
        folder: distinct.folder(),
        phones: distinct.phones.iter().map(|&phone| campaign.phones[phone].name()).collect(),
    }
}

fn phone_row(phone: &Phone) -> PhoneRow<'_> {
    let last = phone.shards.last();
    PhoneRow {
        name: phone.name(),
        host: phone.host.as_deref(),
        serial: &phone.info.serial,
        model: &phone.info.model,
        api_level: phone.info.api_level,
        simulated: phone.info.simulated_app.is_some(),
        jvm: phone.info.is_jvm,
        strategy: last.map(|shard| shard.strategy),
        driver: phone.driver(),
        steps: phone.steps(),
        crash_occurrences: phone.crashes,
        ended: last.map(|shard| shard.ended()),
        end_detail: last.and_then(|shard| shard.end_detail()),
        incidents: &phone.incident_counts,
        traces: phone.shards.iter().map(|shard| shard.file.as_str()).collect(),
    }
}
