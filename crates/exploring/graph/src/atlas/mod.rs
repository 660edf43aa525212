//! The map of an app that lasts from one campaign and one build to the next: its screens, the
//! routes between them, and the code that each has run.

mod entries;
mod landmark;
mod map;
mod survey;
#[cfg(test)]
mod tests;

pub use entries::{AtlasChanges, AtlasEntry, MAX_ATLAS_ENTRIES, StoredAtlas};
pub use landmark::{ANYWHERE, Landmark, widget_key};
pub use map::{Atlas, Route, RouteKey, Site};
pub use survey::Survey;
