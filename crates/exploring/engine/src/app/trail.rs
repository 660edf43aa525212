//! Follows which screen the app is on, for findings that are told apart by their screen.

use std::collections::HashMap;
use std::sync::Arc;

use tapswarm_core::{Action, Hasher, Package, ScreenMark, untitled_name};

use super::Snapshot;

const MAX_REMEMBERED: usize = 1000;

/// A screen, by what lasts from build to build and from one of its contents to the next.
#[derive(Clone, Default)]
pub(super) struct Spot {
    pub(super) key: u64,
    pub(super) name: String,
}

#[derive(Default)]
pub(super) struct Trail {
    pub(super) here: Spot,
    /// The screen before this one, if there was one since the launch.
    pub(super) before: Option<Spot>,
    pub(super) last_seen: Option<Arc<Snapshot>>,
    /// Hashes the activity, the title and the campaign's name of this screen.
    heading: Option<u64>,
    /// Where each heading has been since the launch, for when Back returns to it.
    passed: HashMap<u64, (Spot, Option<Spot>)>,
    has_tapped_row: bool,
    is_going_back: bool,
}

impl Trail {
    pub(super) fn notice(&mut self, action: &Action) {
        let screen = self.last_seen.as_ref().and_then(|seen| seen.screen().ok());
        if *action == Action::Launch {
            *self = Self::default();
        } else if let Some(screen) = screen.filter(|screen| screen.loading().is_none()) {
            let is_row = |at| {
                screen.front_nodes().any(|(_, node)| node.is_in_list && node.bounds.contains(at))
            };
            (self.has_tapped_row, self.is_going_back) =
                (action.landing().is_some_and(is_row), *action == Action::Back);
        }
    }

    /// `name` is what the campaign calls the screen.
    pub(super) fn follow(&mut self, seen: &Snapshot, app: &Package, name: Option<&str>) {
        let Some(screen) =
            seen.screen().ok().filter(|screen| screen.front_package() == Some(app.as_str()))
        else {
            return;
        };
        let activity = seen.activity().map_or("", |resumed| &resumed.class);
        let mark = ScreenMark::of(screen);
        let base = Hasher::new("spot").text(activity);
        let heading = base.number(mark.title.into()).text(name.unwrap_or_default()).finish();
        if (mark.title == 0 && screen.loading().is_some())
            || self.heading.replace(heading) == Some(heading)
        {
            return;
        }
        if let Some(known) = self.passed.get(&heading).filter(|_| self.is_going_back) {
            return (self.here, self.before) = known.clone();
        }
        let key = match name {
            Some(name) => Hasher::new("named spot").text(name),
            // The title of a page that a row opens is likely to be that row's content.
            None if self.has_tapped_row => base.text("controls").number(mark.controls.into()),
            None => base.number(mark.title.into()),
        };
        let name = name
            .map(str::to_owned)
            .or_else(|| screen.title())
            .unwrap_or_else(|| untitled_name(activity).to_owned());
        let left = std::mem::replace(&mut self.here, Spot { key: key.finish(), name });
        self.before = (left.key != 0).then_some(left);
        if self.passed.len() < MAX_REMEMBERED {
            self.passed.insert(heading, (self.here.clone(), self.before.clone()));
        }
    }
}
