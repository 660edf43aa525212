//! Keeps a phone's own clock up with real time, since a tester watches the app as it runs.

use std::time::Duration;

use tapswarm_phone::Phone;
use tokio::time::Instant;

/// Less is only the time between two readings of one clock.
const LEAST_LAG: Duration = Duration::from_millis(10);
/// An app that is slower than real time would otherwise fall further behind at every round.
const MOST_LAG: Duration = Duration::from_secs(1);

/// Both clocks, as they were last read.
pub(crate) struct Pace {
    real: Instant,
    app: Instant,
}

impl Pace {
    pub(crate) fn of(phone: &dyn Phone) -> Self {
        Self { real: Instant::now(), app: phone.clock() }
    }

    /// Does nothing on a phone that runs on real time.
    pub(crate) async fn keep_up(&mut self, phone: &mut dyn Phone) {
        let now = Self::of(phone);
        let lag = (now.real - self.real).saturating_sub(now.app - self.app);
        if lag >= LEAST_LAG {
            phone.settle(lag.min(MOST_LAG)).await;
            *self = Self { real: now.real, app: phone.clock() };
        }
    }
}
