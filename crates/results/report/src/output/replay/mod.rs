//! A crash's replay, for `tapswarm replay`, for Maestro and for people.

mod folder;
mod maestro;
mod placing;

pub use folder::{command, heading, inline_command, standing, story, write};
pub use placing::place;
