//! Turns Fastbot's and Maxim's files into a campaign file. Nothing here does I/O.

mod actions;
mod blocks;
mod draft;
mod entries;
mod folder;
mod lists;
#[cfg(test)]
mod tests;

pub use folder::{Import, ImportError, known_files};
pub use lists::list_entries;
