//! Turns an action on a screen into an event.

use tapswarm_core::{Action, Event, Layout, REGIONS};

use crate::roles::role_at;

/// How taps are told apart. All other events are the same in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// By the part of the screen, as in the paper.
    Regions,
    /// By what the widget is for.
    Roles,
}

impl Alphabet {
    /// Absent for a launch, and for a tap on nothing that has a role.
    pub fn event(self, layout: &Layout, action: &Action) -> Option<Event> {
        let cell = |at: i32, length: i32, cells: u8| {
            let cells = i64::from(cells);
            (i64::from(at) * cells / i64::from(length.max(1))).clamp(0, cells - 1) as u8 + 1
        };
        if let &Action::Key { code } = action {
            return Some(Event::Key(code));
        }
        let &Action::Tap { at } = action else {
            return (*action != Action::Launch).then(|| Event::Other(action.kind()));
        };
        match self {
            Self::Roles => role_at(layout, at).map(Event::TapOn),
            Self::Regions => Some(Event::TapIn {
                column: cell(at.x, layout.size.width, REGIONS.0),
                row: cell(at.y, layout.size.height, REGIONS.1),
            }),
        }
    }
}
