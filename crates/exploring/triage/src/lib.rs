//! Finds the few steps that cause a crash, and how often they do. It knows no phone and no clock:
//! whoever calls it takes the steps.

mod bisection;
mod history;
mod investigation;
mod older_steps;
mod shrinker;
mod suspects;
#[cfg(test)]
mod tests;
mod walk;

pub use bisection::{Bisection, BuildVerdict, Onset};
pub use history::StepHistory;
pub use investigation::{Replayer, ShortestReplay, Trial, investigate};
pub use walk::Steps;
