//! A team's rules for its app, and what they say about a screen. `docs/steering.md` describes them.
//!
//! Nothing here does I/O.

mod activity;
mod judge;
mod kit;
mod rules;
mod scene;
mod script;
mod selector;
#[cfg(test)]
mod tests;
mod validation;
mod xpath;

pub use activity::ActivityName;
pub use judge::{Breach, Exclusion, Judgement};
pub use kit::{Kit, KitError, Regression};
pub use rules::{Avoid, Disturbance, Input, Invariant, Region, Rule, Steering};
pub use scene::Scene;
pub use script::{Deed, Direction, Key, Script, Step, check_link};
pub use selector::Selector;
pub use validation::SteeringError;
pub use xpath::XPath;
