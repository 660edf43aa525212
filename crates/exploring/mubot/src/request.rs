//! A question to the model. It holds the phone's whole history, so whoever answers keeps none.

use std::sync::Arc;

use tapswarm_core::{Layout, Rect};

use crate::features::{Cue, Gesture, Sketch};

/// Three earlier screens, and the present one.
pub const SCREENS: usize = 4;
/// Targets beyond these get no score.
pub const MAX_TARGETS: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Oldest first.
    pub sketches: [Arc<Sketch>; SCREENS],
    /// What was done on each earlier screen.
    pub gestures: [Gesture; SCREENS - 1],
    /// For the widget scorer. Without any, the answer is the paper's network's alone.
    pub cues: Vec<Cue>,
}

/// The last three screens and what was done on them. It starts with blank ones.
#[derive(Clone, Debug, Default)]
pub struct History {
    steps: [(Arc<Sketch>, Gesture); SCREENS - 1],
    length: usize,
}

impl History {
    pub fn push(&mut self, sketch: Arc<Sketch>, gesture: Gesture) {
        self.steps[0] = (sketch, gesture);
        self.steps.rotate_left(1);
        self.length = self.steps.len().min(self.length + 1);
    }

    pub fn is_full(&self) -> bool {
        self.length == self.steps.len()
    }

    /// `targets` are the distinct places on `layout` that are to be scored.
    pub fn request(&self, layout: &Layout, targets: &[Rect]) -> Request {
        let [first, second, third] = self.steps.clone();
        let gestures = [first.1, second.1, third.1];
        let scored = &targets[..targets.len().min(MAX_TARGETS)];
        Request {
            cues: Cue::all(layout, scored, &third.0, &gestures),
            sketches: [first.0, second.0, third.0, Arc::new(Sketch::of(layout))],
            gestures,
        }
    }
}
