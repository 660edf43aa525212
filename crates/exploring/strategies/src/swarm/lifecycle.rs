//! Follows one phone through a rotation or a process death, until the screen is as it was.

use tapswarm_core::{Abstraction, Action, ActionKind, ActivityId, StateId};

/// What each screen is put through.
pub(super) const DISTURBANCES: [ActionKind; 3] =
    [ActionKind::Rotate, ActionKind::ProcessDeath, ActionKind::Background];

#[derive(Default)]
pub(super) struct Lifecycle {
    /// Where this phone has turned the display, until it turns it back.
    rotated: Option<(StateId, ActivityId)>,
    /// The state that the last step has had the app make anew.
    pub(super) recreated: Option<StateId>,
}

impl Lifecycle {
    pub(super) fn is_rotated(&self) -> bool {
        self.rotated.is_some()
    }

    /// The state that was turned on its side, if this activity still shows it.
    pub(super) fn upright_state(&self, activity: ActivityId) -> Option<StateId> {
        self.rotated.filter(|rotated| rotated.1 == activity).map(|rotated| rotated.0)
    }

    pub(super) fn commit(&mut self, on: &Abstraction, action: &Action) {
        if matches!(action, Action::Rotate { turns: 1.. }) {
            self.rotated = Some((on.state, on.activity));
        }
        self.recreated = matches!(action.kind(), ActionKind::Rotate | ActionKind::ProcessDeath)
            .then_some(on.state);
    }

    pub(super) fn notice(&mut self, action: &Action) {
        self.rotated.take_if(|_| matches!(action, Action::Launch | Action::Rotate { turns: 0 }));
    }
}
