//! Plays motifs on the screen, between any strategy's own choices.

pub(crate) mod injector;
mod play;

pub(crate) use injector::{MotifYields, with_motifs};
pub(crate) use play::{MotifRun, MotifSet};
