//! What one phone has done since its last launch.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tapswarm_core::{ActionKind, Crash, ReplayStep, StateId};
use tapswarm_graph::{Case, Change, Footprint, Road, Roads};

/// Steps further back are forgotten, which bounds a phone's memory and a case's size.
const MAX_FOOTPRINTS: usize = 600;
const MAX_CASE_BYTES: usize = 192 * 1024;
/// A longer form has its last fields kept.
const MAX_FIELDS: usize = 16;

#[derive(Default)]
pub struct Logbook {
    footprints: VecDeque<Footprint>,
    length: u32,
    /// Whether the last step, or the launch, has yet to show where it led.
    is_under_way: bool,
}

impl Logbook {
    pub fn launch(&mut self) {
        *self = Self { is_under_way: true, ..Self::default() };
    }

    pub fn take(&mut self, state: StateId, step: ReplayStep) {
        if self.footprints.len() == MAX_FOOTPRINTS {
            self.footprints.pop_front();
        }
        self.footprints.push_back(Footprint { state, step: Arc::new(step) });
        (self.length, self.is_under_way) = (self.length + 1, true);
    }

    /// The app shows this state. Returns what the graph should learn of the way there.
    pub fn arrive(&mut self, to: StateId, roads: &Roads) -> Option<Change> {
        if !std::mem::take(&mut self.is_under_way) {
            return None;
        }
        let Some(last) = self.footprints.back() else { return Some(Change::Started(to)) };
        // Where Back leads depends on the way in.
        if last.state == to || last.step.kind == ActionKind::Back {
            return None;
        }
        let form = filled_form(self.footprints.iter());
        roads.lacks(last.state, to, form.len()).then(|| {
            let steps = form.into_iter().map(|it| it.step.clone()).collect();
            Change::Paved(Road { from: last.state, to, steps })
        })
    }

    /// The steps that are still known, oldest first.
    pub fn steps(&self) -> impl Iterator<Item = &ReplayStep> {
        self.footprints.iter().map(|it| it.step.as_ref())
    }

    /// Counts the forgotten steps too.
    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn case(&self, crash: &Crash) -> Case {
        let mut bytes = 0;
        let fits = |footprint: &&Footprint| {
            bytes += footprint.step.size();
            bytes <= MAX_CASE_BYTES
        };
        let mut footprints: Vec<_> =
            self.footprints.iter().rev().take_while(fits).cloned().collect();
        footprints.reverse();
        Case { signature: crash.signature, kind: crash.kind, footprints, length: self.length }
    }
}

/// The last footprint, after the last thing typed into each field of its state.
pub(crate) fn filled_form<'f>(
    mut footprints: impl DoubleEndedIterator<Item = &'f Footprint>,
) -> Vec<&'f Footprint> {
    let Some(last) = footprints.next_back() else { return Vec::new() };
    let mut fields = FxHashSet::default();
    let is_typing = |it: &&Footprint| it.state == last.state && it.step.kind == ActionKind::Text;
    let typed = footprints.rev().filter(is_typing).filter(|it| fields.insert(&it.step.selector));
    let wanted = if last.step.kind == ActionKind::Text { 0 } else { MAX_FIELDS };
    let mut form: Vec<_> = [last].into_iter().chain(typed.take(wanted)).collect();
    form.reverse();
    form
}
