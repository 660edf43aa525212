//! The files of a results folder.

mod evidence;
mod json;
mod results;

pub use results::write;
