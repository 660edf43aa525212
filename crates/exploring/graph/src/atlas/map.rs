//! An atlas as a campaign's phones on one host use it and add to it.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::Display;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tapswarm_core::{LandmarkId, MethodKey, ReplayStep, StepKey};

use super::{AtlasChanges, AtlasEntry, Landmark, MAX_ATLAS_ENTRIES};

/// A feed's rows all lead to one screen, and a few of them are enough.
const ROUTES_PER_PAIR: usize = 3;
/// A route that has failed so often in a row no longer holds.
const FAILURES_OF_A_DEAD_ROUTE: u32 = 3;
/// A method that runs everywhere is remembered only where a campaign first ran it.
const SITES_PER_METHOD: u8 = 4;
const MAX_METHODS_PER_SITE: usize = 2000;
const MAX_WIDGETS: usize = 128;
/// A feed has pages without end, which would push the rest of the app off the map.
const PAGES_OF_A_KIND: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub from: LandmarkId,
    /// The same as `from` for a step that is kept only for the code that it ran.
    pub to: LandmarkId,
    /// The scrolling, typing and ticking that came first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preparation: Vec<ReplayStep>,
    pub step: ReplayStep,
    /// How often the step has led there, and how often elsewhere.
    pub arrivals: u32,
    pub misses: u32,
    /// How often in a row it has failed a phone that followed it.
    pub failures: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
#[display("route:{from}:{step}:{to}")]
pub struct RouteKey {
    pub from: LandmarkId,
    pub step: StepKey,
    pub to: LandmarkId,
}

/// Where code has run: at one step of a screen, or just on that screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub landmark: LandmarkId,
    pub step: Option<StepKey>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Screen(LandmarkId),
    Route(RouteKey),
    Code(Site),
}

#[derive(Default)]
pub struct Atlas {
    landmarks: BTreeMap<LandmarkId, Landmark>,
    routes: BTreeMap<LandmarkId, Vec<(RouteKey, Route)>>,
    code: BTreeMap<Site, BTreeSet<MethodKey>>,
    /// From earlier campaigns alone.
    former_landmarks: FxHashSet<LandmarkId>,
    former_widgets: FxHashSet<u32>,
    /// In this campaign, the sites that each method has been remembered for.
    credits: FxHashMap<MethodKey, u8>,
    /// The entries that this campaign has added, which bounds its memory.
    added: usize,
    unsaved: BTreeSet<Key>,
}

impl Route {
    pub fn key(&self) -> RouteKey {
        RouteKey { from: self.from, step: self.step.identity(), to: self.to }
    }
}

impl Atlas {
    pub fn of(entries: Vec<AtlasEntry>) -> Self {
        let mut atlas = Self::default();
        for entry in entries {
            match entry {
                AtlasEntry::Screen(landmark) => {
                    atlas.former_landmarks.insert(landmark.id());
                    atlas.former_widgets.extend(&landmark.widgets);
                    atlas.landmarks.insert(landmark.id(), landmark);
                }
                AtlasEntry::Route(route) => {
                    atlas.routes.entry(route.from).or_default().push((route.key(), *route))
                }
                AtlasEntry::Code { site, methods } => drop(atlas.code.insert(site, methods)),
            }
        }
        atlas
    }

    pub fn landmark(&self, id: LandmarkId) -> Option<&Landmark> {
        self.landmarks.get(&id)
    }

    pub fn landmarks(&self) -> impl Iterator<Item = (LandmarkId, &Landmark)> {
        self.landmarks.iter().map(|(&id, landmark)| (id, landmark))
    }

