//! Trouble that a phone got over by itself, kept until the step loop asks.

use std::mem;
use std::sync::Arc;

use parking_lot::Mutex;
use tapswarm_core::trace::IncidentKind;

const MAX_UNTOLD: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Incidents(Arc<Mutex<Vec<(IncidentKind, String)>>>);

impl Incidents {
    pub fn add(&self, kind: IncidentKind, detail: impl Into<String>) {
        let mut untold = self.0.lock();
        if untold.len() < MAX_UNTOLD {
            untold.push((kind, detail.into()));
        }
    }

    pub fn take(&self) -> Vec<(IncidentKind, String)> {
        mem::take(&mut self.0.lock())
    }
}
