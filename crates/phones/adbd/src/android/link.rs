//! The cable and the trust between a phone and its hosts.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// Keeps a deadline within what an `Instant` can hold.
const LONGEST_PAUSE: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Default)]
pub(crate) struct Link(watch::Sender<State>);

#[derive(Clone, Copy, Default)]
struct State {
    cuts: u64,
    unplugged_until: Option<Instant>,
    hung_until: Option<Instant>,
    is_wary: bool,
}

fn deadline(after: Duration) -> Option<Instant> {
    (!after.is_zero()).then(|| Instant::now() + after.min(LONGEST_PAUSE))
}

impl Link {
    /// Ends every connection.
    pub(super) fn cut(&self) {
        self.0.send_modify(|state| state.cuts += 1);
    }

    pub(super) fn keep_unplugged(&self, duration: Duration) {
        self.0.send_modify(|state| state.unplugged_until = deadline(duration));
    }

    pub(super) fn hang(&self, duration: Duration) {
        self.0.send_modify(|state| state.hung_until = deadline(duration));
    }

    pub(super) fn trust(&self, is_trusting: bool) {
        self.0.send_modify(|state| state.is_wary = !is_trusting);
    }

    pub fn is_trusting(&self) -> bool {
        !self.0.borrow().is_wary
    }

    pub async fn trusting(&self) {
        let _ = self.0.subscribe().wait_for(|state| !state.is_wary).await;
    }

    /// Counts from the call, not from the first poll.
    pub fn next_cut(&self) -> impl Future<Output = ()> {
        let cuts = self.0.borrow().cuts;
        async move {
            let _ = self.0.subscribe().wait_for(|state| state.cuts != cuts).await;
        }
    }

    pub async fn plugged_in(&self) {
        self.outlast(|state| state.unplugged_until).await;
    }

    pub async fn responsive(&self) {
        self.outlast(|state| state.hung_until).await;
    }

    async fn outlast(&self, pause: fn(State) -> Option<Instant>) {
        let mut changes = self.0.subscribe();
        loop {
            let end = pause(*changes.borrow_and_update()).filter(|&end| end > Instant::now());
            let Some(end) = end else { return };
            let _ = timeout_at(end, changes.changed()).await;
        }
    }
}