    pub fn routes_from(&self, id: LandmarkId) -> &[(RouteKey, Route)] {
        self.routes.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn code(&self) -> impl Iterator<Item = (Site, &BTreeSet<MethodKey>)> {
        self.code.iter().map(|(&site, methods)| (site, methods))
    }

    pub fn is_former_landmark(&self, id: LandmarkId) -> bool {
        self.former_landmarks.contains(&id)
    }

    pub fn is_former_widget(&self, key: u32) -> bool {
        self.former_widgets.contains(&key)
    }

    /// A phone has followed the route, and it has held or failed.
    pub fn check(&mut self, key: RouteKey, has_held: bool) {
        let Some(routes) = self.routes.get_mut(&key.from) else { return };
        if let Some((_, route)) = routes.iter_mut().find(|(own, _)| *own == key) {
            route.failures = if has_held { 0 } else { route.failures.saturating_add(1) };
            self.unsaved.insert(Key::Route(key));
        }
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> AtlasChanges {
        let change = |key| {
            let entry = match key {
                Key::Screen(id) => AtlasEntry::Screen(self.landmarks.get(&id)?.clone()),
                Key::Code(site) => {
                    AtlasEntry::Code { site, methods: self.code.get(&site)?.clone() }
                }
                Key::Route(key) => {
                    let routes = self.routes.get(&key.from)?;
                    let (_, route) = routes.iter().find(|(own, _)| *own == key)?;
                    if route.failures >= FAILURES_OF_A_DEAD_ROUTE {
                        return Some((key.to_string(), None));
                    }
                    AtlasEntry::Route(Box::new(route.clone()))
                }
            };
            Some((entry.key(), Some(entry)))
        };
        std::mem::take(&mut self.unsaved).into_iter().filter_map(change).collect()
    }

    fn make_room(&mut self) -> bool {
        self.added += 1;
        self.added <= MAX_ATLAS_ENTRIES
    }

    /// Once enough pages of its kind are known by their titles, all further ones are one landmark.
    pub(super) fn as_known(&self, mut landmark: Landmark) -> Landmark {
        let is_of_its_kind = |other: &&Landmark| {
            other.controls == landmark.controls && other.activity == landmark.activity
        };
        if landmark.is_title_content
            && !self.landmarks.contains_key(&landmark.id())
            && self.landmarks.values().filter(is_of_its_kind).count() >= PAGES_OF_A_KIND
        {
            landmark.title.clear();
        }
        landmark
    }

    pub(super) fn see(&mut self, landmark: &Landmark, widgets: Vec<u32>) {
        let id = landmark.id();
        if !self.landmarks.contains_key(&id) && !self.make_room() {
            return;
        }
        let known = self.landmarks.entry(id).or_insert_with(|| landmark.clone());
        known.name.clone_from(&landmark.name);
        known.is_title_content |= landmark.is_title_content;
        for widget in widgets {
            if known.widgets.len() < MAX_WIDGETS && !known.widgets.contains(&widget) {
                known.widgets.push(widget);
            }
        }
        self.unsaved.insert(Key::Screen(id));
    }

    /// Returns whether any of the methods is remembered for this site.
    pub(super) fn credit(&mut self, site: Site, ran: &[MethodKey]) -> bool {
        let known = self.code.get(&site);
        let is_wanted = |method: &&MethodKey| {
            self.credits.get(method).is_none_or(|&sites| sites < SITES_PER_METHOD)
                && known.is_none_or(|known| !known.contains(method))
        };
        let room = MAX_METHODS_PER_SITE.saturating_sub(known.map_or(0, BTreeSet::len));
        let new: Vec<_> = ran.iter().filter(is_wanted).take(room).copied().collect();
        if known.is_none() && (new.is_empty() || !self.make_room()) {
            return false;
        }
        new.iter().for_each(|&method| *self.credits.entry(method).or_default() += 1);
        self.code.entry(site).or_default().extend(new);
        self.unsaved.insert(Key::Code(site));
        true
    }

    /// `taken` has arrived once. It is added if it leads on, or if it `has_code`.
    pub(super) fn add(&mut self, mut taken: Route, has_code: bool) {
        let key = taken.key();
        let arrival = self.landmarks.get(&key.to);
        let is_alike =
            |to| arrival.zip(self.landmarks.get(&to)).is_some_and(|(a, b)| a.resembles(b));
        let routes = self.routes.entry(key.from).or_default();
        let (mut is_known, mut of_pair) = (false, 0);
        for (own, route) in routes.iter_mut() {
            if *own == key {
                is_known = true;
                route.arrivals = route.arrivals.saturating_add(1);
                if std::mem::take(&mut route.failures) > 0 {
                    route.preparation.clone_from(&taken.preparation);
                }
            } else if own.step == key.step && (key.to == key.from || !is_alike(own.to)) {
                route.misses = route.misses.saturating_add(1);
                // What another build did says nothing of this one's odds.
                taken.misses = taken.misses.saturating_add(route.arrivals.min(2));
            } else if own.to == key.to && own.step != key.step && route.failures > 0 {
                // Another widget has taken its place.
                route.failures = FAILURES_OF_A_DEAD_ROUTE;
            } else {
                of_pair += usize::from(own.to == key.to);
                continue;
            }
            self.unsaved.insert(Key::Route(*own));
        }
        let is_wanted = has_code || (key.to != key.from && of_pair < ROUTES_PER_PAIR);
        if !is_known && is_wanted && self.make_room() {
            self.routes.entry(key.from).or_default().push((key, taken));
            self.unsaved.insert(Key::Route(key));
        }
    }
}
