//! What came of a campaign's steering.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;
use tapswarm_core::Signature;
use tapswarm_core::trace::{PICTURES_FOLDER, RoutineRecord, RulesRecord, TRACES_FOLDER};

use super::files::ScreenPlace;
use crate::words;

const MAX_NAMED_RULES: usize = 3;

/// One way in which a script has ended.
#[derive(Serialize)]
pub struct Routine {
    pub name: String,
    pub steps: Vec<String>,
    pub failure: Option<String>,
    pub optional: bool,
    /// Relative to the results folder.
    pub picture: Option<String>,
    #[serde(skip)]
    pub picture_path: Option<PathBuf>,
    pub phones: BTreeSet<String>,
}

#[derive(Default)]
pub struct Steering {
    declared: Vec<String>,
    /// Each phone hides its own secrets in a rule's words, so traces can differ in them.
    as_first_declared: BTreeMap<String, String>,
    matched: BTreeSet<String>,
    pub routines: Vec<Routine>,
    /// Whether a replay of each of the baseline's crashes ran to its end.
    pub rechecks: BTreeMap<Signature, bool>,
    /// The records of JaCoCo's data.
    pub coverage: Vec<ScreenPlace>,
}

impl Steering {
    pub fn add_rules(&mut self, record: RulesRecord) {
        if self.declared.is_empty() {
            self.declared.clone_from(&record.declared);
        }
        if !record.declared.is_empty() {
            self.as_first_declared =
                record.declared.into_iter().zip(self.declared.iter().cloned()).collect();
        }
        self.matched.extend(
            record
                .matched
                .into_iter()
                .map(|rule| self.as_first_declared.get(&rule).cloned().unwrap_or(rule)),
        );
    }

    pub fn add_routine(
        &mut self,
        record: RoutineRecord,
        phone: String,
        picture_path: Option<PathBuf>,
    ) {
        let RoutineRecord { name, steps, failure, is_optional: optional, picture } = record;
        if let Some(same) =
            self.routines.iter_mut().find(|known| known.name == name && known.failure == failure)
        {
            same.phones.insert(phone);
            return;
        }
        let picture = picture
            .filter(|_| picture_path.is_some())
            .map(|file| format!("{TRACES_FOLDER}/{PICTURES_FOLDER}/{file}"));
        self.routines.push(Routine {
            name,
            steps,
            failure,
            optional,
            picture,
            picture_path,
            phones: [phone].into(),
        });
    }

    /// Of those that must not fail.
    pub fn scripts_that_ran(&self) -> BTreeSet<&str> {
        let ran =
            self.routines.iter().filter(|routine| !routine.optional && routine.failure.is_none());
        ran.map(|routine| routine.name.as_str()).collect()
    }

    pub fn is_used(&self) -> bool {
        !self.declared.is_empty()
    }

    pub fn names_screen(&self, name: &str) -> bool {
        self.declared.contains(&format!("screen {name:?}"))
    }

    pub fn never_matched(&self) -> Vec<&str> {
        self.declared
            .iter()
            .filter(|rule| !self.matched.contains(*rule))
            .map(String::as_str)
            .collect()
    }

    /// Of the scripts that must not fail.
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.routines.iter().filter(|routine| !routine.optional).filter_map(|routine| {
            let (why, phones) = (
                words::line(routine.failure.as_ref()?),
                words::counted(routine.phones.len(), "phone"),
            );
            let see = routine
                .picture
                .as_ref()
                .map(|picture| format!("; see {}", words::line(picture)))
                .unwrap_or_default();
            Some(format!(
                "the script {:?} failed on {phones}: {why}{see}",
                words::line(&routine.name)
            ))
        })
    }

    pub fn warning(&self) -> Option<String> {
        let rules = self.never_matched();
        let mut named: Vec<_> =
            rules.iter().take(MAX_NAMED_RULES).map(|rule| words::line(rule)).collect();
        named.extend((rules.len() > named.len()).then(|| "and more".to_owned()));
        let count = words::counted(rules.len(), "rule");
        (!rules.is_empty()).then(|| format!("{count} never matched: {}", named.join("; ")))
    }
}
