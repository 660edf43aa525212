//! Tells when a screen has answered an action and come to rest.
//!
//! A screen that has not changed yet may be about to, so it gets as long as this app's recent
//! answers have taken.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub(crate) const POLL: Duration = Duration::from_millis(50);
/// An animation changes the tree more often than this.
const AT_REST: Duration = Duration::from_millis(90);
/// A video or a ticker never rests.
const MAX_MOTION: Duration = Duration::from_millis(1500);
const LEAST_WAIT: Duration = Duration::from_millis(200);
const MOST_WAIT: Duration = Duration::from_millis(800);
const MARGIN: Duration = Duration::from_millis(100);
const ANSWERS_KEPT: usize = 32;
const ANSWERS_NEEDED: usize = 3;
/// One in so many waits is a whole one, or a slower answer would never be noticed.
const WHOLE_WAIT_EVERY: u32 = 16;

#[derive(Default)]
pub(crate) struct Stillness {
    /// For each recent answer, how long the old screen was still seen.
    answers: VecDeque<Duration>,
    waits: u32,
}

/// One wait. Times count from the action.
pub(crate) struct Watch {
    shown: Arc<str>,
    patience: Duration,
    last_look: Duration,
    /// When the screen first changed, and last.
    changes: Option<(Duration, Duration)>,
}

impl Stillness {
    pub fn watch(&mut self, before: Arc<str>) -> Watch {
        self.waits += 1;
        let is_known =
            self.answers.len() >= ANSWERS_NEEDED && !self.waits.is_multiple_of(WHOLE_WAIT_EVERY);
        let slowest = self.answers.iter().max().filter(|_| is_known);
        let patience =
            slowest.map_or(MOST_WAIT, |slowest| (*slowest + MARGIN).clamp(LEAST_WAIT, MOST_WAIT));
        Watch { shown: before, patience, last_look: Duration::ZERO, changes: None }
    }

    /// `at` is when the dump was asked for.
    pub fn is_still(&mut self, watch: &mut Watch, dump: Arc<str>, at: Duration) -> bool {
        if std::mem::replace(&mut watch.shown, dump.clone()) != dump {
            if watch.changes.is_none() {
                self.answers.push_front(watch.last_look);
                self.answers.truncate(ANSWERS_KEPT);
            }
            watch.changes = Some((watch.changes.map_or(at, |(first, _)| first), at));
        }
        watch.last_look = at;
        match watch.changes {
            None => at >= watch.patience,
            // A pressed button changes at once, and the screen that it opens comes later.
            Some((first, last)) => {
                (at - last >= AT_REST && at >= watch.patience) || at - first >= MAX_MOTION
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When the wait ends, in ms, for a screen that changes at these times.
    fn wait(stillness: &mut Stillness, changes: &[u64]) -> u64 {
        let mut watch = stillness.watch("0".into());
        let dump = |ms| changes.iter().filter(|&&at| at <= ms).count().to_string().into();
        (50..)
            .step_by(50)
            .find(|&ms| stillness.is_still(&mut watch, dump(ms), Duration::from_millis(ms)))
            .unwrap()
    }

    #[test]
    fn the_wait_follows_how_quickly_the_app_answers() {
        let quick = &mut Stillness::default();
        assert_eq!([(); 4].map(|()| wait(quick, &[200])), [800, 800, 800, 300]);
        assert_eq!(wait(quick, &[]), 250);
        assert_eq!(wait(quick, &[100, 150, 200, 250, 300, 350, 400]), 500);
        assert_eq!(wait(quick, &Vec::from_iter((50..9000).step_by(50))), 1550);
        let slow = &mut Stillness::default();
        assert_eq!([(); 4].map(|()| wait(slow, &[600]))[3], 700);
        assert_eq!(wait(slow, &[]), 650);
    }

    #[test]
    fn an_app_that_has_become_slower_is_noticed() {
        let stillness = &mut Stillness::default();
        let _ = [(); 4].map(|()| wait(stillness, &[100]));
        assert_eq!([(); 14].map(|()| wait(stillness, &[600]))[13], 700);
    }
}
