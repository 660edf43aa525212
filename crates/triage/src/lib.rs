//! Finds the few steps that cause a crash, and how often they do. It knows no phone and no clock:
//! whoever calls it takes the steps.

mod inquiry;
mod itinerary;
mod logbook;
mod shrinker;
#[cfg(test)]
mod tests;

pub use inquiry::{Finding, Stand, Trial, investigate};
pub use itinerary::Steps;
pub use logbook::Logbook;
