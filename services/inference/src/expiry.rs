//! Whether a host still waits for its answer, without trusting two machines' clocks to agree.
//!
//! The least gap seen between a sender's clock and ours is their offset plus the quickest journey.
//! A request's age is how much its own gap exceeds that.

use std::collections::HashMap;
use std::time::Duration;

use tapswarm_kafka::wire::InferenceRequest;

/// Senders are forgotten beyond this, which only makes their next requests look fresh.
const MAX_SENDERS: usize = 4096;
/// A backlog is dropped much faster, so a sender that is late for this long has lost time.
const MAX_LATE_SPELL: Duration = Duration::from_secs(2);
/// Clocks drift apart by less than one part in this many.
const DRIFT: i128 = 1000;

#[derive(Default)]
pub(crate) struct Expiry(HashMap<Vec<u8>, Sender>);

struct Sender {
    least_gap_ms: i128,
    measured: Duration,
    late_since: Option<Duration>,
}

impl Expiry {
    /// `now` is on any steady clock.
    pub(crate) fn has_expired(&mut self, request: &InferenceRequest, now: Duration) -> bool {
        let gap_ms = now.as_millis() as i128 - i128::from(request.sent_ms);
        let anew = Sender { least_gap_ms: gap_ms, measured: now, late_since: None };
        let Some(sender) = self.0.get_mut(&request.sender[..]) else {
            if self.0.len() == MAX_SENDERS {
                self.0.clear();
            }
            self.0.insert(request.sender.to_vec(), anew);
            return false;
        };
        let drift_ms = now.saturating_sub(sender.measured).as_millis() as i128 / DRIFT;
        let age_ms = gap_ms - sender.least_gap_ms - drift_ms;
        if age_ms <= 0 || sender.late_since.is_some_and(|since| now > since + MAX_LATE_SPELL) {
            *sender = anew;
            return false;
        }
        let is_late = age_ms > i128::from(request.patience_ms);
        sender.late_since = is_late.then(|| sender.late_since.unwrap_or(now));
        is_late
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair is when a request was sent on the host's clock, and read on the worker's.
    fn expired<const N: usize>(times: [(u64, u64); N]) -> [bool; N] {
        let mut expiry = Expiry::default();
        times.map(|(sent_ms, read_ms)| {
            let request = InferenceRequest { sent_ms, patience_ms: 500, ..Default::default() };
            expiry.has_expired(&request, Duration::from_millis(read_ms))
        })
    }

    #[test]
    fn only_the_time_in_the_queue_counts_whatever_the_clocks_say() {
        for (host, worker) in [(0, 0), (u64::MAX - 9000, 0), (0, 1 << 40)] {
            let times = [(0, 5), (100, 600), (200, 710), (1000, 1005)];
            let skewed = times.map(|(sent, read)| (host + sent, worker + read));
            assert_eq!(expired(skewed), [false, false, true, false]);
        }
    }

    #[test]
    fn drift_over_a_quiet_day_is_forgiven() {
        assert_eq!(expired([(0, 0), (86_400_000, 86_409_000)]), [false, false]);
    }

    #[test]
    fn a_host_that_was_suspended_is_answered_again() {
        let times = [(0, 0), (1000, 61_000), (2000, 62_000), (3100, 63_100), (3200, 63_200)];
        assert_eq!(expired(times), [false, true, true, false, false]);
    }
}
