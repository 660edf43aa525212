//! Decides which campaign each phone works for, as a pure function.
//!
//! The goals, in order:
//! 1. A phone has one campaign, which it suits, and no campaign has more phones than it wants.
//! 2. A campaign starts with its minimum or not at all, and is never preempted below it.
//! 3. Nobody starves. Waiting raises a campaign's claim to its minimum, and phones are held back
//!    for the first in line rather than given to smaller campaigns behind it.
//! 4. Phones beyond the minimums go by priority, then evenly among teams, then among campaigns.
//! 5. A phone moves only for one of the above.

mod planner;
#[cfg(test)]
mod tests;

pub(crate) use planner::{Demand, Plan, queue, schedule};
