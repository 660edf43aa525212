//! The graph as `swarm` plans on it: numbered places, what each offers, and what trying has taught.

mod changes;
mod odds;
mod place;
mod queries;
#[cfg(test)]
mod tests;
mod variants;

pub use changes::MapUpdate;
pub use place::{ActionSpec, MappedAction, Place, PlaceIndex, TAP_PRIOR};
pub use queries::AppMap;
pub use variants::TextScope;
