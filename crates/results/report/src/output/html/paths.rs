//! Each state's shortest path from a launch, in steps that `tapswarm replay` takes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Serialize;
use tapswarm_core::{Flags, ReplayStep, Screen};

use crate::digest::{Approach, PathStep, TraceFiles};
use crate::words;

/// About 4 MB of JSON. Later steps are only told in words.
const MAX_WHOLE_STEPS: usize = 10_000;

/// The end of a path. With no `from`, a launch shows the state.
#[derive(Serialize)]
pub struct LastLeg {
    from: Option<usize>,
    steps: Vec<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ListedStep {
    Whole(Box<ReplayStep>),
    Words { words: String },
}

#[derive(Default)]
pub struct PathSteps {
    pub list: Vec<ListedStep>,
    indexes: FxHashMap<*const PathStep, usize>,
}

impl PathSteps {
    /// `places` are those of the states on the page. Nothing if the path leads through another.
    pub fn add(
        &mut self,
        approach: &Approach<'_>,
        places: &[Option<usize>],
        files: &TraceFiles,
    ) -> Option<LastLeg> {
        let &Approach::From(from, leg) = approach else {
            return Some(LastLeg { from: None, steps: Vec::new() });
        };
        let from = Some(places[from]?);
        let index = |step: &Rc<PathStep>| {
            *self.indexes.entry(Rc::as_ptr(step)).or_insert_with(|| {
                let words = words::action(&step.action, step.target.as_deref());
                let whole = (self.list.len() < MAX_WHOLE_STEPS).then(|| to_replay(step, files));
                self.list.push(match whole.flatten() {
                    Some(step) => ListedStep::Whole(Box::new(ReplayStep { words, ..step })),
                    None => ListedStep::Words { words },
                });
                self.list.len() - 1
            })
        };
        Some(LastLeg { from, steps: leg.iter().map(index).collect() })
    }
}

fn to_replay(step: &PathStep, files: &TraceFiles) -> Option<ReplayStep> {
    let Some(place) = step.screen else { return Some(ReplayStep::launch()) };
    let record = files.screen(place)?;
    let dump = record.layout.to_dump();
    let screen = Screen::parse(&dump).ok()?;
    let is_target = |&node: &usize| {
        step.action.landing().is_some_and(|at| screen.nodes()[node].bounds.contains(at))
            && screen.nodes()[node].flags.intersects(Flags::INTERACTIVE)
            && Some(screen.describe(node)) == step.target
    };
    let node = (0..screen.nodes().len()).rfind(is_target);
    // A layout lacks the bare containers, which a screen's mark counts.
    Some(ReplayStep {
        screen: None,
        ..ReplayStep::of(&screen, &record.activity, &step.action, node)
    })
}
