//! Why finding no crash would say nothing about the app.

use std::collections::{BTreeMap, BTreeSet};

use tapswarm_core::trace::IncidentKind;

use super::Campaign;
use super::phones::Shard;
use crate::words;

const MAX_QUOTED_DETAILS: usize = 3;
/// With fewer states, an app that met a limit has shown no more than a splash and one screen.
const STATES_PAST_LIMITS: usize = 3;
/// A login comes with a page to sign up, and one for a forgotten password.
const SCREENS_OF_A_LOGIN: usize = 3;
/// On each phone. A shorter campaign may not have had the time to get further.
const STEPS_TO_GET_IN: u64 = 50;
/// A campaign that lacks fewer of its baseline's screens may only have been unlucky.
const SCREENS_BY_LUCK: u64 = 3;

impl Campaign {
    pub(super) fn obstacle(&self) -> Option<String> {
        let checks = [
            Self::nothing_tested,
            Self::ended_badly,
            Self::stuck_at_login,
            Self::missed_screens,
            Self::behind_baseline,
        ];
        let failures = self.steering.failures().chain(self.unreadable_input.clone());
        failures.chain(checks.iter().filter_map(|check| check(self))).next()
    }

    fn shards(&self) -> impl Iterator<Item = &Shard> {
        self.phones.iter().flat_map(|phone| &phone.shards)
    }

    fn nothing_tested(&self) -> Option<String> {
        if self.shards().all(Shard::has_failed) {
            Some(self.quoting_phones("every phone failed"))
        } else if !self.has_acted_in_app {
            Some(self.quoting_phones("no step was taken on a screen of the app"))
        } else {
            let states =
                Some(self.graph.states.len()).filter(|&states| states < STATES_PAST_LIMITS)?;
            let commonest = self.unsupported.ranked().into_iter().next()?;
            Some(format!(
                "the app showed only {}, and it needs something that JVM phones lack: {}",
                words::counted(states, "state"),
                commonest.unsupported
            ))
        }
    }

    fn ended_badly(&self) -> Option<String> {
        let (ending, gate) = (self.ending.clone().unwrap_or_default(), &self.gate.gate);
        if ending.shortfall.is_some() || ending.has_seen_enough || self.is_by_people() {
            return ending.shortfall.as_deref().map(words::line);
        }
        if is_under(ending.phones_ran, gate.min_phones_percent, ending.phones_wanted) {
            return Some(self.quoting_phones(&format!(
                "only {} of {} phones ran",
                ending.phones_ran, ending.phones_wanted
            )));
        }
        let has_lost_one = self
            .phones
            .iter()
            .any(|phone| phone.incident_counts.contains_key(&IncidentKind::PhoneLost));
        if !has_lost_one
            && self.shards().all(|shard| ["budget", "interrupted"].contains(&shard.ended()))
        {
            return None;
        }
        let phones =
            self.ending.as_ref().map_or(self.phones.len() as u64, |ending| ending.phones_ran);
        let steps = self
            .header
            .budget
            .steps
            .map(|each| (self.timeline.steps(), each.saturating_mul(phones)));
        let time = self.header.budget.duration.map(|all| self.time_at_work(all.as_millis() as u64));
        // Whichever runs out first ends a campaign.
        if !steps
            .iter()
            .chain(&time)
            .all(|&(spent, all)| is_under(spent, gate.min_budget_percent, all))
        {
            return None;
        }
        let of_time = time
            .map(|(spent, all)| format!("{} of {}", words::duration(spent), words::duration(all)));
        let spent = of_time.or(steps.map(|(spent, all)| {
            format!("{} of {}", words::number(spent), words::counted(all, "step"))
        }))?;
        Some(self.quoting_phones(&format!("phones were at work for only {spent}")))
    }

    /// The time in which any phone was at work, and all that there was once the app was installed.
    fn time_at_work(&self, duration_ms: u64) -> (u64, u64) {
        let spans =
            BTreeSet::from_iter(self.shards().flat_map(|shard| shard.at_work.iter().copied()));
        let (mut covered_to, mut total) = (0, 0_u64);
        for &(from, to) in &spans {
            total = total.saturating_add(to.saturating_sub(from.max(covered_to)));
            covered_to = covered_to.max(to);
        }
        (total, duration_ms.saturating_sub(spans.first().map_or(0, |&(from, _)| from)))
    }

    fn is_by_people(&self) -> bool {
        !self.crowd.sessions.is_empty()
    }

