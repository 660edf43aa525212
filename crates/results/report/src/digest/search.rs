//! What motifs were good for, and the suites that `sapienz` ended with.

use std::collections::BTreeMap;

use serde::Serialize;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Fitness, MAX_MOTIFS, ParetoFront};

use super::Campaign;
use super::files::ScreenPlace;
use crate::words;

#[derive(Clone, Default, Serialize)]
pub struct MotifUse {
    pub events: String,
    pub uses: u64,
    /// The others were abandoned when they stopped fitting.
    pub completed: u64,
    pub steps: u64,
    /// What one of its steps was the campaign's first to reach.
    pub states: u64,
    pub activities: u64,
    pub crashes: u64,
}

impl MotifUse {
    /// In the order of the page's columns.
    pub fn counts(&self) -> [u64; 6] {
        [self.steps, self.completed, self.uses, self.states, self.activities, self.crashes]
    }
}

#[derive(Default)]
pub struct Motifs(Vec<MotifUse>);

impl Motifs {
    /// Returns the motif's index.
    pub fn add(&mut self, step: &MotifStep) -> Option<usize> {
        let events = words::line(&step.name);
        let index = self.0.iter().position(|known| known.events == events).unwrap_or(self.0.len());
        if index == self.0.len() && index < MAX_MOTIFS {
            self.0.push(MotifUse { events, ..MotifUse::default() });
        }
        let motif = self.0.get_mut(index)?;
        motif.steps += 1;
        motif.uses += u64::from(step.event == 1);
        motif.completed += u64::from(step.event == step.of);
        Some(index)
    }
}

#[derive(Serialize)]
pub struct Suite {
    #[serde(flatten)]
    pub fitness: Fitness,
    pub script: String,
    #[serde(skip)]
    pub place: ScreenPlace,
}

/// The suites that no other beats.
#[derive(Default)]
pub struct Front(ParetoFront<ScreenPlace>);

impl Front {
    pub fn add(&mut self, fitness: Fitness, place: ScreenPlace) {
        self.0.offer(fitness, place);
    }

    /// Most crashes first, and then most states.
    pub fn suites(&self) -> Vec<Suite> {
        let suite = |(number, (fitness, place))| Suite {
            fitness,
            script: format!("scripts/suite-{number:02}.json"),
            place,
        };
        let mut entries = self.0.entries().to_vec();
        entries.sort_by_key(|(it, _)| std::cmp::Reverse((it.crashes, it.states)));
        (1..).zip(entries).map(suite).collect()
    }
}

impl Campaign {
    /// Most used first.
    pub fn motif_uses(&self) -> Vec<MotifUse> {
        let (mut uses, mut activities) = (self.motifs.0.clone(), BTreeMap::new());
        for state in &self.graph.states {
            state.found_by.into_iter().for_each(|motif| uses[motif].states += 1);
            let first = activities.entry(&state.activity).or_insert(state);
            if state.first_ms < first.first_ms {
                *first = state;
            }
        }
        activities
            .values()
            .filter_map(|activity| activity.found_by)
            .for_each(|motif| uses[motif].activities += 1);
        self.crashes
            .ranked()
            .iter()
            .filter_map(|crash| crash.found_by)
            .for_each(|motif| uses[motif].crashes += 1);
        uses.sort_by_key(|motif| std::cmp::Reverse(motif.uses));
        uses
    }
}
