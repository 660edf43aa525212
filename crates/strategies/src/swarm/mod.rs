//! Strategy `swarm`: phones plan on the shared atlas, and go where the next find is cheapest.

mod agent;
mod guesses;
mod looks;
mod moves;
mod planner;
mod survey;
mod trail;

pub(crate) use agent::Swarm;
