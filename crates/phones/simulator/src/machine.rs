//! Runs an app model by its rules. Pure: the only input besides actions is the seed.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use tapswarm_core::{Action, ActionKind, CrashKind, Random, Rect, seeded};

use crate::AppModel;
use crate::model::{CrashIndex, Edge, Outcome, ScreenIndex};
use crate::score::Tally;

pub const KEYCODE_HOME: u16 = 3;
pub const KEYCODE_BACK: u16 = 4;

/// Who has the display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Front {
    /// The app is closed.
    Launcher,
    App {
        screen: ScreenIndex,
        dump: Arc<str>,
    },
    /// Another app, with the model's app behind it.
    Foreign,
}

pub struct Machine {
    model: Arc<AppModel>,
    random: Random,
    front: Front,
    /// Ends with the current screen, and holds no screen twice. Empty while the app is closed.
    history: Vec<ScreenIndex>,
    flags: Vec<bool>,
    /// The screens whose coverage is in the process's memory, and ends with it.
    covered: BTreeSet<usize>,
    /// Whether a planted ANR only freezes the app, which then goes on where it was.
    pub outlives_anrs: bool,
    pub tally: Tally,
}

impl Machine {
    pub fn new(model: Arc<AppModel>, seed: u64) -> Self {
        Self {
            random: seeded(seed),
            front: Front::Launcher,
            history: Vec::new(),
            flags: vec![false; model.flag_count],
            covered: BTreeSet::new(),
            outlives_anrs: false,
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
            Action::Key { code: KEYCODE_BACK } => return self.act(&Action::Back),
            // A model has no moment in which it is busy.
            &Action::DoubleTap { at, .. } => return self.act(&Action::Tap { at }),
            Action::Open { link } => self
                .model
                .links
                .get(link)
                .copied()
                .into_iter()
                .for_each(|screen| self.arrive(screen)),
            Action::Tap { .. }
            | Action::LongTap { .. }
            | Action::Swipe { .. }
            | Action::Text { .. }
            | Action::Back
            | Action::Key { .. }
            | Action::Pinch { .. }
            | Action::Rotate { .. }
            | Action::Background { .. }
            | Action::Network { .. } => return self.act(action),
        }
        None
    }

    pub fn close(&mut self) {
        self.front = Front::Launcher;
        self.history.clear();
    }

    pub fn take_coverage(&mut self) -> Vec<u8> {
        let screens = std::mem::take(&mut self.covered).into_iter();
        screens.flat_map(|index| &self.model.screen(ScreenIndex(index)).coverage).copied().collect()
    }

    fn launch(&mut self) {
        self.close();
        self.covered.clear();
        self.flags.fill(false);
        if let Some(&first) = self.model.launch.choose(&mut self.random) {
            self.arrive(first);
        }
    }

    fn act(&mut self, action: &Action) -> Option<CrashIndex> {
        let model = Arc::clone(&self.model);
        let edge = match self.front {
            Front::App { screen, .. } => self.matching(&model.screen(screen).edges, action),
            Front::Launcher | Front::Foreign => None,
        };
        let Some(edge) = edge else {
            if action.kind() == ActionKind::Back {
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
                if !self.outlives_anrs || model.crash(crash).kind != CrashKind::Anr {
                    self.close();
                }
                self.tally.trigger(crash);
                return Some(crash);
            }
        }
        None
    }

    /// The smallest match, and the first of equals.
    fn matching<'m>(&self, edges: &'m [Edge], action: &Action) -> Option<&'m Edge> {
        let (kind, landing) = (action.kind(), action.landing());
        let is_typed =
            |wanted: &String| matches!(action, Action::Text { text, .. } if text == wanted);
        let holds_finger = |bounds: Rect| landing.is_some_and(|point| bounds.contains(point));
        (edges.iter())
            .filter(|edge| edge.on == kind && edge.bounds.is_none_or(holds_finger))
            .filter(|edge| edge.text.as_ref().is_none_or(is_typed))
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
        self.covered.insert(screen.0);
        if let Some(dump) = self.model.screen(screen).dumps.choose(&mut self.random) {
            self.front = Front::App { screen, dump: Arc::clone(dump) };
        }
    }
}
