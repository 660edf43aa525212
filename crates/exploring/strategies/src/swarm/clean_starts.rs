//! When a phone throws the app's data away.

/// First-run screens and empty lists come only with cleared data. It is also as far back as a
/// crash's history goes, so a replay can always make the data that the crash needs.
const STEPS_WITH_DATA: u32 = 550;
/// An app that crashes so often with one set of data may be crashing because of it.
const CRASHES_WITH_DATA: u32 = 6;

pub(super) struct CleanStarts {
    pub(super) are_allowed: bool,
    steps: u32,
    crashes: u32,
    /// The launch that was last chosen is to be a clean one.
    pub(super) is_wanted: bool,
}

impl CleanStarts {
    /// Every second phone keeps its data, for the crashes that need much of it.
    pub(super) fn new(may_clear_data: bool, shard: u32) -> Self {
        Self {
            are_allowed: may_clear_data && shard.is_multiple_of(2),
            steps: 0,
            crashes: 0,
            is_wanted: false,
        }
    }

    pub(super) fn count_step(&mut self) {
        self.steps += 1;
    }

    pub(super) fn count_crash(&mut self) {
        self.crashes += 1;
    }

    pub(super) fn is_due(&self) -> bool {
        self.are_allowed && (self.steps >= STEPS_WITH_DATA || self.crashes >= CRASHES_WITH_DATA)
    }

    pub(super) fn notice_cleared_data(&mut self) {
        (self.steps, self.crashes, self.is_wanted) = (0, 0, false);
    }
}
