//! `junit.xml`, for the test view of a CI server.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{evidence, replay};
use crate::digest::{Campaign, DistinctCrash};
use crate::{Summary, Verdict, words};

/// Well below the 10 MB at which libxml2, and so many CI servers, refuse a text.
const MAX_STACK_CHARS: usize = 64_000;

pub fn write(campaign: &Campaign, summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let package = campaign.header.package.as_str();
    let duration = Duration::from_millis(campaign.timeline.end_ms());
    let mut suite = TestSuite::new(package);
    suite.set_time(duration).add_properties(
        [
            ("phones", campaign.phones.len().to_string()),
            ("steps", summary.steps.to_string()),
            ("states", summary.states.to_string()),
            ("screens", summary.screens.to_string()),
            ("activities_visited", summary.activities_visited.to_string()),
            ("activities_total", summary.activities_total.to_string()),
        ]
        .map(|(name, value)| quick_junit::Property::new(name, value)),
    );
    if let Some(jvm) = summary.jvm {
        suite.set_system_out(words::FROM_JVM_PHONES).add_property(("jvm", "true"));
        let code = jvm.code.into_iter().flat_map(|code| {
            [
                ("methods_covered", code.methods_covered),
                ("methods_total", code.methods_total),
                ("lines_covered", code.lines_covered),
                ("lines_total", code.lines_total),
            ]
        });
        for (name, count) in code.chain([("unsupported", jvm.unsupported)]) {
            suite.add_property(quick_junit::Property::new(name, count.to_string()));
        }
    }
    if !summary.warnings.is_empty() {
        suite.set_system_err(xml_text(&summary.warnings.join("\n")));
    }
    let case = |found: &DistinctCrash| {
        let finding = summary.in_folder(&found.folder()).filter(|finding| !finding.is_advisory)?;
        let mut case = failure(campaign, found);
        if !summary.fails_on(finding) {
            let why = finding.muted.as_ref().map(|reason| format!("muted: {reason}"));
            case.status = TestCaseStatus::skipped();
            case.status.set_message(xml_text(why.as_deref().unwrap_or("known from the baseline")));
        }
        Some(case)
    };
    let mut cases: Vec<_> = campaign.crashes.all().into_iter().filter_map(case).collect();
    match &summary.verdict {
        Verdict::Crashes => {}
        Verdict::CouldNotExplore { reason } => {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
            status.set_type(summary.verdict.into_str()).set_message(xml_text(reason));
            cases.insert(0, TestCase::new("exploration", status));
        }
        Verdict::Clean => cases.insert(0, TestCase::new("exploration", TestCaseStatus::success())),
    }
    for mut case in cases {
        case.set_classname(package);
        suite.add_test_case(case);
    }
    let mut report = Report::new("tapswarm");
    report.add_test_suite(suite).set_time(duration);
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn failure(campaign: &Campaign, distinct: &DistinctCrash) -> TestCase {
    let crash = &distinct.best.crash;
    let error = xml_text(&words::line(&crash.error));
    let message = if crash.message.is_empty() { &crash.error } else { &crash.message };
    let replay = distinct.route.as_ref().map(|route| {
        if route.is_listed() {
            replay::story(campaign, distinct, route) + "\n"
        } else {
            replay::standing(campaign, route) + "\n\n"
        }
    });
    let description = format!(
        "{}\n\n{}{}\nEvidence: {}/",
        words::cut(crash.stack.trim_end(), MAX_STACK_CHARS),
        replay.unwrap_or_default(),
        evidence::story(campaign, distinct),
        distinct.folder()
    );
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_type(&error)
        .set_message(xml_text(&words::line(message)))
        .set_description(xml_text(&description));
    // No line number in the name: CI servers follow a case from build to build by it.
    TestCase::new(format!("{error} [{}]", distinct.name()), status)
}

/// quick-junit keeps U+FFFE and U+FFFF, which XML forbids, and its removal of terminal escapes
/// also takes tabs, and all that follows an escape which is never closed.
fn xml_text(text: &str) -> String {
    let is_unfit = |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('\t', "    ").replace('\r', "").replace(is_unfit, "\u{fffd}")
}
