//! Runs an app model by its rules. Pure: the only input besides actions is the seed.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use tapswarm_core::{Action, ActionKind, Point, Random, Rect, seeded};

use crate::AppModel;
use crate::model::{CrashIndex, Edge, Outcome, ScreenIndex};
use crate::score::Tally;

pub(crate) const KEYCODE_HOME: u16 = 3;
pub(crate) const KEYCODE_BACK: u16 = 4;

/// Who has the display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Front {
    /// The app is closed.
    Launcher,
    App {
        screen: ScreenIndex,
        dump: Arc<str>,
    },
    /// Another app, with the model's app behind it.
    Foreign,
}

pub(crate) struct Machine {
    model: Arc<AppModel>,
    random: Random,
    front: Front,
    /// Ends with the current screen, and holds no screen twice. Empty while the app is closed.
    history: Vec<ScreenIndex>,
    flags: Vec<bool>,
    pub tally: Tally,
}

impl Machine {
    pub fn new(model: Arc<AppModel>, seed: u64) -> Self {
        Self {
            random: seeded(seed),
            front: Front::Launcher,
            history: Vec::new(),
            flags: vec![false; model.flag_count],
            tally: Tally::default(),
            model,
        }
    }

    pub fn front(&self) -> &Front {
        &self.front
    }

    /// Returns the crash that the action caused.
    pub fn perform(&mut self, action: &Action) -> Option<CrashIndex> {
        match action {
            Action::Launch => self.launch(),
            Action::Key { code: KEYCODE_HOME } => self.close(),
            Action::Key { code: KEYCODE_BACK } => return self.act(ActionKind::Back, None),
            _ => return self.act(action.kind(), action.landing()),
        }
        None
    }

    pub fn close(&mut self) {
        self.front = Front::Launcher;
        self.history.clear();
    }

    fn launch(&mut self) {
        self.close();
        self.flags.fill(false);
        if let Some(&first) = self.model.launch.choose(&mut self.random) {
            self.arrive(first);
        }
    }

    fn act(&mut self, kind: ActionKind, landing: Option<Point>) -> Option<CrashIndex> {
        let model = Arc::clone(&self.model);
        let edge = match self.front {
            Front::App { screen, .. } => self.matching(&model.screen(screen).edges, kind, landing),
            Front::Launcher | Front::Foreign => None,
        };
        let Some(edge) = edge else {
            if kind == ActionKind::Back {
                self.go_back();
            }
            return None;
        };
        edge.sets.iter().for_each(|&flag| self.flags[flag] = true);
        match *edge.to.choose(&mut self.random)? {
            Outcome::Screen(next) => self.arrive(next),
            Outcome::Close => self.close(),
            Outcome::Foreign => self.front = Front::Foreign,
            Outcome::Crash(crash) => {
                self.close();
                self.tally.trigger(crash);
                return Some(crash);
            }
        }
        None
    }

    /// The smallest match, and the first of equals.
    fn matching<'m>(
        &self,
        edges: &'m [Edge],
        kind: ActionKind,
        landing: Option<Point>,
    ) -> Option<&'m Edge> {
        let holds_finger = |bounds: Rect| landing.is_some_and(|point| bounds.contains(point));
        (edges.iter())
            .filter(|edge| edge.on == kind && edge.bounds.is_none_or(holds_finger))
            .filter(|edge| edge.needs.iter().all(|&flag| self.flags[flag]))
            .min_by_key(|edge| edge.bounds.map(Rect::area))
    }

    fn go_back(&mut self) {
        if self.front != Front::Foreign {
            self.history.pop();
        }
        match self.history.last() {
            Some(&previous) => self.arrive(previous),
            None => self.close(),
        }
    }

    fn arrive(&mut self, screen: ScreenIndex) {
        if let Some(earlier) = self.history.iter().position(|&visited| visited == screen) {
            self.history.truncate(earlier);
        }
        self.history.push(screen);
        self.tally.see(screen);
        if let Some(dump) = self.model.screen(screen).dumps.choose(&mut self.random) {
            self.front = Front::App { screen, dump: Arc::clone(dump) };
        }
    }
}
