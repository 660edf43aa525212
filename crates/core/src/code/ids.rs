//! A set of methods or lines, as a trace holds it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Runs of consecutive ids, each as its first id and its length. Code that runs together lies
/// together, so there are few.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdRuns(Vec<(u32, u32)>);

impl IdRuns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Cut off at `total`, since a damaged trace can hold any numbers.
    pub fn below(&self, total: usize) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(move |&(first, length)| {
            (first as usize).min(total)..(first as usize).saturating_add(length as usize).min(total)
        })
    }
}

impl From<Vec<u32>> for IdRuns {
    fn from(mut ids: Vec<u32>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        let runs = ids.chunk_by(|id, next| id + 1 == *next);
        Self(runs.map(|run| (run[0], run.len() as u32)).collect())
    }
}
