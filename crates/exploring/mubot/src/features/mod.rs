//! What the networks see of screens, actions and widgets.

mod cue;
mod gesture;
mod sketch;
mod words;

pub use cue::{CUE_NUMBERS, Cue};
pub use gesture::{GESTURE_VALUES, Gesture, GestureKind, fractions};
pub use sketch::{MAP_CELLS, MAP_HEIGHT, MAP_WIDTH, MAX_BLOCKS, Sketch};
pub use words::{CUE_WORDS, VOCABULARY};

/// Bundles and requests carry it. Any change to what this module yields needs a new one.
pub const FEATURE_VERSION: u32 = 1;
