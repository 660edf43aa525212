//! A campaign beside its baseline.

use serde::Serialize;
use tapswarm_protocol::BaselineSummary;

use super::Campaign;
use crate::baseline::{Recheck, Unseen};
use crate::{Baseline, Findings, KnownCrash};

#[derive(Serialize)]
pub struct Comparison {
    /// The folders of the new findings.
    #[serde(skip)]
    pub new: Vec<String>,
    pub only_new_fails: bool,
    pub(crate) not_seen: Vec<Unseen>,
    pub(crate) findings_not_seen: Vec<Unseen>,
    /// How many screens or states it has reached, and how many the baseline had in as many steps.
    #[serde(skip)]
    pub(super) reach: Option<(u64, u64, &'static str)>,
    pub screens_gained: Vec<String>,
    pub screens_lost: Vec<String>,
    pub activities_gained: Vec<String>,
    pub activities_lost: Vec<String>,
}

impl Comparison {
    pub fn of(campaign: &Campaign, baseline: &Baseline) -> Self {
        let found = Findings {
            activities: campaign.graph.activities.keys().cloned().collect(),
            screens: Some(campaign.screens.clone()),
            crashes: campaign.crashes.all().iter().map(|crash| crash.known()).collect(),
        };
        let known = baseline.known();
        let (gained, lost) = (found.beyond(&known), known.beyond(&found));
        let unseen = |crash: KnownCrash| {
            let replay = match campaign.steering.rechecks.get(&crash.signature) {
                Some(true) => Recheck::Fixed,
                Some(false) => Recheck::Lost,
                None => Recheck::Untried,
            };
            Unseen { crash, replay }
        };
        let reach = baseline.reach_in(
            campaign.timeline.steps(),
            campaign.phones.len(),
            &campaign.strategies(),
        );
        let (not_seen, findings_not_seen) =
            lost.crashes.into_iter().map(unseen).partition(|unseen| unseen.crash.kind.is_crash());
        Self {
            reach: reach.map(|earlier| match earlier {
                (Some(screens), _) => (campaign.screens.len() as u64, screens, "screen"),
                (None, states) => (campaign.graph.states.len() as u64, states, "state"),
            }),
            new: gained.crashes.iter().map(KnownCrash::folder).collect(),
            only_new_fails: baseline.only_new_fails,
            not_seen,
            findings_not_seen,
            screens_gained: found.screens_beyond(&known),
            screens_lost: known.screens_beyond(&found),
            activities_gained: gained.activities.into_iter().collect(),
            activities_lost: lost.activities.into_iter().collect(),
        }
    }

    pub(super) fn fixed_crashes(&self) -> impl Iterator<Item = &KnownCrash> {
        self.not_seen.iter().filter(|it| matches!(it.replay, Recheck::Fixed)).map(|it| &it.crash)
    }

    pub fn screens(&self) -> [(&'static str, &[String]); 2] {
        [("Screens gained", &self.screens_gained), ("Screens lost", &self.screens_lost)]
    }

    pub fn activities(&self) -> [(&'static str, &[String]); 2] {
        [("Activities gained", &self.activities_gained), ("Activities lost", &self.activities_lost)]
    }

    pub fn summary(&self) -> BaselineSummary {
        let line =
            |unseen: &Unseen| format!("{} ({})", unseen.crash.title(), unseen.replay.words());
        let not_seen = self.not_seen.iter().map(line).collect();
        BaselineSummary { new: self.new.clone(), not_seen, only_new_fails: self.only_new_fails }
    }
}
