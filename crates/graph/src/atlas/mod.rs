//! The graph as `swarm` plans on it: numbered places, what each offers, and what trying has taught.
//!
//! All of it follows from the graph's changes, so every replica learns what any phone has learned.

mod changes;
mod looks;
mod odds;
mod place;
mod places;
#[cfg(test)]
mod tests;

pub use looks::Facet;
pub use place::{Hop, KINSHIPS, Offer, Opening, Place, PlaceIndex, TAP_PRIOR};
pub use places::Atlas;
