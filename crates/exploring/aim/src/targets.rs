//! Turns a focus and a build's changes into screens to go to.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use tapswarm_core::trace::{AimRecord, AimedChange};
use tapswarm_core::{
    BuildChanges, CodeChange, CodeMap, LandmarkId, MethodKey, StepKey, untitled_name,
};
use tapswarm_graph::{ANYWHERE, Atlas, Landmark, Site};
use tapswarm_steering::ActivityName;

const MAX_TARGETS_OF_CHANGES: usize = 100;
const STEPS_PER_TARGET: usize = 8;

pub(crate) struct Target {
    pub(crate) name: String,
    wanted: Wanted,
    /// Steps that have run changed code on that screen.
    pub(crate) steps: Vec<StepKey>,
}

enum Wanted {
    Named(ActivityName),
    Activity(String),
    Screen(Landmark),
}

/// The same for all of a campaign's phones on one host.
pub struct Targets {
    /// The focus comes first, and then the screens with the most changes.
    pub(crate) list: Vec<Target>,
    declaration: AimRecord,
    /// The changes that each method stands for.
    changes_of: FxHashMap<MethodKey, Vec<String>>,
}

/// Where a change is expected to run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Screen(LandmarkId),
    Activity(String),
}

impl Target {
    pub(crate) fn is(&self, screen: &Landmark) -> bool {
        match &self.wanted {
            Wanted::Named(name) => {
                name.matches(&screen.activity)
                    || screen.name.iter().chain([&screen.title]).any(|own| name.is(own))
            }
            Wanted::Activity(class) => screen.activity == *class,
            Wanted::Screen(known) => known.is_namesake_of(screen),
        }
    }

    /// Whether it was chosen for the code that has run on this screen, and not by a name.
    pub(crate) fn is_code_on(&self, screen: &Landmark) -> bool {
        matches!(&self.wanted, Wanted::Screen(known) if known.id() == screen.id())
    }

    /// Other screens can have a target's title, but only its own has its steps.
    pub(crate) fn is_goal(&self, screen: &Landmark) -> bool {
        match &self.wanted {
            Wanted::Screen(_) => self.is_code_on(screen),
            Wanted::Named(_) | Wanted::Activity(_) => self.is(screen),
        }
    }
}

impl Targets {
    /// `code` is absent unless the phones measure it.
    pub fn of(
        focus: &[ActivityName],
        changes: Option<&BuildChanges>,
        atlas: &Atlas,
        code: Option<&CodeMap>,
    ) -> Self {
        let named = |name: &ActivityName| Target {
            name: name.to_string(),
            wanted: Wanted::Named(name.clone()),
            steps: Vec::new(),
        };
        let (declaration, changes_of) = Default::default();
        let mut targets = Self { list: focus.iter().map(named).collect(), declaration, changes_of };
        changes.into_iter().for_each(|changes| targets.add_changes(changes, atlas, code));
        targets.declaration.targets = targets.list.iter().map(|it| it.name.clone()).collect();
        targets
    }

    pub fn declaration(&self) -> AimRecord {
        self.declaration.clone()
    }

    pub(crate) fn changes_of(&self, method: MethodKey) -> &[String] {
        self.changes_of.get(&method).map_or(&[], Vec::as_slice)
    }