    /// A script that was never needed is no sign by itself, since the phones may be logged in.
    fn stuck_at_login(&self) -> Option<String> {
        if !self.gate.gate.past_login || self.is_by_people() {
            return None;
        }
        let (states, steps) =
            (&self.graph.states, self.timeline.steps() / self.phones.len().max(1) as u64);
        let logins = || states.iter().filter(|state| self.password_states.contains(&state.id));
        let is_mostly_there = 2 * logins().map(|state| state.steps).sum::<u64>()
            > states.iter().map(|state| state.steps).sum();
        let (starts_there, has_had_time) =
            (logins().any(|state| state.is_launch_state), steps >= STEPS_TO_GET_IN);
        let has_run_a_script = !self.steering.scripts_that_ran().is_empty();
        let has_one_screen = has_had_time && self.screens.len() == 1;
        let stays_there =
            has_had_time && is_mostly_there && self.screens.len() <= SCREENS_OF_A_LOGIN;
        let unused = self.steering.never_matched().into_iter().find(|it| it.starts_with("script "));
        let advice = match unused {
            Some(script)
                if (starts_there && !has_run_a_script)
                    || (has_had_time && is_mostly_there)
                    || has_one_screen =>
            {
                format!("the {} never ran, so check its `when`", words::line(script))
            }
            // A baseline tells more of what is missing.
            None if has_run_a_script && self.behind_baseline().is_some() => return None,
            None if has_run_a_script && (has_one_screen || stays_there) => {
                "its script ran and led no further, so check the account".to_owned()
            }
            None if starts_there && stays_there => "give it a script that logs in".to_owned(),
            _ => return None,
        };
        Some(format!("it never got past a login: {advice}, or set `past_login = false` in [gate]"))
    }

    fn missed_screens(&self) -> Option<String> {
        let titles =
            self.screens.iter().flat_map(|screen| screen.other_titles.iter().chain([&screen.name]));
        let titles: BTreeSet<_> = titles.map(|title| title.to_lowercase()).collect();
        let is_reached = |name: &str| {
            let class = name.rsplit('/').next().unwrap_or(name).trim_start_matches('.');
            let is_activity =
                |activity: &String| activity == class || activity.ends_with(&format!(".{class}"));
            titles.iter().any(|title| could_be(title, &name.to_lowercase()))
                || self.graph.activities.keys().any(is_activity)
        };
        let missed: Vec<_> = self
            .gate
            .gate
            .required_screens
            .iter()
            .filter(|name| !is_reached(name.trim()))
            .map(|name| format!("{name:?}"))
            .collect();
        (!missed.is_empty()).then(|| {
            words::line(&format!("it missed screens that are required: {}", missed.join(", ")))
        })
    }

    fn behind_baseline(&self) -> Option<String> {
        let (own, earlier, unit) = self.comparison.as_ref()?.reach?;
        let is_far_less = is_under(own, self.gate.gate.min_baseline_percent, earlier)
            && own + SCREENS_BY_LUCK <= earlier;
        is_far_less.then(|| {
            format!(
                "it reached {}, where its baseline had reached {earlier} in as many steps",
                words::counted(own, unit)
            )
        })
    }

    fn quoting_phones(&self, what: &str) -> String {
        let mut phones_by_detail = BTreeMap::<_, BTreeSet<_>>::new();
        for phone in &self.phones {
            for detail in phone.shards.iter().filter_map(|shard| shard.end_detail()) {
                phones_by_detail.entry(detail).or_default().insert(phone.name());
            }
        }
        let mut quotes: Vec<_> = (phones_by_detail.iter().take(MAX_QUOTED_DETAILS))
            .map(|(detail, phones)| {
                let who = match phones.first() {
                    Some(only) if phones.len() == 1 => words::line(only),
                    _ => format!("{} phones", phones.len()),
                };
                format!("{} ({who})", words::line(detail))
            })
            .collect();
        if phones_by_detail.len() > quotes.len() {
            quotes.push(format!("and {} more", phones_by_detail.len() - quotes.len()));
        }
        if quotes.is_empty() { what.to_owned() } else { format!("{what}: {}", quotes.join("; ")) }
    }
}

fn is_under(part: u64, percent: u8, whole: u64) -> bool {
    u128::from(part) * 100 < u128::from(whole) * u128::from(percent)
}

/// A stored title has `${name}` wherever the screen showed a secret, even by chance within a word.
fn could_be(title: &str, name: &str) -> bool {
    let hidden =
        title.split_once("${").and_then(|(head, rest)| Some((head, rest.split_once('}')?.1)));
    match hidden {
        None => title == name,
        Some(("", "")) => false,
        Some((head, tail)) => {
            name.strip_prefix(head).is_some_and(|rest| match tail.contains("${") {
                true => rest.ends_with(tail.rsplit('}').next().unwrap_or_default()),
                false => rest.len() > tail.len() && rest.ends_with(tail),
            })
        }
    }
}
