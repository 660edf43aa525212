//! What the page's script draws, as compact JSON. Numbers refer to places in the lists.

use std::cmp::Reverse;

use serde::Serialize;
use tapswarm_core::{RecordedScript, ReplayStep, SCRIPT_FORMAT, StateId, TimedStep};

use super::films::{Film, Studio};
use super::paths::{LastLeg, ListedStep, PathSteps};
use super::pictures::Pictures;
use super::wireframes::{Texts, Wireframes};
use crate::digest::{Campaign, CoveragePoint, DistinctCrash, TraceFiles};
use crate::output::replay;
use crate::words;

const MAX_STATES: usize = 20_000;

#[derive(Serialize)]
pub struct PageData {
    coverage: Vec<CoveragePoint>,
    /// From and to, for each stretch in which phones only replayed crashes.
    pauses: Vec<(u64, u64)>,
    crashes: Vec<CrashData>,
    pub states: Vec<StateData>,
    /// From, to, the action's text and how often the way was taken.
    transitions: Vec<(usize, usize, usize, u64)>,
    path_steps: Vec<ListedStep>,
    /// A path's steps are added to this script, and the script to this command.
    path_script: RecordedScript,
    path_command: String,
    wireframes: Vec<Vec<i64>>,
    texts: Vec<String>,
    pictures: Vec<String>,
    #[serde(skip)]
    pub pictures_left_out: usize,
    #[serde(skip)]
    pub routine_pictures: Vec<Option<String>>,
}

#[derive(Serialize)]
struct CrashData {
    name: String,
    error: String,
    is_crash: bool,
    first_ms: u64,
    states: Vec<usize>,
    #[serde(flatten)]
    found: Film,
    replay: Option<Film>,
}

#[derive(Serialize)]
pub struct StateData {
    id: StateId,
    activity: usize,
    screen: usize,
    first_ms: u64,
    steps: u64,
    launch: bool,
    path: Option<LastLeg>,
    wireframe: Option<usize>,
}

impl PageData {
    pub fn of(campaign: &Campaign, crashes: &[&DistinctCrash], files: &TraceFiles) -> Self {
        let graph = &campaign.graph;
        let shown = shown_states(campaign, crashes);
        let mut places = vec![None; graph.states.len()];
        for (place, &state) in shown.iter().enumerate() {
            places[state] = Some(place);
        }

        let pictures = Pictures::of(crashes, &campaign.steering.routines);
        let (mut wireframes, mut texts) = (Wireframes::default(), Texts::default());
        let mut studio = Studio {
            campaign,
            files,
            pictures: &pictures,
            wireframes: &mut wireframes,
            texts: &mut texts,
        };
        let crash_data = (crashes.iter())
            .map(|crash| CrashData {
                name: crash.name(),
                error: words::line(&crash.best.crash.error),
                is_crash: crash.is_crash(),
                first_ms: crash.first_ms,
                states: crash.states.iter().filter_map(|&state| places[state]).collect(),
                found: studio.as_found(crash),
                replay: studio.of_replay(crash),
            })
            .collect();
        let (approaches, mut path_steps) = (campaign.legs.approaches(), PathSteps::default());
        let screens = campaign.screens_by_state();
        let states = (shown.iter().map(|index| (&graph.states[*index], approaches.get(index))))
            .map(|(state, approach)| StateData {
                id: state.id,
                activity: texts.index(state.activity.clone()),
                screen: texts.index(
                    screens.get(&state.id).map(|screen| screen.name.clone()).unwrap_or_default(),
                ),
                first_ms: state.first_ms,
                steps: state.steps,
                launch: state.is_launch_state,
                path: approach.and_then(|it| path_steps.add(it, &places, files)),
                wireframe: wireframes.add(files, state.screen, &mut texts),
            })
            .collect();
        let transitions = (graph.transitions.iter())
            .filter_map(|(&(from, to), transition)| {
                let (from, to, way) = (places[from]?, places[to]?, &transition.way);
                let mut text = words::action(&way.action, way.target.as_deref());
                if way.is_indirect {
                    text.push_str(", and return to the app");
                }
                Some((from, to, texts.index(text), transition.count))
            })
            .collect();
        Self {
            coverage: campaign.coverage(),
            pauses: campaign.timeline.pauses(),
            crashes: crash_data,
            states,
            transitions,
            path_steps: path_steps.list,
            path_script: RecordedScript {
                format: SCRIPT_FORMAT,
                package: campaign.header.package.clone(),
                script: vec![TimedStep { after_ms: None, step: ReplayStep::launch() }],
            },
            path_command: replay::inline_start(campaign),
            wireframes: wireframes.list,
            texts: texts.list,
            pictures_left_out: pictures.left_out,
            routine_pictures: pictures.of_routines,
            pictures: pictures.urls,
        }
    }
}

/// In the order of discovery. Beyond the limit, those where crashes happened and the earliest.
fn shown_states(campaign: &Campaign, crashes: &[&DistinctCrash]) -> Vec<usize> {
    let states = &campaign.graph.states;
    let mut has_crash = vec![false; states.len()];
    crashes.iter().flat_map(|crash| &crash.states).for_each(|&state| has_crash[state] = true);
    let mut shown: Vec<_> = (0..states.len()).collect();
    shown.sort_by_key(|&state| (Reverse(has_crash[state]), states[state].first_ms));
    shown.truncate(MAX_STATES);
    shown.sort_by_key(|&state| (states[state].first_ms, state));
    shown
}
