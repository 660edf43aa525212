//! How a running campaign's discoveries have grown, in a bounded number of points.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_protocol::Discoveries;

/// Points are at least this share of the campaign's age apart.
const POINTS: u64 = 60;

/// Seconds since the start, states, activities and crashes.
type Point = [u64; 4];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CoverageCurve(Vec<Point>);

impl CoverageCurve {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn note(&mut self, age: Duration, found: &Discoveries) {
        let point = [
            age.as_secs(),
            found.states,
            found.activities.len() as u64,
            found.crashes.len() as u64,
        ];
        if self.0.last().is_some_and(|last| last[1..] == point[1..]) {
            return;
        }
        let gap = (point[0] / POINTS).max(1);
        self.0.dedup_by(|later, earlier| later[0].saturating_sub(earlier[0]) < gap);
        self.0.push(point);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_days_growth_stays_small_and_spans_the_day() {
        let (mut growth, day) = (CoverageCurve::default(), 24 * 3600);
        for second in (0..=day).step_by(5) {
            let found = Discoveries { states: second, ..Discoveries::default() };
            growth.note(Duration::from_secs(second), &found);
            assert!(growth.0.len() as u64 <= 2 * POINTS + 1);
        }
        assert_eq!((growth.0[0], growth.0.last()), ([0; 4], Some(&[day, day, 0, 0])));
        assert!(growth.0.windows(2).all(|pair| pair[1][0] - pair[0][0] <= day / 20));
    }
}
