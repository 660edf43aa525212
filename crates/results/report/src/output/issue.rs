//! `issue.md`: one finding, ready to paste into a tracker.

use std::collections::BTreeMap;

use super::markdown::code;
use super::{evidence, replay};
use crate::digest::{Campaign, DistinctCrash, Route};
use crate::words;

/// With the command's limit, they keep the file under the 65,536 characters of an issue on GitHub.
const MAX_STACK_CHARS: usize = 12_000;
const MAX_STEPS: usize = 50;
const MAX_PHONE_KINDS: usize = 20;

pub fn text(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    let crash = &distinct.best.crash;
    let seen = match distinct.occurrences {
        0 => "It came in the replay of an earlier campaign's steps.".to_owned(),
        times => format!("It came {} while exploring.", words::counted(times, "time")),
    };
    let mut parts = vec![
        format!("# {}", code(&distinct.known().title())),
        format!(
            "tapswarm found this in {}. {seen} Its kind is `{}`, and its signature is `{}`.",
            code(campaign.header.package.as_str()),
            crash.kind,
            crash.signature
        ),
        format!("## Steps\n\n{}", steps(campaign, distinct)),
        format!("## Stack\n\n{}", block("text", &words::cut(&crash.stack, MAX_STACK_CHARS))),
        format!("## Phones\n\n{}", phones(campaign, distinct)),
        format!("## Builds\n\n{}", builds(campaign, distinct)),
    ];
    if let Some(route) = &distinct.route {
        parts.push(format!("## Replay\n\n{}", command(campaign, distinct, route)));
    }
    parts.join("\n\n") + "\n"
}

fn steps(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    let (heading, mut steps, standing) = match distinct.route.as_ref().filter(|it| it.is_listed()) {
        Some(route) => {
            let scripts = campaign.steering.scripts_that_ran();
            let scripts =
                scripts.iter().map(|name| format!("Run the script {name:?} when it is due"));
            let steps = route.steps.iter().map(|step| step.words.clone());
            let all = ["Launch the app".to_owned()].into_iter().chain(scripts).chain(steps);
            (String::new(), Vec::from_iter(all), Some(replay::standing(campaign, route)))
        }
        None => {
            let steps = distinct.best.steps.iter().map(|recent| &recent.step);
            let steps = steps.map(|step| words::action(&step.action, step.target.as_deref()));
            let standing = distinct.route.as_ref().map(|route| replay::standing(campaign, route));
            (format!("{}\n\n", evidence::steps_heading(distinct)), steps.collect(), standing)
        }
    };
    let more = steps.drain(MAX_STEPS.min(steps.len())..).count();
    let mut lines =
        Vec::from_iter((1..).zip(steps).map(|(n, step)| format!("{n}. {}", code(&step))));
    lines.extend((more > 0).then(|| format!("\nThe file `replay.txt` has {more} more steps.")));
    lines.extend(standing.map(|standing| format!("\n{}", code(&standing))));
    heading + &lines.join("\n")
}

fn phones(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    let mut kinds = BTreeMap::<_, usize>::new();
    for info in distinct.phones.iter().map(|&phone| &campaign.phones[phone].info) {
        let sort = match (info.is_jvm, &info.simulated_app) {
            (true, _) => "JVM phone",
            (_, Some(_)) => "simulated phone",
            _ => "phone",
        };
        *kinds.entry((&info.model, info.api_level, sort)).or_default() += 1;
    }
    let line = |((model, api_level, sort), count): ((&String, u32, &str), usize)| {
        format!("- {}, API {api_level}: {}", code(model), words::counted(count, sort))
    };
    let more = kinds.len().saturating_sub(MAX_PHONE_KINDS);
    let mut lines = Vec::from_iter(kinds.into_iter().take(MAX_PHONE_KINDS).map(line));
    lines.extend((more > 0).then(|| format!("- and {more} more kinds")));
    lines.join("\n")
}

fn builds(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    let build = campaign.build();
    let mut lines = vec![format!("- This build: {}", code(&build))];
    let version = campaign.version.as_ref().filter(|version| **version != build);
    lines.extend(version.map(|version| format!("- The app's version: {}", code(version))));
    lines.extend(campaign.story_of(distinct).map(|it| format!("- History: {}", code(&it.words()))));
    lines.join("\n")
}

fn command(campaign: &Campaign, distinct: &DistinctCrash, route: &Route) -> String {
    let (command, place) = replay::shareable_command(campaign, distinct, route);
    format!(
        "{place} It exits with 1 while the finding is there, and with 0 once it is gone. To check a \
         fix, put the fixed build's path in place of this one's.\n\n{}",
        block("sh", &command)
    )
}

/// Its fence is longer than any in the text, so an app's words cannot end it.
fn block(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
