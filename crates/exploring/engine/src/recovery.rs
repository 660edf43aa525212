//! Gets a phone back into the app, by ever stronger means, and knows when to give up.

use std::time::Duration;

use tapswarm_core::{Action, StateId};
use tapswarm_strategies::Choice;

use crate::app::Situation;
use crate::halt::Halt;

/// How long a phone that vanished is waited for before its share goes back to the coordinator.
pub(crate) const RECONNECT_PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const LOOKS_PER_STEP: u32 = 4;
pub(crate) const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(300);
/// Dialogs answered, and presses of Back, before the app is restarted instead.
const DIALOGS: u32 = 8;
const BACKS: u32 = 2;
/// Launches in a row that never showed the app before the phone gives up.
const LAUNCHES: u32 = 5;
/// Of those, the ones that keep the app's data, which may be what it dies of.
const LAUNCHES_WITH_DATA: u32 = 2;
/// Steps in one state after which the app is taken to be stuck.
const STUCK_STEPS: u32 = 150;

/// Counts what has been tried since the app was last in front.
#[derive(Default)]
pub(crate) struct Recovery {
    dialogs: u32,
    backs: u32,
    launches: u32,
    standstill: Option<(StateId, u32)>,
}

impl Recovery {
    /// The app is in front. Returns a restart if it has been in this state for too long.
    pub(crate) fn in_app(&mut self, state: StateId) -> Option<Choice> {
        let steps =
            self.standstill.filter(|(known, _)| *known == state).map_or(1, |(_, steps)| steps + 1);
        *self = Self {
            standstill: (steps <= STUCK_STEPS).then_some((state, steps)),
            ..Self::default()
        };
        (steps > STUCK_STEPS).then(|| Choice::blind(Action::Launch, "stuck in one state"))
    }

    pub(crate) fn wants_clean_start(&self) -> bool {
        self.launches > LAUNCHES_WITH_DATA
    }

    pub(crate) fn outside(
        &mut self,
        situation: Situation<'_>,
        has_crashed: bool,
    ) -> Result<Choice, Halt> {
        match situation {
            Situation::Dialog { button, at, purpose, .. } if self.dialogs < DIALOGS => {
                self.dialogs += 1;
                Ok(Choice { node: Some(button), ..Choice::blind(Action::Tap { at }, purpose) })
            }
            // Back has come to a page that loads the one just left, and so goes on past it.
            Situation::Loading { spinner, at, came_by_back: false } if !has_crashed => {
                let tap = Choice::blind(Action::Tap { at }, "the screen keeps loading");
                Ok(Choice { node: Some(spinner), ..tap })
            }
            _ if has_crashed => {
                self.launch("the app crashed", || "the app crashes whenever it starts".to_owned())
            }
            Situation::Home => {
                self.launch("the app closed", || "the app closes whenever it starts".to_owned())
            }
            _ if self.backs < BACKS => {
                self.backs += 1;
                Ok(Choice::blind(Action::Back, "return to the app"))
            }
            _ => self.launch("Back did not return to the app", || match situation {
                Situation::Locked => {
                    "the phone stays locked; remove its PIN, pattern or password".to_owned()
                }
                Situation::Foreign(package) | Situation::Dialog { package, .. } => {
                    format!("{package} covers the app whenever it starts")
                }
                _ => "the app's screen can never be read".to_owned(),
            }),
        }
    }

    fn launch(
        &mut self,
        reason: &'static str,
        diagnosis: impl FnOnce() -> String,
    ) -> Result<Choice, Halt> {
        if self.launches == LAUNCHES {
            return Err(Halt::Unfit(diagnosis()));
        }
        *self = Self { launches: self.launches + 1, ..Self::default() };
        Ok(Choice::blind(Action::Launch, reason))
    }
}
