//! The replay's files in a crash's folder, and the words that the other outputs share.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use serde::Serialize;
use tapswarm_core::Replay;

use super::{command, maestro};
use crate::digest::{Campaign, DistinctCrash, ReplayVerdict, Route, StepScreen, Tally, TraceFiles};
use crate::{REPLAY_FILE, words};

const MAX_NAMED_PHONES: usize = 5;

/// The tally tells `tapswarm replay` how many attempts it needs.
#[derive(Serialize)]
pub(super) struct ReplayFile<'r> {
    #[serde(flatten)]
    pub(super) replay: &'r Replay,
    #[serde(flatten)]
    pub(super) tally: Tally,
}

pub fn write(
    campaign: &Campaign,
    distinct: &DistinctCrash,
    files: &TraceFiles,
    folder: &Path,
) -> io::Result<()> {
    let Some(route) = &distinct.route else { return Ok(()) };
    let replay = campaign.replay_of(distinct, route);
    let json = serde_json::to_string_pretty(&ReplayFile { replay: &replay, tally: route.total() })?;
    fs::write(folder.join(REPLAY_FILE), json + "\n")?;

    let layout = |scene: &StepScreen| Some(files.screen(scene.screen?)?.layout);
    let layouts: Vec<_> = route.scenes.iter().map(layout).collect();
    let display = campaign.phones[route.phone].info.display;
    fs::write(folder.join("maestro.yaml"), maestro::flow(&replay, &layouts, display))?;

    fs::write(folder.join("replay.txt"), story(campaign, distinct, route))?;
    for (number, scene) in (1..).zip(&route.scenes) {
        if let Some((source, name)) = scene.picture.as_ref().zip(picture_name(number, scene)) {
            io::copy(&mut File::open(source)?, &mut File::create(folder.join(name))?)?;
        }
    }
    Ok(())
}

/// Those that [`write`] writes.
pub fn file_names(route: &Route) -> impl Iterator<Item = String> {
    let pictures = (1..).zip(&route.scenes).filter_map(|(number, it)| picture_name(number, it));
    ["replay.txt", REPLAY_FILE, "maestro.yaml"].map(str::to_owned).into_iter().chain(pictures)
}

fn picture_name(number: usize, scene: &StepScreen) -> Option<String> {
    Some(format!("replay-{number:02}.{}", scene.picture.as_ref()?.extension()?.display()))
}

pub fn story(campaign: &Campaign, distinct: &DistinctCrash, route: &Route) -> String {
    let mut lines = vec![standing(campaign, route), format!("{}:", heading(route))];
    lines.push("    Launch the app".to_owned());
    for ((number, step), scene) in (1..).zip(&route.steps).zip(&route.scenes) {
        lines.push(format!("{number:2}. {}", words::line(&step.words)));
        let activity =
            (!step.activity.is_empty()).then(|| format!("in {}", words::line(&step.activity)));
        let picture = picture_name(number, scene).map(|name| format!("see {name}"));
        let details: Vec<_> = activity.into_iter().chain(picture).collect();
        if !details.is_empty() {
            lines.push(format!("    {}", details.join(", ")));
        }
    }
    lines.push(format!("From the results folder: {}", command(campaign, distinct)));
    lines.join("\n") + "\n"
}

/// How often the steps led to the crash, and where.
pub fn standing(campaign: &Campaign, route: &Route) -> String {
    let mut phones: Vec<_> = (route.tallies.iter().take(MAX_NAMED_PHONES))
        .map(|(&phone, tally)| {
            let phone = &campaign.phones[phone];
            let share = match route.tallies.len() {
                1 => String::new(),
                _ => format!(": {} of {}", tally.reproductions, tally.attempts),
            };
            let (name, model) = (words::line(&phone.name()), words::line(&phone.info.model));
            format!("{name} ({model}, API {}{share})", phone.info.api_level)
        })
        .collect();
    if route.tallies.len() > phones.len() {
        phones.push(format!("and {} more", route.tallies.len() - phones.len()));
    }
    let Tally { attempts, reproductions } = route.total();
    let mut score = format!("{reproductions} of {attempts} on {}.", phones.join(", "));
    if route.reproduces() && !route.not_on.is_empty() {
        let kinds = route
            .happens_on
            .iter()
            .map(|kind| format!("{} with API {}", words::line(&kind.model), kind.api_level));
        score = format!(
            "{reproductions} of {attempts}, and only on {}. It was tried on {}.",
            kinds.collect::<Vec<_>>().join(" and "),
            phones.join(", ")
        );
    }
    match route.verdict() {
        ReplayVerdict::Always => format!("Reproduces {score}"),
        ReplayVerdict::Flaky => format!("Flaky: reproduces {score}"),
        ReplayVerdict::Never => format!("Did not reproduce: {score}"),
        ReplayVerdict::Untried => "Not replayed during the campaign.".to_owned(),
    }
}

pub fn heading(route: &Route) -> String {
    let steps = words::counted(route.steps.len(), "step");
    let mut heading = format!("Replay: a launch and {steps}");
    if route.reproduces() && route.original_steps as usize > route.steps.len() {
        heading += &format!(", cut down from {}", words::number(route.original_steps));
    }
    if route.reproduces() && !route.is_complete {
        heading += "; there may be a shorter way";
    }
    heading
}
