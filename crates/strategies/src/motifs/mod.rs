//! Plays motifs on the screen, between any strategy's own choices.

mod injector;
mod play;

pub(crate) use injector::Injector;
pub(crate) use play::{Play, Repertoire};
