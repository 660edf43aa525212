//! What one phone has done since the start that a replay would have.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tapswarm_core::{ActionKind, CrashKind, ReplayStep, Signature, StateId};
use tapswarm_graph::{Case, Change, TakenStep, Transition, Transitions};

use crate::older_steps::OlderSteps;

/// Steps further back are mostly forgotten, which bounds a phone's memory and a case's size.
const MAX_STEPS: usize = 600;
const MAX_CASE_BYTES: usize = 192 * 1024;
/// A longer form has its last fields kept.
const MAX_FIELDS: usize = 16;
/// The state of a launch, which can be taken in any.
const NOWHERE: StateId = StateId(0);

#[derive(Default)]
pub struct StepHistory {
    taken: VecDeque<TakenStep>,
    older: OlderSteps,
    length: u32,
    /// Whether the last step, or the launch, has yet to show where it led.
    is_under_way: bool,
}

impl StepHistory {
    /// The app is launched, and a replay could begin here.
    pub fn start_over(&mut self) {
        *self = Self { is_under_way: true, ..Self::default() };
    }

    /// The app is launched with the data that the earlier steps have made.
    pub fn relaunch(&mut self) {
        match self.taken.back() {
            Some(last) if last.step.kind != ActionKind::Launch => {
                self.take(NOWHERE, ReplayStep::launch());
            }
            _ => self.is_under_way = true,
        }
    }

    pub fn take(&mut self, state: StateId, step: ReplayStep) {
        if self.taken.len() == MAX_STEPS
            && let Some(oldest) = self.taken.pop_front()
        {
            self.older.take(oldest, self.taken[0].state);
        }
        self.taken.push_back(TakenStep { state, step: Arc::new(step) });
        (self.length, self.is_under_way) = (self.length + 1, true);
    }

    /// The next state need not be where the last step leads.
    pub fn lose_way(&mut self) {
        self.is_under_way = false;
    }

    /// The app shows this state. Returns what the graph should learn of the way there.
    pub fn arrive(&mut self, to: StateId, transitions: &Transitions) -> Option<Change> {
        if !std::mem::take(&mut self.is_under_way) {
            return None;
        }
        let Some(last) = self.taken.back().filter(|last| last.step.kind != ActionKind::Launch)
        else {
            return Some(Change::Started(to));
        };
        // Where Back leads depends on the way in, and so does what a disturbance leaves.
        if last.state == to || last.step.kind == ActionKind::Back || last.step.kind.is_disturbance()
        {
            return None;
        }
        let form = filled_form(self.taken.iter());
        transitions.lacks(last.state, to, form.len()).then(|| {
            let steps = form.into_iter().map(|taken| taken.step.clone()).collect();
            Change::TransitionFound(Transition { from: last.state, to, steps })
        })
    }

    /// The steps that are still known, oldest first.
    pub fn steps(&self) -> impl Iterator<Item = &ReplayStep> {
        self.taken.iter().map(|taken| taken.step.as_ref())
    }

    /// Counts the forgotten steps too.
    pub fn length(&self) -> u32 {
        self.length
    }

    pub fn case(&self, signature: Signature, kind: CrashKind) -> Case {
        let older = self.older.on_the_way(&Vec::from_iter(&self.taken));
        let mut history = latest(older.into_iter(), MAX_CASE_BYTES / 4);
        let room = MAX_CASE_BYTES - history.iter().map(|taken| taken.step.size()).sum::<usize>();
        history.extend(latest(self.taken.iter(), room));
        Case { signature, kind, history, length: self.length }
    }
}

/// As many of the last steps as fit in `room` bytes.
fn latest<'l>(
    steps: impl DoubleEndedIterator<Item = &'l TakenStep>,
    room: usize,
) -> Vec<TakenStep> {
    let mut bytes = 0;
    let fits = |taken: &&TakenStep| {
        bytes += taken.step.size();
        bytes <= room
    };
    let mut latest: Vec<_> = steps.rev().take_while(fits).cloned().collect();
    latest.reverse();
    latest
}

/// The last step, after the last thing typed into each field of its state.
pub(crate) fn filled_form<'f>(
    mut taken: impl DoubleEndedIterator<Item = &'f TakenStep>,
) -> Vec<&'f TakenStep> {
    let Some(last) = taken.next_back() else { return Vec::new() };
    let mut fields = FxHashSet::default();
    let is_typing =
        |taken: &&TakenStep| taken.state == last.state && taken.step.kind == ActionKind::Text;
    let in_launch = taken.rev().take_while(|taken| taken.step.kind != ActionKind::Launch);
    let typed = in_launch.filter(is_typing).filter(|taken| fields.insert(&taken.step.selector));
    let wanted = if last.step.kind == ActionKind::Text { 0 } else { MAX_FIELDS };
    let mut form: Vec<_> = [last].into_iter().chain(typed.take(wanted)).collect();
    form.reverse();
    form
}
