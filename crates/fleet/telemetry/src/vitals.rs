//! What the probes go by.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Every call in a main loop has a deadline far below this, so a longer turn is a hang.
const LONGEST_TURN: Duration = Duration::from_secs(60);

pub static VITALS: Mutex<Vitals> = Mutex::new(Vitals { last_turn: None, is_ready: false });

#[derive(Clone, Copy)]
pub struct Vitals {
    last_turn: Option<Instant>,
    is_ready: bool,
}

/// A service calls this at each turn of its main loop, with whether it can do its work.
pub fn pulse(is_ready: bool) {
    *VITALS.lock() = Vitals { last_turn: Some(Instant::now()), is_ready };
}

impl Vitals {
    /// A service that still waits for Redis is alive: a restart would not bring Redis up.
    pub fn is_alive(self, now: Instant) -> bool {
        self.last_turn.is_none_or(|turn| now.duration_since(turn) < LONGEST_TURN)
    }

    pub fn is_ready(self, now: Instant) -> bool {
        self.is_ready && self.is_alive(now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_that_has_stopped_turning_is_neither_alive_nor_ready() {
        let start = Instant::now();
        let probes = |last_turn, is_ready, after| {
            let vitals = Vitals { last_turn, is_ready };
            (vitals.is_alive(start + after), vitals.is_ready(start + after))
        };
        assert_eq!(probes(None, false, LONGEST_TURN * 9), (true, false));
        assert_eq!(probes(Some(start), true, LONGEST_TURN / 2), (true, true));
        assert_eq!(probes(Some(start), false, LONGEST_TURN / 2), (true, false));
        assert_eq!(probes(Some(start), true, LONGEST_TURN), (false, false));
    }
}
