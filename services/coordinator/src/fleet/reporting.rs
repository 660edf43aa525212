//! A campaign after its phones: its report, and its way into the archive.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_core::StrategyName;
use tapswarm_report::{CampaignEnding, Summary};

use super::campaign::ShardSlot;
use super::{Campaign, Fleet, UnixMillis};
use crate::{Ending, Phase, Policy};

const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// Keeps a commit short where release 0.1 has left many finished campaigns.
const ARCHIVED_AT_ONCE: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ReportRetry {
    failures: u32,
    at: UnixMillis,
    why: String,
}

impl Fleet {
    /// Those that have failed least come first, so that reports which keep failing starve no other.
    pub(crate) fn due_reports(&self, now: UnixMillis) -> Vec<&Campaign> {
        let is_due = |campaign: &&Campaign| {
            campaign.needs_report() && campaign.report_retry.as_ref().is_none_or(|it| it.at <= now)
        };
        let mut due = Vec::from_iter(self.campaigns.values().map(AsRef::as_ref).filter(is_due));
        due.sort_by_key(|it| (it.report_retry.as_ref().map(|retry| retry.failures), it.ended_at));
        due
    }

    /// Drops campaigns on which nothing is left to do, which makes the store archive them.
    /// Returns whether there may be more.
    pub(crate) fn archive(&mut self, policy: &Policy, now: UnixMillis) -> bool {
        let is_done = |campaign: &Campaign| {
            let has_work = campaign.needs_report()
                || !campaign.unrevoked.is_empty()
                || (campaign.owes_notice && policy.has_webhook);
            let has_expired = campaign.ended_at.is_some_and(|it| now.since(it) >= policy.retention);
            campaign.phase == Phase::Finished && (!has_work || has_expired)
        };
        let archived = self.campaigns.extract_if(.., |_, campaign| is_done(campaign));
        archived.take(ARCHIVED_AT_ONCE).count() == ARCHIVED_AT_ONCE
    }
}

impl Campaign {
    pub(crate) fn needs_report(&self) -> bool {
        self.phase == Phase::Reporting
            || (self.phase == Phase::Finished && self.late_deliveries > self.reported_deliveries)
    }

    pub(crate) fn put_off_report(&mut self, why: &str, now: UnixMillis) {
        let failures = self.report_retry.as_ref().map_or(0, |retry| retry.failures);
        let pause = LONGEST_PAUSE.min(FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(failures)));
        let failures = failures.saturating_add(1);
        self.report_retry = Some(ReportRetry { failures, at: now + pause, why: why.to_owned() });
    }

    /// Why it has no report yet.
    pub(super) fn report_delay(&self, now: UnixMillis) -> Option<String> {
        let ReportRetry { failures, at, why } =
            self.report_retry.as_ref().filter(|_| self.phase == Phase::Reporting)?;
        let when = match at.since(now).as_secs() {
            0 => "is about to be retried".to_owned(),
            seconds => format!("will be retried in {seconds}s"),
        };
        Some(format!("attempt {failures} to build the report failed, and it {when}: {why}"))
    }

    /// What its traces cannot tell.
    pub(crate) fn for_report(&self) -> CampaignEnding {
        let is_for_people =
            self.spec.strategies.iter().all(|share| share.strategy == StrategyName::People);
        let shortfall = match self.ending {
            Some(Ending::Failed) => Some(self.note.clone()),
            Some(Ending::Cancelled) if !is_for_people => {
                Some("the campaign was cancelled before its budget was spent".to_owned())
            }
            Some(Ending::Completed | Ending::Cancelled) | None => None,
        };
        // Without a failure, a seat with no step was only given out too late.
        let has_run = |seat: &&ShardSlot| seat.steps > 0 || self.last_failure.is_empty();
        let named = self.spec.selector.serials.len().min(self.spec.max_phones as usize);
        let phones =
            (self.seats.len().max(named) as u64, self.seats.iter().filter(has_run).count() as u64);
        CampaignEnding::new(shortfall, phones.0, phones.1).with_origin(self.spec.origin.clone())
    }

    /// `covered` is [`Self::late_deliveries`] as it was before the traces were read.
    pub(crate) fn finish(&mut self, report: Option<Result<Summary, String>>, covered: u64) {
        match report {
            Some(Ok(summary)) => (self.summary, self.report_failure) = (Some(summary), None),
            Some(Err(why)) if self.summary.is_none() => self.report_failure = Some(why),
            Some(Err(_)) | None => {}
        }
        (self.phase, self.report_retry) = (Phase::Finished, None);
        self.reported_deliveries = covered;
        self.standings.clear();
        (self.growth, self.discoveries.titles) = Default::default();
        self.spec = self.spec.without_secrets();
    }
}
