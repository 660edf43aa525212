//! Tells how a campaign ended, and picks the exit status.

use std::path::Path;

use tapswarm_protocol::{CampaignStatus, Ending, JvmSummary};
use tapswarm_report::{ReplaySummary, Summary, Verdict};

use crate::exit::{Exit, Failure};
use crate::progress::counted;
use crate::runtime::Interruption;
use crate::terminal;

const LISTED_CRASHES: usize = 20;

/// A campaign that failed or was cancelled is never clean, unless Ctrl-C cancelled it: whoever
/// presses that has seen enough, unlike a CI server that ends a job.
pub fn judge(status: &CampaignStatus, interruption: Option<Interruption>) -> Result<Exit, Failure> {
    let shortfall = match status.ending {
        Some(Ending::Completed) => None,
        Some(Ending::Cancelled) if interruption == Some(Interruption::CtrlC) => None,
        Some(Ending::Cancelled) => Some("the campaign was cancelled before its budget was spent"),
        Some(Ending::Failed) | None => Some(status.note.as_str()),
    };
    match (status.summary.as_ref().map(verdict), shortfall) {
        (Some(exit @ Ok(Exit::Crashes)), _) | (Some(exit), None) => {
            if let Some(warning) = shortfall.or(Some(&status.note)).filter(|note| !note.is_empty())
            {
                terminal::tell(format_args!("warning: {warning}"));
            }
            exit
        }
        (_, shortfall) => Err(Failure::trouble(shortfall.unwrap_or("no step was taken"))),
    }
}

pub fn warn(summary: &Summary) {
    for warning in &summary.warnings {
        terminal::tell(format_args!("warning: {warning}"));
    }
}

/// `dir` is where the results lie, if they are on this machine.
pub fn present(summary: &Summary, dir: Option<&Path>) -> Result<(), Failure> {
    warn(summary);
    let mut lines = vec![format!(
        "{}, {}, {}, {} of {}",
        counted(summary.steps, "step", "steps"),
        counted(summary.states as u64, "state", "states"),
        counted(summary.screens, "screen", "screens"),
        summary.activities_visited,
        counted(summary.activities_total as u64, "activity", "activities"),
    )];
    lines.extend(summary.simulator.map(|score| {
        format!(
            "the simulator counted {} of {} screens and {} of {} crashes",
            score.screens_seen, score.screens_total, score.crashes_triggered, score.crashes_total
        )
    }));
    lines.extend(summary.jvm.into_iter().flat_map(jvm_words));
    lines.push(counted(summary.crashes.len() as u64, "distinct crash", "distinct crashes"));
    let mut crashes: Vec<_> = summary.crashes.iter().collect();
    crashes.sort_by_key(|crash| !summary.fails_on(crash));
    for crash in crashes.iter().take(LISTED_CRASHES) {
        let novelty = summary.standing(crash).map(|word| format!("{word}: ")).unwrap_or_default();
        let place = crash.location.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        lines.push(format!(
            "  {:>4}× {:<6} {novelty}{}{place}",
            crash.occurrences, crash.kind, crash.error
        ));
        lines.extend(crash.replay.map(|replay| format!("{:15}{}", "", replay_words(replay))));
    }
    if summary.crashes.len() > LISTED_CRASHES {
        lines.push(format!("  and {} more", summary.crashes.len() - LISTED_CRASHES));
    }
    if !summary.findings.is_empty() {
        lines.push(counted(summary.findings.len() as u64, "other finding", "other findings"));
    }
    for finding in
        summary.findings.iter().filter(|finding| summary.fails_on(finding)).take(LISTED_CRASHES)
    {
        lines.push(format!("  fails the job: {}: {}", finding.kind, finding.error));
    }
    let not_seen =
        summary.baseline.iter().flat_map(|baseline| &baseline.not_seen).take(LISTED_CRASHES);
    lines.extend(not_seen.map(|line| format!("only in the baseline: {line}")));
    let fixed = summary.history.iter().flat_map(|history| &history.fixed).take(LISTED_CRASHES);
    lines.extend(fixed.map(|title| format!("fixed in this build: {title}")));
    lines.extend(dir.map(|dir| format!("report: {}", dir.join("report.html").display())));
    terminal::print(lines.join("\n"))
}

fn jvm_words(JvmSummary { code, unsupported }: JvmSummary) -> Vec<String> {
    let mut lines = vec!["these results are from JVM phones, not from real ones".to_owned()];
    lines.extend(code.map(|code| format!("code covered: {code}")));
    if unsupported > 0 {
        let things = counted(unsupported, "thing", "things");
        lines.push(format!(
            "unsupported: the app needed {things} that JVM phones lack; see the report"
        ));
    }
    lines
}

fn replay_words(ReplaySummary { steps, attempts, reproductions }: ReplaySummary) -> String {
    let length = match steps {
        0 => "on launch".to_owned(),
        _ => format!("in {}", counted(steps, "step", "steps")),
    };
    match reproductions {
        0 => format!("did not replay, 0 of {attempts} attempts"),
        _ if reproductions < attempts => {
            format!("replays {length}, {reproductions} of {attempts} attempts: flaky")
        }
        _ => format!("replays {length}, {reproductions} of {attempts} attempts"),
    }
}

pub fn verdict(summary: &Summary) -> Result<Exit, Failure> {
    match &summary.verdict {
        Verdict::Clean => Ok(Exit::Clean),
        Verdict::Crashes if summary.passes() => Ok(Exit::Clean),
        Verdict::Crashes => Ok(Exit::Crashes),
        Verdict::CouldNotExplore { reason } => {
            Err(Failure::trouble(format!("the app could not be explored: {reason}")))
        }
    }
}
