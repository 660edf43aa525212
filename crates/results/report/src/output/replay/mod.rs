//! A crash's replay, for `tapswarm replay`, for Maestro and for people.

mod commands;
mod folder;
mod maestro;
mod placing;

pub use commands::{command, inline_start, shareable_command};
pub use folder::{file_names, heading, standing, story, write};
pub use placing::place;
