//! The graph as `swarm` plans on it: numbered places, what each offers, and what trying has taught.

mod changes;
mod look;
mod odds;
mod place;
mod queries;
mod templates;
#[cfg(test)]
mod tests;

pub use changes::MapUpdate;
pub use look::Look;
pub use place::{ActionSpec, MappedAction, Place, PlaceIndex, TAP_PRIOR};
pub use queries::AppMap;
pub use templates::Template;
