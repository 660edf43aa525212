//! What people did, and how that compares with what strategies did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tapswarm_core::StateId;

use super::files::ScreenPlace;

/// One trace of a person's.
#[derive(Serialize)]
pub struct Session {
    pub tester: String,
    pub accepted: Option<bool>,
    pub trace: String,
    pub at_ms: u64,
    pub duration_ms: u64,
    pub steps: u64,
    pub crashes: u64,
    pub screens: usize,
    pub activities: usize,
    /// Reached by this session and all that began before it.
    pub cumulative_screens: usize,
    pub cumulative_activities: usize,
    pub cumulative_states: usize,
    /// Absent if the session's process was killed.
    pub script: Option<String>,
    #[serde(skip)]
    pub script_place: Option<ScreenPlace>,
}

#[derive(Default)]
pub struct Crowd {
    pub sessions: Vec<Session>,
    /// When the first session to reach each began.
    screens: BTreeMap<String, u64>,
    activities: BTreeMap<String, u64>,
    states: BTreeMap<StateId, u64>,
    /// Absent if there is no automated campaign to compare with.
    automated: Option<BTreeSet<String>>,
    automated_screens: BTreeSet<String>,
}

/// Screens or activities, by who reached them.
#[derive(Serialize)]
pub struct Overlap<'c> {
    pub people_only: Vec<&'c str>,
    pub automated_only: Vec<&'c str>,
    pub both: Vec<&'c str>,
}

impl<'c> Overlap<'c> {
    fn of(people: &'c BTreeMap<String, u64>, automated: &'c BTreeSet<String>) -> Self {
        let names = people.keys().map(String::as_str);
        let (both, people_only) = names.partition(|name| automated.contains(*name));
        let alone = automated.iter().filter(|name| !people.contains_key(*name));
        Self { people_only, automated_only: alone.map(String::as_str).collect(), both }
    }

    pub fn parts(&self) -> [(&'static str, &[&str]); 3] {
        [
            ("People alone", &self.people_only),
            ("Both", &self.both),
            ("Automated campaigns alone", &self.automated_only),
        ]
    }
}

impl Crowd {
    pub fn add_session(
        &mut self,
        session: Session,
        screens: BTreeSet<String>,
        activities: BTreeSet<String>,
        states: BTreeSet<StateId>,
    ) {
        fn note<K: Ord>(firsts: &mut BTreeMap<K, u64>, reached: BTreeSet<K>, at_ms: u64) {
            for key in reached {
                firsts.entry(key).and_modify(|first| *first = at_ms.min(*first)).or_insert(at_ms);
            }
        }
        note(&mut self.screens, screens, session.at_ms);
        note(&mut self.activities, activities, session.at_ms);
        note(&mut self.states, states, session.at_ms);
        self.sessions.push(session);
    }

    pub fn add_automated(&mut self, activities: impl IntoIterator<Item = String>) {
        self.automated.get_or_insert_default().extend(activities);
    }

    pub fn add_automated_screens(&mut self, names: impl IntoIterator<Item = String>) {
        self.automated_screens.extend(names);
    }

    /// Once every trace has been read.
    pub fn accumulate(&mut self) {
        self.sessions.sort_by_key(|session| session.at_ms);
        // The checks count a tester's sessions together, so one who passes does so with them all.
        let passed = self.sessions.iter().filter(|session| session.accepted == Some(true));
        let passed = BTreeSet::from_iter(passed.map(|session| session.tester.clone()));
        for (number, session) in (1..).zip(&mut self.sessions) {
            if passed.contains(&session.tester) {
                session.accepted = Some(true);
            }
            let is_by_then = |first: &&u64| **first <= session.at_ms;
            session.cumulative_activities = self.activities.values().filter(is_by_then).count();
            session.cumulative_screens = self.screens.values().filter(is_by_then).count();
            session.cumulative_states = self.states.values().filter(is_by_then).count();
            session.script =
                session.script_place.map(|_| format!("scripts/session-{number:03}.json"));
        }
    }

    pub fn overlap(&self) -> Option<Overlap<'_>> {
        Some(Overlap::of(&self.activities, self.automated.as_ref()?))
    }

    pub fn screen_overlap(&self) -> Option<Overlap<'_>> {
        let automated = Some(&self.automated_screens).filter(|names| !names.is_empty())?;
        Some(Overlap::of(&self.screens, automated))
    }
}
