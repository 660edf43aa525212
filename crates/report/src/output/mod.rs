//! The files of a results folder.

mod evidence;
mod html;
mod json;
mod junit;
mod replay;
mod results;

pub use results::write;
