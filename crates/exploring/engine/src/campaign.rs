//! A campaign as the shards on one host share it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tapswarm_aim::Targets;
use tapswarm_core::ScreenTally;
use tapswarm_graph::Atlas;
use tapswarm_protocol::{Assignment, CampaignId, CampaignSpec, Discoveries};
use tokio::sync::OnceCell;
use tokio::time::Instant;

use crate::CampaignRules;

pub struct Campaign {
    pub(crate) id: CampaignId,
    pub(crate) spec: CampaignSpec,
    /// When this host learned of the campaign, and how long it had run by then.
    learned: (Instant, Duration),
    /// How late that news came, as far as later answers have shown.
    delay_ms: AtomicU64,
    pub(crate) started_unix_ms: Option<u64>,
    pub(crate) discoveries: Mutex<Discoveries>,
    pub(crate) screens: Mutex<ScreenTally>,
    pub(crate) rules: OnceCell<CampaignRules>,
    /// It holds what earlier campaigns knew only if this one aims at something.
    pub(crate) atlas: Mutex<Atlas>,
    pub(crate) targets: OnceCell<Option<Targets>>,
}

impl Campaign {
    pub fn new(assignment: &Assignment) -> Self {
        Self {
            id: assignment.id,
            spec: assignment.spec.clone(),
            learned: (Instant::now(), assignment.elapsed),
            delay_ms: AtomicU64::new(0),
            started_unix_ms: assignment.started_unix_ms,
            discoveries: Mutex::default(),
            screens: Mutex::default(),
            rules: OnceCell::new(),
            atlas: Mutex::default(),
            targets: OnceCell::new(),
        }
    }

    /// An answer that was held up, as by a freeze, makes the campaign seem younger than it is.
    /// None makes it seem older, so the greatest age is the truest.
    pub fn set_clock(&self, assignment: &Assignment) {
        let told = assignment.elapsed.as_millis() as u64;
        self.delay_ms.fetch_max(told.saturating_sub(self.counted_ms()), Ordering::Relaxed);
    }

    pub fn found_so_far(&self) -> Discoveries {
        Discoveries { screens: self.screens.lock().count(), ..self.discoveries.lock().clone() }
    }

    pub(crate) fn elapsed_ms(&self) -> u64 {
        self.counted_ms() + self.delay_ms.load(Ordering::Relaxed)
    }

    fn counted_ms(&self) -> u64 {
        (self.learned.0.elapsed() + self.learned.1).as_millis() as u64
    }

    pub(crate) fn end(&self) -> Option<Instant> {
        Some(self.learned.0 + self.spec.exploration.budget.duration?.saturating_sub(self.learned.1))
    }
}
