//! A crash's folder: what a developer attaches to a bug report.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tapswarm_core::Action;

use crate::digest::{Campaign, DistinctCrash, EvidenceStep};
use crate::words;

pub fn write(campaign: &Campaign, crash: &DistinctCrash, folder: &Path) -> io::Result<()> {
    let as_file = |text: &str| format!("{}\n", text.trim_end_matches('\n'));
    fs::create_dir(folder)?;
    fs::write(folder.join("stack.txt"), as_file(&crash.best.crash.stack))?;
    if !crash.best.log.is_empty() {
        fs::write(folder.join("log.txt"), as_file(&crash.best.log))?;
    }
    fs::write(folder.join("steps.txt"), story(campaign, crash))?;
    for (number, step) in (1..).zip(&crash.best.steps) {
        if let Some((source, name)) = step.picture.as_ref().zip(picture_name(number, step)) {
            io::copy(&mut File::open(source)?, &mut File::create(folder.join(name))?)?;
        }
    }
    Ok(())
}

/// Those that [`write`] writes.
pub fn file_names(crash: &DistinctCrash) -> impl Iterator<Item = String> {
    let log = (!crash.best.log.is_empty()).then_some("log.txt");
    let pictures = (1..).zip(&crash.best.steps).filter_map(|(number, it)| picture_name(number, it));
    ["stack.txt", "steps.txt"].into_iter().chain(log).map(str::to_owned).chain(pictures)
}

/// The name of a step's screenshot in the crash's folder; `number` counts from 1.
pub fn picture_name(number: usize, step: &EvidenceStep) -> Option<String> {
    let is_png = step.picture.as_ref()?.extension().is_some_and(|extension| extension == "png");
    Some(format!("step-{number:02}.{}", if is_png { "png" } else { "jpg" }))
}

/// Where and when the crash happened, and the steps before it.
pub fn story(campaign: &Campaign, distinct: &DistinctCrash) -> String {
    let best = &distinct.best;
    let phone = &campaign.phones[best.phone];
    let mut lines = vec![
        distinct.known().title(),
        match distinct.occurrences {
            0 => "Seen only in an earlier campaign's replay.".to_owned(),
            times => format!(
                "Seen {} on {}.",
                words::counted(times, "time"),
                words::counted(distinct.phones.len(), "phone")
            ),
        },
        format!(
            "This one: {} ({}, API {}), {} into the campaign, in {}.",
            words::line(&phone.name()),
            words::line(&phone.info.model),
            phone.info.api_level,
            words::duration(best.at_ms),
            words::line(&best.trace)
        ),
    ];
    lines.extend(phone.info.is_jvm.then(|| words::FROM_JVM_PHONES.to_owned()));
    lines.extend([String::new(), steps_heading(distinct).to_owned()]);
    for (number, recent) in (1..).zip(&best.steps) {
        let step = &recent.step;
        lines.push(format!("{number:2}. {}", words::action(&step.action, step.target.as_deref())));
        let activity = recent.state.map(|state| &campaign.graph.states[state].activity);
        let place = if let Action::Swipe { from, to } = step.action {
            Some(format!("from ({}, {}) to ({}, {})", from.x, from.y, to.x, to.y))
        } else {
            let landing = step.action.landing().filter(|_| step.target.is_some());
            landing.map(|at| format!("at ({}, {})", at.x, at.y))
        };
        let details = [
            activity
                .filter(|name| !name.is_empty())
                .map(|name| format!("in {}", words::line(name))),
            place,
            picture_name(number, recent).map(|name| format!("see {name}")),
            words::outcome(&step.outcome).map(|outcome| format!("then {outcome}")),
        ];
        let details: Vec<_> = details.into_iter().flatten().collect();
        if !details.is_empty() {
            lines.push(format!("    {}", details.join(", ")));
        }
    }
    lines.join("\n") + "\n"
}

pub fn steps_heading(distinct: &DistinctCrash) -> &'static str {
    if distinct.best.steps.is_empty() {
        "No step was recorded before it."
    } else if distinct.best.starts_at_launch() {
        "Every step since the app was launched:"
    } else {
        "The last steps before it:"
    }
}
