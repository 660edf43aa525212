//! Coverage over time, in a bounded number of points.

use serde::Serialize;

const BUCKETS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CoveragePoint {
    pub at_ms: u64,
    pub steps: u64,
    pub states: usize,
    pub screens: usize,
    pub activities: usize,
    pub crashes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub methods: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
}

/// Steps by time, in buckets that double their width whenever the campaign outgrows them.
pub struct Timeline {
    bucket_ms: u64,
    steps: [u64; BUCKETS],
    /// Whether a phone was replaying.
    replays: [bool; BUCKETS],
    end_ms: u64,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { bucket_ms: 1000, steps: [0; BUCKETS], replays: [false; BUCKETS], end_ms: 0 }
    }
}

impl Timeline {
    pub fn end_ms(&self) -> u64 {
        self.end_ms
    }

    pub fn steps(&self) -> u64 {
        self.steps.iter().sum()
    }

    pub fn reach(&mut self, at_ms: u64) {
        self.end_ms = self.end_ms.max(at_ms);
        while self.end_ms.div_ceil(self.bucket_ms) > BUCKETS as u64 {
            let (mut steps, mut replays) = ([0; BUCKETS], [false; BUCKETS]);
            for bucket in 0..BUCKETS {
                steps[bucket / 2] += self.steps[bucket];
                replays[bucket / 2] |= self.replays[bucket];
            }
            (self.steps, self.replays) = (steps, replays);
            self.bucket_ms *= 2;
        }
    }

    pub fn add_steps(&mut self, at_ms: u64, steps: u64) {
        self.reach(at_ms);
        self.steps[self.bucket(at_ms)] += steps;
    }

    pub fn add_replays(&mut self, from_ms: u64, to_ms: u64) {
        self.reach(to_ms);
        (self.bucket(from_ms)..=self.bucket(to_ms)).for_each(|bucket| self.replays[bucket] = true);
    }

    /// From and to, for each stretch in which phones replayed crashes and none explored.
    pub fn pauses(&self) -> Vec<(u64, u64)> {
        let buckets = Vec::from_iter(0..=self.bucket(self.end_ms));
        let is_idle = |&bucket: &usize| self.steps[bucket] == 0;
        let start = |bucket: usize| self.bucket_ms.saturating_mul(bucket as u64).min(self.end_ms);
        (buckets.chunk_by(|one, next| is_idle(one) == is_idle(next)))
            .filter(|stretch| stretch.iter().any(|it| is_idle(it) && self.replays[*it]))
            .map(|stretch| (start(stretch[0]), start(stretch[0] + stretch.len())))
            .collect()
    }

    /// Running totals, from the times at which each state, screen, activity and crash was first seen.
    pub fn curve(
        &self,
        states: impl Iterator<Item = u64>,
        screens: impl Iterator<Item = u64>,
        activities: impl Iterator<Item = u64>,
        crashes: impl Iterator<Item = u64>,
    ) -> Vec<CoveragePoint> {
        let (states, activities) = (self.histogram(states), self.histogram(activities));
        let (screens, crashes) = (self.histogram(screens), self.histogram(crashes));
        let mut total = CoveragePoint::default();
        (0..=self.bucket(self.end_ms))
            .map(|bucket| {
                total.at_ms = self.bucket_ms.saturating_mul(bucket as u64 + 1).min(self.end_ms);
                total.steps += self.steps[bucket];
                total.states += states[bucket];
                total.screens += screens[bucket];
                total.activities += activities[bucket];
                total.crashes += crashes[bucket];
                total
            })
            .collect()
    }

    /// For each point of [`Self::curve`], how many of the times lie at or before it.
    pub fn running_totals(&self, times: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
        self.histogram(times).into_iter().scan(0, |total, count| {
            *total += count;
            Some(*total)
        })
    }

    fn histogram(&self, times: impl Iterator<Item = u64>) -> [usize; BUCKETS] {
        let mut counts = [0; BUCKETS];
        times.for_each(|at_ms| counts[self.bucket(at_ms)] += 1);
        counts
    }

    /// A bucket includes its end, so a point counts all that happened up to and at its time.
    fn bucket(&self, at_ms: u64) -> usize {
        (at_ms.min(self.end_ms).saturating_sub(1) / self.bucket_ms) as usize
    }
}
