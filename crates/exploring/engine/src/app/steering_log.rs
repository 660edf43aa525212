//! What steering has to tell, until the next step is recorded.

use std::collections::BTreeSet;
use std::io;

use tapswarm_core::Hasher;
use tapswarm_core::trace::{Record, RulesRecord};
use tapswarm_phone::{News, Screenshot};
use tapswarm_steering::{Rule, Steering};

use super::Redactor;
use crate::trace::TraceWriter;

/// Listed among the rules, so that the report tells if it never came.
pub(super) const COVERAGE_RULE: &str = "coverage (the app handed over no execution data)";

pub(super) struct SteeringLog<'a> {
    steering: &'a Steering,
    matched: BTreeSet<Rule>,
    /// A failed script's record comes with its screenshot.
    pub(super) records: Vec<(Record, Option<Screenshot>)>,
    pub(super) news: News,
}

impl<'a> SteeringLog<'a> {
    pub(super) fn new(steering: &'a Steering, collects_coverage: bool) -> Self {
        let mut declared: Vec<_> = steering.rules().map(|rule| steering.describe(rule)).collect();
        declared.extend(collects_coverage.then(|| COVERAGE_RULE.to_owned()));
        let mut log =
            Self { steering, matched: BTreeSet::new(), records: Vec::new(), news: News::default() };
        log.rules(RulesRecord { declared, matched: Vec::new() });
        log
    }

    /// Each rule is recorded at its first match.
    pub(super) fn matched(&mut self, rules: impl IntoIterator<Item = Rule>) {
        let new = rules.into_iter().filter(|&rule| self.matched.insert(rule));
        let matched = new.map(|rule| self.steering.describe(rule)).collect();
        self.rules(RulesRecord { declared: Vec::new(), matched });
    }

    pub(super) fn has_run_a_script(&self) -> bool {
        self.matched.iter().any(|rule| matches!(rule, Rule::Script(_)))
    }

    pub(super) fn rules(&mut self, record: RulesRecord) {
        self.records
            .extend((record != RulesRecord::default()).then_some((Record::Rules(record), None)));
    }

    pub(super) fn write_to(&mut self, trace: &TraceWriter, redactor: &Redactor) -> io::Result<()> {
        for (mut record, screenshot) in self.records.drain(..) {
            let texts: Vec<_> = match &mut record {
                Record::Rules(rules) => {
                    rules.declared.iter_mut().chain(&mut rules.matched).collect()
                }
                Record::Routine(script) => {
                    script.steps.iter_mut().chain(&mut script.failure).collect()
                }
                _ => Vec::new(),
            };
            texts.into_iter().for_each(|text| *text = redactor.hide(text));
            if let (Record::Routine(script), Some(screenshot)) = (&mut record, screenshot) {
                let name = Hasher::new("script").text(&script.name).finish();
                script.picture = Some(trace.picture(&format!("script-{name:016x}"), screenshot)?);
            }
            trace.write(record)?;
        }
        Ok(())
    }
}
