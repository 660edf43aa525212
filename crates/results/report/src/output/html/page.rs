//! Fills the page's template. All that is text is rendered here, and reads without the script.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

use askama::Template;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};
use tapswarm_core::CrashKind;

use super::data::PageData;
use crate::digest::{
    Campaign, DistinctCrash, EvidenceStep, Hotspots, Overlap, PackageCoverage, Phone,
    ReplayVerdict, Route, TraceFiles,
};
use crate::output::{evidence, replay};
use crate::{CodeSummary, Summary, words};

const MAX_CRASHES: usize = 500;
const MAX_STACK_CHARS: usize = 8000;
const MAX_LOG_CHARS: usize = 6000;
/// The end of the year 9999, beyond which RFC 3339 has no dates.
const MAX_UNIX_MS: u64 = 253_402_300_799_000;

const STYLE: &str = concat!(
    include_str!("../../../assets/page.css"),
    include_str!("../../../assets/crashes.css"),
    include_str!("../../../assets/graph.css"),
);
const SCRIPT: &str = concat!(
    include_str!("../../../assets/common.js"),
    include_str!("../../../assets/tables.js"),
    include_str!("../../../assets/wireframe.js"),
    include_str!("../../../assets/chart.js"),
    include_str!("../../../assets/crashes.js"),
    include_str!("../../../assets/graph-model.js"),
    include_str!("../../../assets/graph-layout.js"),
    include_str!("../../../assets/graph-paint.js"),
    include_str!("../../../assets/graph-view.js"),
    include_str!("../../../assets/graph-panel.js"),
    include_str!("../../../assets/main.js"),
);

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'c> {
    campaign: &'c Campaign,
    summary: &'c Summary,
    crashes: &'c [&'c DistinctCrash],
    opened: Option<&'c DistinctCrash>,
    data: PageData,
    style: Inline,
    script: Inline,
}

/// A style sheet or script, and the hash by which the page's policy allows it and nothing else.
struct Inline {
    text: String,
    sha256: String,
}

struct VisitedActivity<'c> {
    name: &'c str,
    states: u64,
    first_ms: u64,
}

pub fn write(
    campaign: &Campaign,
    summary: &Summary,
    files: &TraceFiles,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut crashes = campaign.crashes.all();
    crashes.sort_by_cached_key(|crash| !is_new(summary, crash));
    crashes.truncate(MAX_CRASHES);
    let page = Page {
        campaign,
        summary,
        crashes: &crashes,
        opened: crashes.iter().copied().find(|crash| needs_a_look(summary, crash)),
        data: PageData::of(campaign, &crashes, files),
        style: Inline::of(STYLE),
        script: Inline::of(SCRIPT),
    };
    page.write_into(out)
}

/// A regression is new too. A muted finding is not, since nobody has to act on it.
fn is_new(summary: &Summary, crash: &DistinctCrash) -> bool {
    let standing = summary.in_folder(&crash.folder()).and_then(|it| summary.standing(it));
    matches!(standing, Some("new" | "regression"))
}

fn muted<'s>(summary: &'s Summary, crash: &DistinctCrash) -> Option<&'s str> {
    summary.in_folder(&crash.folder())?.muted.as_deref()
}

/// Whether the campaign was compared with a baseline or a history.
fn is_compared(summary: &Summary) -> bool {
    summary.baseline.is_some() || summary.history.is_some()
}

/// The page opens the first such crash. A known one needs no look.
fn needs_a_look(summary: &Summary, crash: &DistinctCrash) -> bool {
    crash.is_crash()
        && muted(summary, crash).is_none()
        && (!is_compared(summary) || is_new(summary, crash))
}

impl Inline {
    fn of(source: &str) -> Self {
        // Browsers hash the text after dropping the CRs that a Windows checkout adds.
        let text = source.replace('\r', "");
        Self { sha256: STANDARD.encode(Sha256::digest(&text)), text }
    }
}

