//! Sets users' visits beside the campaign's steps (the MUBot paper, section IV-D).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::campaign::Campaign;
use crate::{Visits, words};

/// The paper gives no threshold. Hotspots are the most visited activities that together get this
/// much of users' visits, and any that tie with the last of them.
pub const HOT_PERCENT: u64 = 80;

#[derive(Serialize)]
pub struct Hotspots {
    /// The share of the campaign's steps that were taken on hotspots. Unknown without either.
    pub visit_rate: Option<f64>,
    /// Those that users visited or the campaign reached, hottest first.
    pub activities: Vec<ActivityVisits>,
    /// Hotspots that the campaign never saw, hottest first.
    pub unreached: Vec<String>,
    /// Names that fit no activity of the app, or several, with their visits.
    pub unmatched: BTreeMap<String, u64>,
}

#[derive(Clone, Serialize)]
pub struct ActivityVisits {
    pub activity: String,
    pub visits: u64,
    /// Of users' visits to the app's activities.
    pub share: f64,
    pub hotspot: bool,
    pub reached: bool,
    pub steps: u64,
}

impl Hotspots {
    pub fn of(given: &Visits, campaign: &Campaign) -> Self {
        let (mut visits, unmatched) = match_names(given, campaign);
        for activity in campaign.graph.activities.keys() {
            visits.entry(activity.clone()).or_default();
        }
        let mut steps = BTreeMap::<&str, u64>::new();
        for state in &campaign.graph.states {
            *steps.entry(&state.activity).or_default() += state.steps;
        }
        // A step counts once: for its screen if users' visits name that, and else for its activity.
        for screen in campaign.screens.iter().filter(|screen| visits.contains_key(&screen.name)) {
            steps.entry(&screen.activity).and_modify(|own| *own = own.saturating_sub(screen.steps));
            *steps.entry(&screen.name).or_default() += screen.steps;
        }
        let total: u64 = visits.values().sum();
        let mut ranked = Vec::from_iter(visits);
        ranked.sort_by_key(|&(_, visits)| Reverse(visits));
        let least_hot = least_hot(ranked.iter().map(|&(_, visits)| visits), total);
        let heat = |(activity, visits): (String, u64)| ActivityVisits {
            visits,
            share: ratio(visits, total).unwrap_or(0.0),
            hotspot: visits >= least_hot,
            reached: steps.contains_key(activity.as_str())
                || campaign.entered_activities.contains(&activity),
            steps: steps.get(activity.as_str()).copied().unwrap_or(0),
            activity,
        };
        let activities: Vec<_> = ranked.into_iter().map(heat).collect();
        let hot = || activities.iter().filter(|heat| heat.hotspot);
        let all_steps = activities.iter().map(|heat| heat.steps).sum();
        Self {
            visit_rate: ratio(hot().map(|heat| heat.steps).sum(), all_steps).filter(|_| total > 0),
            unreached: hot()
                .filter(|visited| !visited.reached)
                .map(|visited| visited.activity.clone())
                .collect(),
            activities,
            unmatched,
        }
    }

    pub fn count(&self) -> usize {
        self.activities.iter().filter(|heat| heat.hotspot).count()
    }

    pub fn steps(&self) -> u64 {
        self.activities.iter().map(|heat| heat.steps).sum()
    }

    pub fn warning(&self) -> Option<String> {
        let (example, _) = self.unmatched.iter().max_by_key(|&(_, visits)| visits)?;
        let example = words::line(example);
        let matched: u64 = self.activities.iter().map(|heat| heat.visits).sum();
        let unmatched: u64 = self.unmatched.values().sum();
        if matched == 0 {
            return Some(format!(
                "no name given for hotspots, such as {example:?}, is an activity of the app, so \
                 there is no visit rate"
            ));
        }
        // So many could have changed which activities are hot.
        let is_telling = unmatched * 100 > (matched + unmatched) * (100 - HOT_PERCENT);
        let share = ratio(unmatched, matched + unmatched).filter(|_| is_telling)?;
        Some(format!(
            "hotspots leave out {} of users' visits, whose names, such as {example:?}, match no \
             single activity of the app",
            words::percent(share)
        ))
    }
}

/// The visits of the coolest hotspot, given those of all activities from the most down.
fn least_hot(mut ranked: impl Iterator<Item = u64>, total: u64) -> u64 {
    let mut covered = 0;
    let completes = |visits: &u64| {
        covered += visits;
        covered * 100 >= total * HOT_PERCENT
    };
    ranked.find(completes).unwrap_or(0).max(1)
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// Visits by an activity's full name or a screen's, and then the rest by the names that they came with.
fn match_names(
    given: &Visits,
    campaign: &Campaign,
) -> (BTreeMap<String, u64>, BTreeMap<String, u64>) {
    let package = campaign.header.package.as_str();
    let known = campaign.declared_activities.iter().chain(campaign.graph.activities.keys());
    let known: BTreeSet<_> = known.map(String::as_str).collect();
    let owner = |name: &str| name.split_once('/').map(|(owner, _)| owner == package);
    // Otherwise another package may be this app's release build, with the same classes.
    let names_this_app = given.counts().any(|(name, _)| owner(name) == Some(true));
    let is_foreign = |name: &str| names_this_app && owner(name) == Some(false);
    let matches = |name: &str| known_activity(name, package, &known).filter(|_| !is_foreign(name));
    // Without the app's list, a name that was never seen is taken for an unreached activity,
    // provided that some other name shows these visits to be this app's.
    let trusts_names = campaign.declared_activities.is_empty()
        && given.counts().any(|(name, _)| matches(name).is_some());

    let screens = campaign.screens.iter().map(|screen| (screen.name.to_lowercase(), &screen.name));
    let screens: BTreeMap<_, _> = screens.collect();
    let (mut matched, mut unmatched) = (BTreeMap::new(), BTreeMap::new());
    for (name, visits) in given.counts() {
        let is_class = |full: &String| full.contains('.') && !full.contains(char::is_whitespace);
        let unseen = || {
            Some(full_name(name, package))
                .filter(|full| trusts_names && !is_foreign(name) && is_class(full))
        };
        let screen = || {
            let titled = screens.get(&name.to_lowercase()).map(|&own| own.clone());
            titled.or_else(|| campaign.steering.names_screen(name).then(|| name.to_owned()))
        };
        match matches(name).map(str::to_owned).or_else(screen).or_else(unseen) {
            Some(activity) => *matched.entry(activity).or_default() += visits,
            None => *unmatched.entry(name.to_owned()).or_default() += visits,
        }
    }
    (matched, unmatched)
}

fn full_name(name: &str, package: &str) -> String {
    let (owner, class) = name.split_once('/').unwrap_or((package, name));
    if class.starts_with('.') { format!("{owner}{class}") } else { class.to_owned() }
}

/// Analytics tools give bare class names, and `.Name` follows the manifest's namespace, which need
/// not be the package. Either means the one activity that ends so.
fn known_activity<'k>(name: &str, package: &str, known: &BTreeSet<&'k str>) -> Option<&'k str> {
    if let Some(exact) = known.get(full_name(name, package).as_str()) {
        return Some(exact);
    }
    let is_short = !name.contains('/') && (name.starts_with('.') || !name.contains('.'));
    let ending = is_short.then(|| format!(".{}", name.trim_start_matches('.')))?;
    let mut fitting = known.iter().copied().filter(|activity| activity.ends_with(&ending));
    fitting.next().filter(|_| fitting.next().is_none())
}
