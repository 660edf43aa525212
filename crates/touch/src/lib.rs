//! Gestures from the output of Android's `getevent`. Nothing here does I/O or reads a clock.

mod gesture;
mod line;
mod panel;
mod reader;
#[cfg(test)]
mod tests;

pub use gesture::{Axes, Gesture, Shape, turned};
pub use reader::{Reader, Recording, RecordingError};