impl Page<'_> {
    fn headline(&self) -> String {
        words::headline(self.summary)
    }

    /// Nothing where users' visits fit no activity, which a warning tells.
    fn hotspots(&self) -> Option<&Hotspots> {
        self.campaign.hotspots.as_ref().filter(|hotspots| hotspots.count() > 0)
    }

    fn label(&self) -> Option<String> {
        self.campaign.origin()?.build.as_ref().map(ToString::to_string)
    }

    fn overlaps(&self) -> Vec<(&'static str, Overlap<'_>)> {
        let crowd = &self.campaign.crowd;
        let screens = crowd.screen_overlap().map(|overlap| ("screens", overlap));
        screens.into_iter().chain(crowd.overlap().map(|overlap| ("activities", overlap))).collect()
    }

    fn list_title(&self) -> &'static str {
        match (self.summary.crashes.is_empty(), self.summary.findings.is_empty()) {
            (_, true) => "Crashes",
            (true, false) => "Findings",
            (false, false) => "Crashes and other findings",
        }
    }

    fn new_crashes(&self) -> usize {
        self.crashes.iter().filter(|it| it.is_crash() && is_new(self.summary, it)).count()
    }

    fn opens(&self, crash: &DistinctCrash) -> bool {
        self.opened.is_some_and(|opened| std::ptr::eq(opened, crash))
    }

    fn occurrences(&self) -> u64 {
        self.summary.crashes.iter().map(|crash| crash.occurrences).sum()
    }

    fn started(&self) -> Option<String> {
        let unix_ms = self.campaign.header.started_unix_ms.filter(|&ms| ms <= MAX_UNIX_MS)?;
        let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(unix_ms));
        Some(time.to_string().replace('T', " ").replace('Z', " UTC"))
    }

    fn simulated_phones(&self) -> usize {
        self.campaign.phones.iter().filter(|phone| phone.info.simulated_app.is_some()).count()
    }

    fn code(&self) -> Option<CodeSummary> {
        self.summary.jvm?.code
    }

    /// Those with the most methods left come first.
    fn packages(&self) -> Vec<PackageCoverage<'_>> {
        let mut packages: Vec<_> =
            self.campaign.code.iter().flat_map(|code| code.by_package()).collect();
        packages.sort_by_key(|package| {
            Reverse(package.code.methods_total - package.code.methods_covered)
        });
        packages
    }

    fn visited_activities(&self) -> Vec<VisitedActivity<'_>> {
        let mut states = BTreeMap::<&str, u64>::new();
        for state in &self.campaign.graph.states {
            *states.entry(&state.activity).or_default() += 1;
        }
        let activities = self.campaign.graph.activities.iter();
        activities
            .map(|(name, &first_ms)| {
                let states = states.get(name.as_str()).copied().unwrap_or_default();
                VisitedActivity { name, states, first_ms }
            })
            .collect()
    }

    /// An activity's name as the manifest would give it.
    fn relative<'n>(&self, activity: &'n str) -> &'n str {
        let rest = activity.strip_prefix(self.campaign.header.package.as_str());
        rest.filter(|rest| rest.starts_with('.')).unwrap_or(activity)
    }

    fn activity_of(&self, step: &EvidenceStep) -> &str {
        let Some(state) = step.state.map(|state| &self.campaign.graph.states[state]) else {
            return "";
        };
        let screens = self.campaign.screens.iter().filter(|_| self.summary.activities_visited == 1);
        let mut shown = screens.filter(|screen| screen.states.contains(&state.id));
        shown.next().map_or(short_name(&state.activity), |screen| &screen.name)
    }

    fn phone_of(&self, crash: &DistinctCrash) -> &Phone {
        &self.campaign.phones[crash.best.phone]
    }
}

/// A bar and its percentage, as markup. It holds only numbers.
fn share(&covered: &u64, &total: &u64) -> String {
    if total == 0 {
        return "–".to_owned();
    }
    let percent = words::percent(covered as f64 / total as f64);
    format!(
        r#"<span class="share"><progress aria-hidden="true" value="{covered}" max="{total}"></progress><span>{percent}</span></span>"#
    )
}

fn kind_label(crash: &DistinctCrash) -> &'static str {
    match crash.best.crash.kind {
        CrashKind::Java => "Java",
        CrashKind::Native => "Native",
        CrashKind::Anr => "ANR",
        CrashKind::Invariant => "Rule",
        CrashKind::Dart => "Dart",
        CrashKind::Javascript => "Script",
        CrashKind::Death => "Death",
        CrashKind::Leak => "Leak",
        CrashKind::LostInput => "Input",
        CrashKind::StrictMode => "Strict",
        CrashKind::UnlabelledTarget => "Label",
        CrashKind::SmallTarget => "Size",
    }
}

fn short_name(activity: &str) -> &str {
    activity.rsplit('.').next().unwrap_or_default()
}

fn verdict_class(route: &Route) -> &'static str {
    match route.verdict() {
        ReplayVerdict::Always => "always",
        ReplayVerdict::Flaky => "flaky",
        ReplayVerdict::Never | ReplayVerdict::Untried => "unproven",
    }
}

/// Short enough for the list of crashes.
fn replay_label(crash: &DistinctCrash) -> Option<String> {
    let replay = crash.route.as_ref()?.summary()?;
    let score = format!("{} of {}", replay.reproductions, replay.attempts);
    Some(match replay.reproductions {
        0 => format!("did not replay, {score}"),
        _ => format!("replays in {}, {score}", words::counted(replay.steps, "step")),
    })
}

fn has_listed_replay(crash: &DistinctCrash) -> bool {
    crash.route.as_ref().is_some_and(Route::is_listed)
}

/// Texts, and then pictures.
fn file_names(crash: &DistinctCrash) -> [Vec<String>; 2] {
    let of_replay = crash.route.iter().flat_map(replay::file_names);
    let all =
        ["issue.md".to_owned()].into_iter().chain(of_replay).chain(evidence::file_names(crash));
    let (pictures, texts) = all.partition(|name| name.ends_with(".png") || name.ends_with(".jpg"));
    [texts, pictures]
}

fn step_words(recent: &EvidenceStep) -> String {
    words::action(&recent.step.action, recent.step.target.as_deref())
}

fn stack(crash: &DistinctCrash) -> String {
    words::cut(&crash.best.crash.stack, MAX_STACK_CHARS)
}

/// The end, which is nearest to the crash.
fn log(crash: &DistinctCrash) -> String {
    let log = &crash.best.log;
    match log.char_indices().nth_back(MAX_LOG_CHARS) {
        Some((start, _)) => format!("…{}", &log[start..]),
        None => log.clone(),
    }
}
