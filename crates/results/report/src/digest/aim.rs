//! What a campaign aimed at, and how much of it the phones got to.

use std::collections::BTreeMap;

use serde::Serialize;
use tapswarm_core::trace::{AimRecord, AimedChange};
use tapswarm_core::{ChangeKind, Crash};

use crate::gate::frames;
use crate::words;

#[derive(Default, Serialize)]
pub struct Aim {
    pub targets: Vec<Target>,
    /// Absent without `--changed-since`.
    pub changes: Option<Vec<Change>>,
    pub changes_left_out: u64,
    /// Each name's place in `changes`.
    #[serde(skip)]
    places: BTreeMap<String, usize>,
}

#[derive(Serialize)]
pub struct Target {
    pub name: String,
    pub reached: bool,
    /// The fewest steps after which one phone was there.
    pub after_steps: Option<u64>,
}

#[derive(Serialize)]
pub struct Change {
    pub name: String,
    pub kind: ChangeKind,
    pub target: Option<String>,
    /// Absent where no phone could tell.
    pub ran: Option<bool>,
}

impl Aim {
    /// `steps` is how many the phone had taken.
    pub fn add(&mut self, record: AimRecord, steps: u64) {
        let AimRecord { targets, changes, changes_left_out, reached, ran } = record;
        for name in targets {
            if self.targets.iter().all(|known| known.name != name) {
                self.targets.push(Target { name, reached: false, after_steps: None });
            }
        }
        for target in self.targets.iter_mut().filter(|target| reached.contains(&target.name)) {
            target.reached = true;
            target.after_steps = Some(target.after_steps.map_or(steps, |fewest| fewest.min(steps)));
        }
        self.changes_left_out = self.changes_left_out.max(changes_left_out);
        if let Some(declared) = changes {
            let all = self.changes.get_or_insert_default();
            for AimedChange { name, kind, target, is_measured } in declared {
                let place = *self.places.entry(name.clone()).or_insert_with(|| {
                    all.push(Change { name, kind, target, ran: None });
                    all.len() - 1
                });
                all[place].ran = all[place].ran.or(is_measured.then_some(false));
            }
        }
        for &place in ran.iter().filter_map(|name| self.places.get(name)) {
            self.changes.iter_mut().for_each(|all| all[place].ran = Some(true));
        }
    }

    /// Coverage misses a method that throws before its first branch or return, but the stack names it.
    pub fn add_stack(&mut self, crash: &Crash) {
        for frame in
            frames(crash).filter_map(|frame| frame.strip_prefix("at ")?.split_inclusive('(').next())
        {
            let named = self
                .places
                .range(frame.to_owned()..)
                .take_while(|(name, _)| name.starts_with(frame));
            // A frame does not say which of several overloads it is.
            if let ([(_, place)], Some(all)) = (&Vec::from_iter(named)[..], &mut self.changes) {
                all[**place].ran = Some(true);
            }
        }
    }

    pub fn targets_where(&self, reached: bool) -> Vec<&str> {
        self.targets.iter().filter(|it| it.reached == reached).map(|it| it.name.as_str()).collect()
    }

    pub fn changes_where(&self, ran: Option<bool>) -> Vec<&Change> {
        self.changes.iter().flatten().filter(|change| change.ran == ran).collect()
    }

    pub fn sentences(&self) -> String {
        let (reached, all) = (self.targets_where(true).len(), self.targets.len());
        let mut sentences = Vec::from_iter((all > 0).then(|| {
            format!("The phones reached {reached} of {}.", words::counted(all, "target"))
        }));
        let [ran, missed, unknown] =
            [Some(true), Some(false), None].map(|it| self.changes_where(it).len());
        if self.changes.as_ref().is_some_and(Vec::is_empty) {
            sentences.push("No method's code and no layout differs from the older build. Nothing else was compared.".to_owned());
        }
        if ran + missed > 0 {
            sentences.push(format!(
                "Exploring ran {ran} of {}.",
                words::counted(ran + missed, "change")
            ));
        }
        if unknown > 0 {
            sentences.push(format!(
                "These phones cannot tell whether {} ran.",
                words::counted(unknown, "change")
            ));
        }
        if self.changes_left_out > 0 {
            let more = words::counted(self.changes_left_out, "more change");
            sentences.push(format!("The builds differ in {more} than one campaign aims at."));
        }
        sentences.join(" ")
    }

    /// What became of a change, in a few words.
    pub fn outcome(&self, change: &Change) -> &'static str {
        let is_its = |target: &&Target| Some(&target.name) == change.target.as_ref();
        match (change.ran, self.targets.iter().find(is_its).map(|target| target.reached)) {
            (Some(true), _) => "ran",
            (Some(false), _) => "did not run",
            (None, Some(true)) => "its screen was reached",
            (None, Some(false)) => "its screen was not reached",
            (None, None) => "its screen is not known",
        }
    }
}
