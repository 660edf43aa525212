//! Collects JaCoCo's execution data from an instrumented build, for `--coverage`.

use std::time::Duration;

use tapswarm_core::trace::{IncidentKind, RulesRecord};
use tapswarm_core::{ClassHits, ExecutionData};
use tapswarm_phone::Phone;
use tokio::time::Instant;

use super::steering_log::{COVERAGE_RULE, SteeringLog};
use crate::trace::coverage_record;

const COLLECT_EVERY: Duration = Duration::from_secs(30);

pub(super) struct CoverageCollector {
    is_wanted: bool,
    /// Absent until the app has handed over any.
    probes: Option<ExecutionData>,
    /// Absent before the first launch, and unless it is wanted.
    due: Option<Instant>,
}

impl CoverageCollector {
    pub(super) fn new(is_wanted: bool) -> Self {
        Self { is_wanted, probes: None, due: None }
    }

    pub(super) fn notice_launch(&mut self) {
        self.due = self.due.or_else(|| self.is_wanted.then(|| Instant::now() + COLLECT_EVERY));
    }

    pub(super) fn is_due(&self) -> bool {
        self.due.is_some_and(|due| Instant::now() >= due)
    }

    pub(super) async fn collect(&mut self, phone: &mut dyn Phone, log: &mut SteeringLog<'_>) {
        let Some(due) = &mut self.due else { return };
        *due = Instant::now() + COLLECT_EVERY;
        let data = match phone.coverage().await {
            Ok(data) if data.is_empty() => return,
            Ok(data) => data,
            Err(error) => {
                return log.news.incidents.push((IncidentKind::ActionFailed, error.to_string()));
            }
        };
        let probes = self.probes.get_or_insert_with(|| {
            log.rules(RulesRecord {
                declared: Vec::new(),
                matched: vec![COVERAGE_RULE.to_owned()],
            });
            ExecutionData::default()
        });
        let fresh: Vec<_> = ClassHits::read(&data).filter(|hits| probes.add(hits)).collect();
        log.records.extend(coverage_record(&fresh).map(|record| (record, None)));
    }
}
