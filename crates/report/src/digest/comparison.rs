//! A campaign beside its baseline.

use std::collections::BTreeSet;

use serde::Serialize;
use tapswarm_fleet::BaselineSummary;

use super::Campaign;
use crate::Baseline;
use crate::baseline::{Recheck, Unseen};

#[derive(Serialize)]
pub struct Comparison {
    /// The folders of the new crashes.
    #[serde(skip)]
    pub new: Vec<String>,
    pub only_new_fails: bool,
    pub(crate) not_seen: Vec<Unseen>,
    pub activities_gained: Vec<String>,
    pub activities_lost: Vec<String>,
}

impl Comparison {
    pub fn of(campaign: &Campaign, baseline: &Baseline) -> Self {
        let seen: Vec<_> = campaign.crashes.ranked().iter().map(|it| it.folder()).collect();
        let known: BTreeSet<_> = baseline.known().map(|it| it.folder()).collect();
        let not_seen = baseline.known().filter(|it| !seen.contains(&it.folder())).map(|crash| {
            let replay = match campaign.steering.rechecks.get(&crash.signature) {
                Some(true) => Recheck::Fixed,
                Some(false) => Recheck::Lost,
                None => Recheck::Untried,
            };
            Unseen { crash: crash.clone(), replay }
        });
        let (now, before) = (
            campaign.graph.activities.keys().cloned().collect(),
            &baseline.activities.visited_names,
        );
        Self {
            not_seen: not_seen.collect(),
            new: seen.iter().filter(|it| !known.contains(*it)).cloned().collect(),
            only_new_fails: baseline.only_new_fails,
            activities_gained: BTreeSet::difference(&now, before).cloned().collect(),
            activities_lost: before.difference(&now).cloned().collect(),
        }
    }

    pub fn activities(&self) -> [(&'static str, &[String]); 2] {
        [("Activities gained", &self.activities_gained), ("Activities lost", &self.activities_lost)]
    }

    pub fn summary(&self) -> BaselineSummary {
        let line = |it: &Unseen| format!("{} ({})", it.crash.title(), it.replay.words());
        let not_seen = self.not_seen.iter().map(line).collect();
        BaselineSummary { new: self.new.clone(), not_seen, only_new_fails: self.only_new_fails }
    }
}
