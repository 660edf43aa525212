//! A crash's steps as pictures: those before it was found, and those of its replay.

use serde::Serialize;
use tapswarm_core::{Action, ActionKind, Size};

use super::pictures::Pictures;
use super::wireframes::{Texts, Wireframes};
use crate::digest::{Campaign, DistinctCrash, EvidenceStep, ScreenPlace, TraceFiles};
use crate::output::replay;

#[derive(Serialize)]
pub struct Film {
    display: Size,
    frames: Vec<Frame>,
}

#[derive(Serialize)]
struct Frame {
    /// Marked on the screen, if it is a touch.
    action: Option<Action>,
    /// For a step that touches nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    caption: Option<&'static str>,
    wireframe: Option<usize>,
    picture: Option<usize>,
}

pub struct Studio<'s> {
    pub campaign: &'s Campaign,
    pub files: &'s TraceFiles,
    pub pictures: &'s Pictures<'s>,
    pub wireframes: &'s mut Wireframes,
    pub texts: &'s mut Texts,
}

impl Studio<'_> {
    pub fn as_found(&mut self, crash: &DistinctCrash) -> Film {
        let steps = &crash.best.steps;
        let frame = |(at, own): (usize, &EvidenceStep)| {
            let (action, next) = (&own.step.action, steps.get(at + 1));
            // A launch is shown by the screen that it opened.
            let shown = next.filter(|_| *action == Action::Launch).unwrap_or(own);
            Frame {
                action: Some(action.clone()),
                caption: caption(action.kind()),
                wireframe: self.wireframe(shown.screen),
                picture: shown.picture.as_deref().and_then(|path| self.pictures.index(path)),
            }
        };
        let frames = steps.iter().enumerate().map(frame).collect();
        Film { display: self.campaign.phones[crash.best.phone].info.display, frames }
    }

    pub fn of_replay(&mut self, crash: &DistinctCrash) -> Option<Film> {
        let route = crash.route.as_ref().filter(|route| route.is_listed())?;
        let display = self.campaign.phones[route.phone].info.display;
        let frames = route.steps.iter().zip(&route.scenes).map(|(step, scene)| {
            let record = scene.screen.and_then(|place| self.files.screen(place));
            Frame {
                action: replay::place(step, record.as_ref().map(|it| &it.layout), display),
                caption: caption(step.kind),
                wireframe: self.wireframe(scene.screen),
                picture: scene.picture.as_deref().and_then(|path| self.pictures.index(path)),
            }
        });
        Some(Film { display, frames: frames.collect() })
    }

    fn wireframe(&mut self, place: Option<ScreenPlace>) -> Option<usize> {
        self.wireframes.add(self.files, place?, self.texts)
    }
}

fn caption(kind: ActionKind) -> Option<&'static str> {
    use ActionKind::*;
    Some(match kind {
        Tap | DoubleTap | LongTap | Text | SwipeUp | SwipeDown | SwipeLeft | SwipeRight => {
            return None;
        }
        Back => "‹ Back",
        Key => "Press a key",
        Launch => "Launch",
        Pinch => "Pinch",
        Spread => "Spread",
        Rotate => "Rotate",
        Open => "Open a link",
        Background => "Home, and back",
        ProcessDeath => "Kill the process",
        NetworkOff => "Network off",
        NetworkOn => "Network on",
    })
}
