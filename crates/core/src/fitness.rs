//! How `sapienz`'s suites are compared.

use serde::{Deserialize, Serialize};

/// A suite's three objectives: more states, more distinct crashes, fewer events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fitness {
    /// On a phone that measures the app's code, the lines that ran take the states' place.
    pub states: u32,
    pub crashes: u32,
    pub events: u32,
}

impl Fitness {
    /// More is better in each.
    pub fn objectives(&self) -> [i64; 3] {
        [self.states.into(), self.crashes.into(), -i64::from(self.events)]
    }

    pub fn dominates(&self, other: &Self) -> bool {
        self != other && self.objectives().iter().zip(other.objectives()).all(|(a, b)| *a >= b)
    }
}

/// The entries that no other beats. Of equals, the first stays.
#[derive(Debug)]
pub struct ParetoFront<T>(Vec<(Fitness, T)>);

impl<T> Default for ParetoFront<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ParetoFront<T> {
    /// Returns whether it was taken.
    pub fn offer(&mut self, fitness: Fitness, entry: T) -> bool {
        if self.0.iter().any(|(known, _)| *known == fitness || known.dominates(&fitness)) {
            return false;
        }
        self.0.retain(|(known, _)| !fitness.dominates(known));
        self.0.push((fitness, entry));
        true
    }

    pub fn entries(&self) -> &[(Fitness, T)] {
        &self.0
    }
}
