//! Whether a shard may go on: its lease, its campaign's time, and orders to stop.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::halt::Halt;

/// After an order to stop or the campaign's end, the step in hand may take this much longer.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Cancelled,
    Released,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LeaseTerms {
    pub(crate) expiry: Instant,
    /// The first order to stop, and when it came.
    pub(crate) stop: Option<(Stop, Instant)>,
}

#[derive(Clone)]
pub(crate) struct LeaseCheck {
    pub(crate) terms: watch::Receiver<LeaseTerms>,
    pub(crate) campaign_end: Option<Instant>,
}

impl LeaseCheck {
    /// Asked before every action. It reads the clock, so a process that was frozen past its lease
    /// stops before it touches the phone again.
    pub(crate) fn check(&self) -> Result<(), Halt> {
        let (LeaseTerms { expiry, stop }, now) = (*self.terms.borrow(), Instant::now());
        match stop {
            _ if self.campaign_end.is_some_and(|end| now >= end) => Err(Halt::Budget),
            Some((Stop::Cancelled, _)) => Err(Halt::Cancelled),
            Some((Stop::Released, _)) => {
                Err(Halt::Released("the phone was handed back".to_owned()))
            }
            None if now >= expiry => Err(Halt::Released("the lease ran out".to_owned())),
            None => Ok(()),
        }
    }

    /// Resolves when even a call in progress must be abandoned.
    pub(crate) async fn withdrawn(mut self) -> Halt {
        loop {
            let LeaseTerms { expiry, stop } = *self.terms.borrow_and_update();
            let graces = [self.campaign_end, stop.map(|(_, since)| since)].into_iter().flatten();
            let limit = graces.map(|since| since + GRACE).fold(expiry, Instant::min);
            match timeout_at(limit, self.terms.changed()).await {
                Ok(Ok(())) => {}
                Ok(Err(_)) => return Halt::Released("the host worker stopped".to_owned()),
                Err(_) => {
                    if let Err(halt) = self.check() {
                        return halt;
                    }
                }
            }
        }
    }
}
