//! How long phones have waited for the model.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Default)]
pub struct RoundTrips {
    /// Answers by their milliseconds, rounded up. The deadline bounds the keys.
    answered: BTreeMap<u128, u64>,
    missed: u64,
}

impl RoundTrips {
    pub(crate) fn record(&mut self, answered_after: Option<Duration>) {
        match answered_after {
            Some(time) => *self.answered.entry(time.as_micros().div_ceil(1000)).or_default() += 1,
            None => self.missed += 1,
        }
    }

    /// A missed answer counts as slower than any other.
    fn percentile(&self, percent: u64) -> String {
        let asked = self.answered.values().sum::<u64>() + self.missed;
        let (rank, mut seen) = ((asked * percent).div_ceil(100), 0);
        let found = self.answered.iter().find(|(_, count)| {
            seen += *count;
            seen >= rank
        });
        found.map_or("no answer".to_owned(), |(ms, _)| format!("{ms} ms"))
    }
}

impl fmt::Display for RoundTrips {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} answered, {} missed", self.answered.values().sum::<u64>(), self.missed)?;
        if !self.answered.is_empty() {
            write!(f, ", median {}, 99th percentile {}", self.percentile(50), self.percentile(99))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missed_answers_count_against_the_percentiles() {
        let mut trips = RoundTrips::default();
        (1..=100).for_each(|ms| trips.record(Some(Duration::from_micros(ms * 1000 - 500))));
        assert_eq!(
            trips.to_string(),
            "100 answered, 0 missed, median 50 ms, 99th percentile 99 ms"
        );
        (0..2).for_each(|_| trips.record(None));
        assert!(trips.to_string().ends_with("2 missed, median 51 ms, 99th percentile no answer"));
    }
}
