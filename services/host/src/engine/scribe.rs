//! Keeps the steps of a session or a suite, for its script.

use tapswarm_core::{Action, ActionKind, MAX_SCRIPT_STEPS, ReplayStep, StrategyName, TimedStep};

pub(super) struct Scribe {
    strategy: StrategyName,
    steps: Vec<TimedStep>,
    last_ms: u64,
}

impl Scribe {
    pub(super) fn of(strategy: StrategyName) -> Self {
        Self { strategy, steps: Vec::new(), last_ms: 0 }
    }

    /// `step` is absent outside the app.
    pub(super) fn note(&mut self, action: &Action, step: Option<&ReplayStep>, at_ms: u64) {
        let is_wanted = matches!(self.strategy, StrategyName::People | StrategyName::Sapienz);
        let step = match step {
            _ if !is_wanted || self.steps.len() == MAX_SCRIPT_STEPS => return,
            _ if *action == Action::Launch => ReplayStep::launch(),
            Some(step) => step.clone(),
            None => return,
        };
        let is_timed = self.strategy == StrategyName::People && !self.steps.is_empty();
        let after_ms = is_timed.then(|| at_ms.saturating_sub(self.last_ms));
        self.steps.push(TimedStep { after_ms, step });
        self.last_ms = at_ms;
    }

    pub(super) fn take(&mut self) -> Vec<TimedStep> {
        std::mem::take(&mut self.steps)
    }

    /// That launch starts the next script.
    pub(super) fn before_last_launch(&mut self) -> Vec<TimedStep> {
        let last = self.steps.iter().rposition(|it| it.step.kind == ActionKind::Launch);
        self.steps.drain(..last.unwrap_or(0)).collect()
    }
}
