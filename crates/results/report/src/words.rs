//! Actions, outcomes and numbers as people read them.

use std::fmt::Display;

use tapswarm_core::trace::Outcome;
use tapswarm_core::{Action, ActionKind};

use crate::{CrashSummary, Summary, Verdict};

const MAX_LINE_CHARS: usize = 300;

pub const FROM_JVM_PHONES: &str = "These results came from JVM phones: the app's own code ran on Android's framework, with no device.";

/// Outside text that is fit for one line of a terminal, a title or a table.
pub fn line(text: &str) -> String {
    let spaced = |c: char| if c.is_control() { ' ' } else { c };
    cut(text.trim(), MAX_LINE_CHARS).chars().map(spaced).collect()
}

/// The first `limit` characters, and an ellipsis if there were more.
pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn action(action: &Action, target: Option<&str>) -> String {
    let point = || action.landing().map(|at| format!("({}, {})", at.x, at.y));
    let place = target.map(line).or_else(point).unwrap_or_default();
    if *action == Action::Launch {
        return "Launch the app".to_owned();
    }
    if let Action::Text { at, ref text } = *action {
        return Action::Text { at, text: cut(text, MAX_LINE_CHARS) }.words(&place);
    }
    let words = action.words(&place);
    if action.kind() == ActionKind::Open { line(&words) } else { words }
}

pub fn headline(summary: &Summary) -> String {
    let count = |wanted: &dyn Fn(&CrashSummary) -> bool| {
        summary.crashes.iter().filter(|it| wanted(it)).count()
    };
    let muted = count(&|crash| crash.muted.is_some());
    let new = count(&|it| it.muted.is_none() && summary.novelty(&it.folder) == Some("new"));
    let regressions = count(&|crash| summary.standing(crash) == Some("regression"));
    let unmuted = summary.crashes.len() - muted;
    let has_baseline = summary.baseline.is_some() || summary.has_history_as_baseline();
    let known = unmuted - new;
    let crashes = match (&summary.verdict, has_baseline, unmuted) {
        (Verdict::CouldNotExplore { .. }, ..) => return "Could not explore the app".to_owned(),
        _ if summary.crashes.is_empty() => "No crashes found".to_owned(),
        (_, true, _) if new == 0 => format!("No new crashes, {} known", number(known)),
        (_, true, _) if new == 1 => format!("1 new crash, {} known", number(known)),
        (_, true, _) => format!("{} new crashes, {} known", number(new), number(known)),
        (_, false, 0) => "No crashes that fail the job".to_owned(),
        (_, false, 1) => "1 crash found".to_owned(),
        (_, false, all) => format!("{} distinct crashes found", number(all)),
    };
    let failing = summary.findings.iter().filter(|finding| summary.fails_on(finding)).count();
    let regressions =
        (regressions > 0).then(|| format!(", with {}", counted(regressions, "regression")));
    let muted = (muted > 0).then(|| format!(", {} muted", number(muted)));
    let failing = (failing > 0)
        .then(|| format!(", and the job fails on {}", counted(failing, "other finding")));
    [crashes].into_iter().chain(regressions).chain(muted).chain(failing).collect()
}

/// Nothing where the app simply showed its next screen.
pub fn outcome(outcome: &Outcome) -> Option<String> {
    match outcome {
        Outcome::Screen(_) => None,
        Outcome::Foreign(package) => Some(format!("{} came to the front", line(package))),
        Outcome::Closed => Some("the app closed".to_owned()),
        Outcome::Crashed => Some("the app crashed".to_owned()),
        Outcome::Unknown => Some("the screen could not be read".to_owned()),
    }
}

pub fn duration(ms: u64) -> String {
    let seconds = ms / 1000;
    match seconds {
        0..10 => format!("{seconds}.{} s", ms % 1000 / 100),
        10..60 => format!("{seconds} s"),
        60..3600 if seconds.is_multiple_of(60) => format!("{} min", seconds / 60),
        60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// With commas between the thousands.
pub fn number(count: impl Display) -> String {
    let mut digits = count.to_string();
    for end in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(end, ',');
    }
    digits
}

pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.001 { "<0.1%".to_owned() } else { format!("{:.1}%", share * 100.0) }
}

/// `1 phone`, `2 phones`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = number(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// One word of a POSIX shell, whatever the text holds.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:+,@".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
