//! The values that a step's stages hand to each other.

use tapswarm_core::trace::{Advice, MotifStep};
use tapswarm_core::{
    Abstraction, Action, ActivityId, MethodKey, ReplayStep, Screen, ScreenId, Signature, StateId,
};
use tapswarm_strategies::{Choice, permits};

/// A screen of the app, as the trace and the graph know it.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) screen: ScreenId,
    pub(crate) state: StateId,
    pub(crate) activity: ActivityId,
}

/// A screen of the app, once it is recorded.
pub(crate) struct Arrival {
    pub(crate) place: Place,
    pub(crate) abstraction: Abstraction,
    pub(crate) has_hung: bool,
}

/// What the phone's log said when a step ended.
pub(crate) struct StepResult {
    /// The app has crashed or hung.
    pub(crate) has_died: bool,
    pub(crate) crashes: Vec<Signature>,
    pub(crate) log_lines: u64,
    pub(crate) code: RanCode,
}

/// Empty unless the phone measures the app's code.
#[derive(Default)]
pub(crate) struct RanCode {
    /// Their ids, or those of the methods if the APK has no line numbers.
    pub(crate) lines: Vec<u32>,
    pub(crate) methods: Vec<MethodKey>,
}

pub(crate) struct Decision {
    pub(crate) choice: Choice,
    /// Otherwise steering or recovery has chosen.
    pub(crate) is_from_strategy: bool,
    pub(crate) advice: Option<Advice>,
}

/// A final choice, with all that the trace says of it.
pub(crate) struct PlannedStep {
    pub(crate) choice: Choice,
    pub(crate) target: Option<String>,
    /// Absent outside the app, where a replay finds its own way back.
    pub(crate) origin: Option<(Place, ReplayStep)>,
    pub(crate) advice: Option<Advice>,
    pub(crate) motif: Option<MotifStep>,
    /// It is a launch, and the app's data is cleared before it.
    pub(crate) clears_data: bool,
}

impl From<Choice> for Decision {
    fn from(choice: Choice) -> Self {
        Self { choice, is_from_strategy: false, advice: None }
    }
}

/// Moves a touch off whatever lies over the widget that it is meant for.
pub(crate) fn aim(screen: &Screen<'_>, mut decision: Decision) -> Decision {
    let Choice { action, node, .. } = &mut decision.choice;
    if let (Action::Tap { at } | Action::LongTap { at } | Action::Text { at, .. }, Some(node)) =
        (action, *node)
        && screen.nodes()[node].takes_taps()
        && !screen.nodes()[node].is_list()
    {
        *at = screen.uncovered(node, *at).unwrap_or(*at);
    }
    decision
}

/// Has the last word on every action, whoever chose it.
pub(crate) fn guard(screen: &Screen<'_>, decision: Decision) -> Decision {
    if permits(screen, &decision.choice.action) {
        return decision;
    }
    Decision {
        choice: Choice::blind(Action::Back, "the guard refused the chosen action"),
        ..decision
    }
}

impl PlannedStep {
    pub(crate) fn launch(reason: &'static str) -> Self {
        Self::outside(Choice::blind(Action::Launch, reason), None)
    }

    pub(crate) fn outside(choice: Choice, screen: Option<&Screen<'_>>) -> Self {
        let target = choice.node.zip(screen).map(|(node, screen)| screen.describe(node));
        Self { choice, target, origin: None, advice: None, motif: None, clears_data: false }
    }

    pub(crate) fn in_app(
        choice: Choice,
        screen: &Screen<'_>,
        activity: &str,
        place: Place,
    ) -> Self {
        let step = ReplayStep::of(screen, activity, &choice.action, choice.node);
        Self { origin: Some((place, step)), ..Self::outside(choice, Some(screen)) }
    }

    pub(crate) fn replay_step(&self) -> Option<&ReplayStep> {
        self.origin.as_ref().map(|(_, step)| step)
    }
}
