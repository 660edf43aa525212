//! The body of a notice. Slack shows its `text`, and ignores the other keys.

use serde_json::{Value, json};
use tapswarm_api::json::campaign_json;
use tapswarm_protocol::{CampaignStatus, CrashSummary, Ending};
use tapswarm_report::headline;

/// For each list in the text. The other keys have them all.
const MAX_LINES: usize = 5;

pub(super) fn body(status: &CampaignStatus) -> Value {
    let history = status.summary.as_ref().and_then(|summary| summary.history.as_ref());
    let findings = |folders: Option<&Vec<String>>| -> Vec<&CrashSummary> {
        let all = status.summary.iter().flat_map(|it| it.crashes.iter().chain(&it.findings));
        all.filter(|it| it.muted.is_none() && folders.is_some_and(|own| own.contains(&it.folder)))
            .collect()
    };
    let (new, returned) =
        (findings(history.map(|it| &it.new)), findings(history.map(|it| &it.regressions)));
    let fixed = history.map(|history| history.fixed.clone()).unwrap_or_default();

    let build =
        history.map(|history| format!(", build {}", code(&history.build))).unwrap_or_default();
    let branch = if status.spec.origin.is_branch { " (a branch)" } else { "" };
    let result = match (&status.summary, status.ending) {
        (_, Some(Ending::Cancelled)) => "The campaign was cancelled".to_owned(),
        (Some(summary), Some(Ending::Completed)) => headline(summary),
        _ => format!("The campaign failed: {}", code(&status.note)),
    };
    let (package, team) = (code(status.spec.package.as_str()), code(status.spec.team.as_str()));
    let mut lines =
        vec![format!("tapswarm on {package}{build}{branch}, for the team {team}: {result}.")];
    let titles = |findings: &[&CrashSummary]| Vec::from_iter(findings.iter().map(|it| title(it)));
    for (word, titles) in
        [("Came back", titles(&returned)), ("New", titles(&new)), ("Fixed", fixed.clone())]
    {
        lines.extend(
            titles.iter().take(MAX_LINES).map(|title| format!("• {word}: {}", code(title))),
        );
        lines.extend(
            (titles.len() > MAX_LINES).then(|| format!("• and {} more", titles.len() - MAX_LINES)),
        );
    }
    lines.push(format!("To get the results, run `tapswarm fetch {}`.", status.id));
    json!({
        "format": 1,
        "event": "campaign_finished",
        "text": lines.join("\n"),
        "campaign": campaign_json(status),
        "branch": status.spec.origin.is_branch,
        "new": new,
        "returned": returned,
        "fixed": fixed,
    })
}

fn title(finding: &CrashSummary) -> String {
    match &finding.location {
        Some(location) => format!("{} at {location}", finding.error),
        None => finding.error.clone(),
    }
}

/// Slack takes `<` for the start of a link or a mention even in a code span.
fn code(text: &str) -> String {
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("`{}`", escaped.replace('`', "'").replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_apps_text_cannot_mention_anyone_or_leave_its_span() {
        assert_eq!(super::code("`<!channel>\n&"), "`'&lt;!channel&gt; &amp;`");
    }
}
