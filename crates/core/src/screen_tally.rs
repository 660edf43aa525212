//! Counts screens as people do: by their names, however many states each has.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::StateId;
use crate::trace::ScreenRecord;

/// Of a state whose title is content, as on a product's page.
const MAX_TITLES: usize = 20;
/// Of any other state. A strategy that does not read titles can take a whole app for one state.
const MAX_NAMES: usize = 10_000;

/// What counting needs of a [`ScreenRecord`].
#[derive(Clone, Debug)]
pub struct Sighting {
    pub state: StateId,
    pub activity: String,
    name: Name,
    same_screen: Vec<StateId>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Given(String),
    Title(String),
    Untitled,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct VisitedScreen {
    pub name: String,
    pub activity: String,
    /// Some of the other titles that it has had, if its title is content.
    pub other_titles: BTreeSet<String>,
    pub first_at_ms: u64,
    pub steps: u64,
    #[serde(skip)]
    pub states: BTreeSet<StateId>,
}

#[derive(Default)]
pub struct ScreenTally {
    states: BTreeMap<StateId, StateVisits>,
    /// For each state whose title is content, another state of its screen, or itself.
    same_as: BTreeMap<StateId, StateId>,
    /// Absent if a sighting has come since.
    count: Option<u64>,
}

struct StateVisits {
    activity: String,
    /// When it first had each name, and the steps taken under that name.
    names: BTreeMap<Name, (u64, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'t> {
    Named(&'t str, &'t Name),
    Varying(StateId),
}

impl Sighting {
    pub fn of(record: &ScreenRecord) -> Self {
        // Release 0.1 wrote no titles.
        let title = || record.title.clone().or_else(|| record.layout.title()).map(Name::Title);
        let name = record.name.clone().map(Name::Given).or_else(title).unwrap_or(Name::Untitled);
        let (activity, same_screen) = (record.activity.clone(), record.same_screen.clone());
        Self { state: record.state, activity, name, same_screen }
    }
}

/// What a screen without a title is called.
pub fn untitled_name(activity: &str) -> &str {
    activity.rsplit('.').next().filter(|name| !name.is_empty()).unwrap_or("Untitled")
}

impl ScreenTally {
    pub fn see(&mut self, sighting: &Sighting, at_ms: u64, steps: u64) {
        let Sighting { state, activity, name, same_screen } = sighting;
        self.count = None;
        for &other in same_screen {
            let [own, other] = [*state, other].map(|state| self.group_of(state).unwrap_or(state));
            self.same_as.extend([own, other].map(|state| (state, own.min(other))));
        }
        let varies = self.same_as.contains_key(state) && !matches!(name, Name::Given(_));
        let new = || StateVisits { activity: activity.clone(), names: BTreeMap::new() };
        let names = &mut self.states.entry(*state).or_insert_with(new).names;
        if !names.contains_key(name) && names.len() < if varies { MAX_TITLES } else { MAX_NAMES } {
            names.insert(name.clone(), (at_ms, 0));
        }
        let counted = match names.contains_key(name) {
            true => names.get_mut(name),
            false => names.values_mut().next_back(),
        };
        if let Some((first_ms, all_steps)) = counted {
            (*first_ms, *all_steps) = (at_ms.min(*first_ms), *all_steps + steps);
        }
    }

    pub fn count(&mut self) -> u64 {
        let count = self.count.unwrap_or_else(|| self.screens().len() as u64);
        *self.count.insert(count)
    }

    fn group_of(&self, mut state: StateId) -> Option<StateId> {
        while let Some(&other) = Some(self.same_as.get(&state)?).filter(|&&other| other != state) {
            state = other;
        }
        Some(state)
    }

    /// In the order in which they were reached.
    pub fn screens(&self) -> Vec<VisitedScreen> {
        let visits = self.states.iter().flat_map(|(&state, StateVisits { activity, names })| {
            names
                .iter()
                .map(move |(name, &(at_ms, steps))| (at_ms, state, &**activity, name, steps))
        });
        let mut visits: Vec<_> = visits.collect();
        visits.sort();
        // A product's page with its menu open is another state, and has the product's title.
        let mut groups_by_title = BTreeMap::new();
        for &(_, state, activity, name, _) in &visits {
            if let (Name::Title(_), Some(group)) = (name, self.group_of(state)) {
                groups_by_title.entry((activity, name)).or_insert(group);
            }
        }
        let (mut screens, mut places) = (Vec::new(), BTreeMap::new());
        for (first_at_ms, state, activity, name, steps) in visits {
            let group = || self.group_of(state).or(groups_by_title.get(&(activity, name)).copied());
            let (words, identity) = match name {
                Name::Given(given) => (given.as_str(), Some(Identity::Named("", name))),
                Name::Title(title) => (title.as_str(), group().map(Identity::Varying)),
                Name::Untitled => (untitled_name(activity), group().map(Identity::Varying)),
            };
            let identity = identity.unwrap_or(Identity::Named(activity, name));
            let place = *places.entry(identity).or_insert(screens.len());
            if place == screens.len() {
                let (name, activity) = (words.to_owned(), activity.to_owned());
                screens.push(VisitedScreen { name, activity, first_at_ms, ..Default::default() });
            }
            let screen: &mut VisitedScreen = &mut screens[place];
            if screen.name != words && screen.other_titles.len() < MAX_TITLES {
                screen.other_titles.insert(words.to_owned());
            }
            screen.steps += steps;
            screen.states.insert(state);
        }
        screens
    }
}