    fn add_changes(&mut self, build: &BuildChanges, atlas: &Atlas, code: Option<&CodeMap>) {
        let index = CodeIndex::of(atlas);
        let places = Vec::from_iter(build.changes.iter().map(|change| index.places_of(change)));
        let mut at_place = BTreeMap::<&Place, (usize, Vec<StepKey>)>::new();
        for (place, steps) in places.iter().flatten() {
            let (changes, all_steps) = at_place.entry(place).or_default();
            *changes += 1;
            for step in steps {
                if all_steps.len() < STEPS_PER_TARGET && !all_steps.contains(step) {
                    all_steps.push(*step);
                }
            }
        }
        let mut ranked = Vec::from_iter(at_place);
        ranked.sort_by_key(|(_, (changes, _))| std::cmp::Reverse(*changes));
        let mut names = BTreeMap::new();
        for (place, (_, steps)) in ranked.into_iter().take(MAX_TARGETS_OF_CHANGES) {
            let (words, wanted) = match place {
                Place::Activity(class) => (untitled_name(class), Wanted::Activity(class.clone())),
                Place::Screen(id) => match atlas.landmark(*id) {
                    Some(screen) => (screen.words(), Wanted::Screen(screen.clone())),
                    None => continue,
                },
            };
            let name = self.free_name(words);
            names.insert(place, name.clone());
            self.list.push(Target { name, wanted, steps });
        }

        let measured = FxHashSet::from_iter(code.into_iter().flat_map(CodeMap::method_keys));
        let declare = |(change, places): (&CodeChange, &Vec<(Place, Vec<StepKey>)>)| AimedChange {
            name: change.name.clone(),
            kind: change.kind,
            target: places.iter().find_map(|(place, _)| names.get(place).cloned()),
            is_measured: change.methods.iter().any(|method| measured.contains(method)),
        };
        self.declaration.changes = Some(build.changes.iter().zip(&places).map(declare).collect());
        self.declaration.changes_left_out = build.left_out;
        for CodeChange { name, methods, .. } in &build.changes {
            methods
                .iter()
                .for_each(|&key| self.changes_of.entry(key).or_default().push(name.clone()));
        }
    }

    fn free_name(&self, words: &str) -> String {
        let numbered = (2..).map(|number| format!("{words} ({number})"));
        let mut names = [words.to_owned()].into_iter().chain(numbered);
        names.find(|name| self.list.iter().all(|other| other.name != *name)).unwrap_or_default()
    }
}

/// Where earlier campaigns have run each method, and each class.
struct CodeIndex<'a> {
    atlas: &'a Atlas,
    by_method: FxHashMap<MethodKey, Vec<Site>>,
    /// With how many of the class's methods ran there.
    by_class: FxHashMap<u32, BTreeMap<Site, usize>>,
}

impl<'a> CodeIndex<'a> {
    fn of(atlas: &'a Atlas) -> Self {
        let (mut by_method, mut by_class) = Default::default();
        for (site, methods) in atlas.code() {
            for &method in methods {
                FxHashMap::<_, Vec<_>>::entry(&mut by_method, method).or_default().push(site);
                let sites =
                    FxHashMap::<_, BTreeMap<_, _>>::entry(&mut by_class, method.outermost_class());
                *sites.or_default().entry(site).or_default() += 1;
            }
        }
        Self { atlas, by_method, by_class }
    }

    /// Where the code itself has run, or else its nearest caller, or else the rest of its class. An
    /// atlas without code leaves only the activities.
    fn places_of(&self, change: &CodeChange) -> Vec<(Place, Vec<StepKey>)> {
        let of_class = change.methods.iter().filter_map(|method| {
            let sites = self.by_class.get(&method.outermost_class())?;
            Some(vec![*sites.iter().max_by_key(|(_, methods)| **methods)?.0])
        });
        let methods = change.methods.iter().chain(&change.callers);
        let nearest =
            methods.filter_map(|method| self.by_method.get(method).cloned()).chain(of_class);
        let by_activity =
            || change.activities.iter().map(|class| (Place::Activity(class.clone()), Vec::new()));
        let mut places = nearest.map(|sites| self.screens_of(&sites));
        places.find(|places| !places.is_empty()).unwrap_or_else(|| by_activity().collect())
    }

    /// One screen with the steps that ran the code, and one that such a step has led to, since the
    /// code may be what makes that screen.
    fn screens_of(&self, sites: &[Site]) -> Vec<(Place, Vec<StepKey>)> {
        let (mut arrivals, mut steps) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
        for site in sites {
            let routes = self.atlas.routes_from(site.landmark).iter();
            let routes = routes.filter(|(key, _)| Some(key.step) == site.step);
            let usual = routes.max_by_key(|(_, route)| route.arrivals).map(|(key, _)| key.to);
            arrivals.extend(usual.filter(|&to| to != site.landmark));
            if site.landmark != ANYWHERE {
                steps.entry(site.landmark).or_default().extend(site.step);
            }
        }
        let mut screens = Vec::from_iter(steps.into_iter().take(1));
        let arrival = arrivals.into_iter().find(|to| screens.iter().all(|(own, _)| own != to));
        screens.extend(arrival.map(|to| (to, Vec::new())));
        screens.retain(|(id, _)| self.atlas.landmark(*id).is_some());
        screens.into_iter().map(|(id, steps)| (Place::Screen(id), steps)).collect()
    }
}
