//! A place in the log from which a new `logcat` can go on without loss or repeats.
//!
//! Times alone cannot mark it: many lines share a millisecond, and threads log slightly out of
//! order. So a new stream starts some way back, and the lines remembered from there are skipped.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::clock::LogTime;

const REMEMBERED_LINES: usize = 4096;

pub(super) struct Cursor {
    /// Lines up to this time were read and forgotten, or came before the campaign.
    floor: LogTime,
    recent: VecDeque<(LogTime, u64)>,
    /// How often the new stream has yet to repeat each remembered line.
    repeats: HashMap<u64, usize>,
    /// The floor holds only until a stream's first new line, as the clock may be set back later.
    is_rewound: bool,
}

impl Cursor {
    pub fn after(floor: LogTime) -> Self {
        Self { floor, recent: VecDeque::new(), repeats: HashMap::new(), is_rewound: true }
    }

    /// Returns the time from which the new stream must start.
    pub fn rewind(&mut self) -> LogTime {
        self.is_rewound = true;
        self.repeats.clear();
        for (_, line) in &self.recent {
            *self.repeats.entry(*line).or_default() += 1;
        }
        self.floor
    }

    /// Whether the line is new.
    pub fn advance(&mut self, stamp: LogTime, line: &str) -> bool {
        let fingerprint = fingerprint(line);
        if let Some(left @ 1..) = self.repeats.get_mut(&fingerprint) {
            *left -= 1;
            return false;
        }
        if self.is_rewound && stamp <= self.floor {
            return false;
        }
        self.is_rewound = false;
        self.recent.push_back((stamp, fingerprint));
        if self.recent.len() > REMEMBERED_LINES
            && let Some((forgotten, _)) = self.recent.pop_front()
        {
            self.floor = self.floor.max(forgotten);
        }
        true
    }

    /// Whether a line that is known to be in the log has been read.
    pub fn has_passed(&self, stamp: LogTime, line: &str) -> bool {
        stamp <= self.floor
            || self.recent.back().is_some_and(|(newest, _)| *newest > stamp)
            || self.recent.contains(&(stamp, fingerprint(line)))
    }
}

fn fingerprint(line: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.trim().hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::tests::seeded() })]
        #[test]
        fn cut_streams_yield_each_line_once(
            jitter in prop::collection::vec(0..3_u64, 1..6000),
            mut cuts in prop::collection::vec(0..6000_usize, 0..4),
        ) {
            // Equal lines in one millisecond, and times out of order.
            let stamps = jitter.iter().enumerate().map(|(index, late)| 100 + index as u64 / 9 + late);
            let log: Vec<_> = [99, 99].into_iter().chain(stamps).map(LogTime).collect();
            let mut cursor = Cursor::after(LogTime(99));
            let mut read = Vec::new();
            cuts.push(log.len());
            for cut in cuts {
                let start = cursor.rewind();
                let stream = log.iter().take(cut).filter(|stamp| **stamp >= start);
                read.extend(stream.filter(|it| cursor.advance(**it, &it.0.to_string())).copied());
            }
            prop_assert!(read == log[2..]);
        }
    }

    #[test]
    fn a_line_is_passed_only_once_it_is_read() {
        let mut cursor = Cursor::after(LogTime(5));
        assert!(cursor.has_passed(LogTime(5), "before the campaign"));
        cursor.advance(LogTime(7), "first");
        assert!(!cursor.has_passed(LogTime(7), "second"));
        cursor.advance(LogTime(7), "second");
        assert!(cursor.has_passed(LogTime(7), "second"));
        assert!(cursor.advance(LogTime(2), "the clock was set back"));
    }
}
