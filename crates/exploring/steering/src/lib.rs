//! A team's rules for its app, and what they say about a screen. `docs/testing/steering.md` describes them.
//!
//! Nothing here does I/O.

mod activity;
mod file;
mod matching;
mod rules;
mod screen;
mod script;
mod selector;
#[cfg(test)]
mod tests;
mod validation;
mod xpath;

pub use activity::ActivityName;
pub use file::{Regression, SteeringFile, SteeringFileError};
pub use matching::{Exclusion, RuleMatches, Violation};
pub use rules::{Avoid, Disturbance, Input, Invariant, NamedScreen, Region, Rule, Steering};
pub use screen::RuleScreen;
pub use script::{Direction, Key, Script, Step, StepAction, check_link};
pub use selector::Selector;
pub use validation::SteeringError;
pub use xpath::XPath;
