//! Gestures and traces from the output of Android's `getevent`. Nothing here does I/O.

mod gesture;
mod line;
mod panel;
mod reader;
#[cfg(test)]
mod tests;
mod timeline;
mod trace;

pub use gesture::{Axes, Gesture, Shape, turned};
pub use reader::{Reader, Recording, RecordingError};
pub use timeline::{USUAL_GAP_MS, align_log};
pub use trace::synthesize_trace;
