//! `summary.md`, for a pull request or a CI job's page.

use std::io::{self, Write};

use crate::digest::{Campaign, DistinctCrash};
use crate::{CrashSummary, EventKind, Story, Summary, words};

/// Keeps the file under the 65,536 characters of a comment on GitHub.
const MAX_ROWS: usize = 20;

pub fn write(campaign: &Campaign, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "### tapswarm: {}\n", words::headline(summary))?;
    writeln!(
        out,
        "{} on {}: {}, {}, {}, {} of {} activities.",
        code(campaign.header.package.as_str()),
        words::counted(campaign.phones.len(), "phone"),
        words::counted(summary.steps, "step"),
        words::counted(summary.states, "state"),
        words::counted(summary.screens, "screen"),
        summary.activities_visited,
        summary.activities_total,
    )?;
    if campaign.phones.iter().any(|phone| phone.info.simulated_app.is_some()) {
        writeln!(out, "The phones were simulated.")?;
    }
    if let Some(jvm) = summary.jvm {
        writeln!(out, "{}", words::FROM_JVM_PHONES)?;
        jvm.code.iter().try_for_each(|covered| writeln!(out, "Exploring covered {covered}."))?;
    }
    if let Some(history) = &summary.history {
        writeln!(out, "The build is {}.", code(&history.build))?;
    }
    campaign.aim.iter().try_for_each(|aim| writeln!(out, "{}", aim.sentences()))?;
    list(out, "Why", summary.verdict.reason())?;
    let mut crashes = campaign.crashes.ranked();
    let standing = |crash: &DistinctCrash| summary.standing(summary.in_folder(&crash.folder())?);
    crashes.sort_by_cached_key(|crash| matches!(standing(crash), Some("known" | "muted")));
    if !crashes.is_empty() {
        writeln!(out, "\n| | Crash | Seen | Replay | Evidence |\n|---|---|---|---|---|")?;
    }
    for crash in crashes.iter().take(MAX_ROWS) {
        let kind = match standing(crash) {
            Some("new") => "**new**",
            Some("regression") => "**regression**",
            known => known.unwrap_or(crash.best.crash.kind.into_str()),
        };
        let replay = crash.route.as_ref().and_then(|route| route.summary()).map_or(
            "not tried".to_owned(),
            |replay| {
                format!(
                    "{}, {} of {}",
                    words::counted(replay.steps, "step"),
                    replay.reproductions,
                    replay.attempts
                )
            },
        );
        let title = code(&crash.known().title()).replace('|', "\\|");
        writeln!(
            out,
            "| {kind} | {title} | {}× | {replay} | {} |",
            crash.occurrences,
            code(&crash.folder())
        )?;
    }
    if crashes.len() > MAX_ROWS {
        writeln!(out, "\nAnd {} more.", crashes.len() - MAX_ROWS)?;
    }
    let finding = |finding: &CrashSummary| {
        let marks = summary
            .standing(finding)
            .into_iter()
            .chain(summary.fails_on(finding).then_some("fails the job"));
        let marks: String = marks.map(|mark| format!(", {mark}")).collect();
        format!(
            "{}{marks}: {} at {}",
            finding.kind,
            finding.error,
            finding.location.as_deref().unwrap_or("an unknown place")
        )
    };
    list(out, "Other findings", summary.findings.iter().map(finding))?;
    let muted = summary.crashes.iter().chain(&summary.findings);
    list(
        out,
        "Muted",
        muted.filter_map(|finding| Some(format!("{}: {}", finding.error, finding.muted.as_ref()?))),
    )?;
    let told =
        |story: &Story| format!("{}: {}", words::cut(&story.finding.title(), 150), story.words());
    if let Some(history) = &campaign.history {
        list(out, "Regressions", history.those(EventKind::Returned).map(told))?;
        list(out, "Fixed in this build", history.those(EventKind::Fixed).map(told))?;
    }
    if let Some(aim) = &campaign.aim {
        list(out, "Targets not reached", aim.targets_where(false))?;
        list(out, "Targets reached", aim.targets_where(true))?;
        let names = |ran| aim.changes_where(Some(ran)).into_iter().map(|change| &change.name);
        list(out, "Changes that did not run", names(false))?;
        list(out, "Changes that ran", names(true))?;
        let unmeasured = aim.changes_where(None).into_iter();
        list(
            out,
            "Changes that were not measured",
            unmeasured.map(|it| format!("{}: {}", it.name, aim.outcome(it))),
        )?;
    }
    if let Some(comparison) = &campaign.comparison {
        list(out, "In the baseline, and not here", comparison.summary().not_seen)?;
        for (heading, names) in comparison.screens().into_iter().chain(comparison.activities()) {
            list(out, heading, names)?;
        }
    }
    let limits = campaign.unsupported.ranked();
    let limits = limits.iter().map(|limit| format!("{}× {}", limit.occurrences, limit.unsupported));
    list(out, "Unsupported on JVM phones", limits)?;
    list(out, "Warnings", &summary.warnings)
}

fn list(
    out: &mut dyn Write,
    heading: &str,
    items: impl IntoIterator<Item: AsRef<str>>,
) -> io::Result<()> {
    let mut lines: Vec<_> = items.into_iter().map(|item| code(item.as_ref())).collect();
    if lines.len() > MAX_ROWS {
        let more = lines.drain(MAX_ROWS..).count();
        lines.push(format!("and {more} more"));
    }
    if lines.is_empty() {
        Ok(())
    } else {
        writeln!(out, "\n**{heading}**\n\n- {}", lines.join("\n- "))
    }
}

/// In a code span, an app's text cannot become a link, a mention or HTML.
pub(super) fn code(text: &str) -> String {
    format!("`{}`", words::line(text).replace('`', "'").replace('\\', "/"))
}
