//! What the networks see of screens, actions and widgets.

mod cue;
mod gesture;
mod sketch;

pub use cue::{CUE_NUMBERS, CUE_WORDS, Cue, VOCABULARY};
pub(crate) use gesture::fractions;
pub use gesture::{GESTURE_VALUES, Gesture, GestureKind};
pub use sketch::{MAP_CELLS, MAP_HEIGHT, MAP_WIDTH, MAX_BLOCKS, Sketch};

/// Bundles and requests carry it. Any change to what this module yields needs a new one.
pub const FEATURE_VERSION: u32 = 1;
