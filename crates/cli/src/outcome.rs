//! Tells how a campaign ended, and picks the exit status.

use std::path::Path;

use tapswarm_coordinator::{CampaignStatus, Ending};
use tapswarm_report::{Summary, Verdict};

use crate::exit::{Exit, Failure};
use crate::progress::counted;
use crate::terminal;

const LISTED_CRASHES: usize = 20;

/// `dir` is where the results lie, if they are on this machine. A campaign that failed or was
/// cancelled never counts as clean.
pub fn present(status: &CampaignStatus, dir: Option<&Path>) -> Result<Exit, Failure> {
    let exit = status.summary.as_ref().map(|summary| present_summary(summary, dir)).transpose();
    let shortfall = match status.ending {
        Some(Ending::Completed) => {
            if !status.note.is_empty() {
                terminal::tell(format_args!("warning: {}", status.note));
            }
            return exit?.ok_or_else(|| Failure::trouble("the campaign left no report"));
        }
        Some(Ending::Cancelled) => "the campaign was cancelled before its budget was spent",
        Some(Ending::Failed) | None => &status.note,
    };
    if matches!(exit, Ok(Some(Exit::Crashes))) {
        terminal::tell(format_args!("warning: {shortfall}"));
        return Ok(Exit::Crashes);
    }
    Err(Failure::trouble(shortfall))
}

pub fn present_summary(summary: &Summary, dir: Option<&Path>) -> Result<Exit, Failure> {
    for warning in &summary.warnings {
        terminal::tell(format_args!("warning: {warning}"));
    }
    let mut lines = vec![format!(
        "{}, {}, {} of {}",
        counted(summary.steps, "step", "steps"),
        counted(summary.states as u64, "state", "states"),
        summary.activities_visited,
        counted(summary.activities_total as u64, "activity", "activities"),
    )];
    lines.extend(summary.simulator.map(|score| {
        format!(
            "the simulator counted {} of {} screens and {} of {} crashes",
            score.screens_seen, score.screens_total, score.crashes_triggered, score.crashes_total
        )
    }));
    lines.push(counted(summary.crashes.len() as u64, "distinct crash", "distinct crashes"));
    for crash in summary.crashes.iter().take(LISTED_CRASHES) {
        let place = crash.location.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        lines.push(format!("  {:>4}× {:<6} {}{place}", crash.occurrences, crash.kind, crash.error));
    }
    if summary.crashes.len() > LISTED_CRASHES {
        lines.push(format!("  and {} more", summary.crashes.len() - LISTED_CRASHES));
    }
    lines.extend(dir.map(|dir| format!("report: {}", dir.join("report.html").display())));
    terminal::print(lines.join("\n"))?;
    match &summary.verdict {
        Verdict::Clean => Ok(Exit::Clean),
        Verdict::Crashes => Ok(Exit::Crashes),
        Verdict::CouldNotExplore { reason } => {
            Err(Failure::trouble(format!("the app could not be explored: {reason}")))
        }
    }
}
