//! What a replayed step has touched.

use tapswarm_core::{Action, Fit, Point, ReplayStep};

use crate::app::Snapshot;

/// Its texts have the campaign's secrets hidden, as every screen has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// The index of the step.
    pub step: usize,
    pub activity: Option<String>,
    /// Absent for a step without a widget, such as Back.
    pub widget: Option<TouchedWidget>,
    pub at: Option<Point>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TouchedWidget {
    pub class: String,
    pub id: String,
    pub label: Option<String>,
    pub bounds: [i32; 4],
    pub fit: Fit,
}

impl Touch {
    /// `seen` is the screen on which the step was taken.
    pub(super) fn of(index: usize, step: &ReplayStep, seen: &Snapshot) -> Self {
        let found = seen.screen().ok().and_then(|screen| Some((screen, step.find(screen)?)));
        let widget = found.as_ref().and_then(|&(screen, (_, node, fit))| {
            let (node, label) = (&screen.nodes()[node?], screen.label(node?));
            Some(TouchedWidget {
                class: node.class.to_string(),
                id: node.id().into_owned(),
                label: label.map(|label| label.words.to_string()),
                bounds: node.bounds.into(),
                fit,
            })
        });
        let at = found.and_then(|(_, (action, ..))| Action::landing(&action));
        Self { step: index, activity: seen.activity().map(|front| front.class.clone()), widget, at }
    }
}
