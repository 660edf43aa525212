//! A campaign as clients are told of it.

use tapswarm_protocol::{
    BaselineSummary, CampaignStatus, CodeSummary, CrashSummary, Ending, HistorySummary, JvmSummary,
    Phase, ReplaySummary, SimulatorSummary, Summary, Verdict,
};

use super::fields::{
    Malformed, mirror, parse, read_all, read_duration, required, write_all, write_duration,
};
use crate::v1;

mirror!(Phase: Queued, Running, Stopping, Reporting, Finished);
mirror!(Ending: Completed, Cancelled, Failed);

impl From<CampaignStatus> for v1::Campaign {
    fn from(status: CampaignStatus) -> Self {
        // A client of any release must be able to list every campaign.
        let driver = status.spec.exploration.driver.to_string();
        Self {
            id: status.id.to_string(),
            spec: Some(v1::CampaignSpec { driver, ..status.spec.into() }),
            phase: v1::Phase::from(status.phase).into(),
            ending: status.ending.map_or(v1::Ending::Unspecified, Into::into).into(),
            note: status.note,
            submitted_unix_ms: status.submitted_unix_ms,
            elapsed: write_duration(status.elapsed),
            phones: status.phones as u32,
            steps: status.steps,
            steps_planned: status.steps_planned,
            states: status.states,
            screens: status.screens,
            activities_visited: status.activities_visited,
            activities_total: status.activities_total,
            crashes: status.crashes,
            summary: status.summary.map(Into::into),
        }
    }
}

impl TryFrom<v1::Campaign> for CampaignStatus {
    type Error = Malformed;

    fn try_from(campaign: v1::Campaign) -> Result<Self, Malformed> {
        Ok(Self {
            phase: required(campaign.phase().read(), "the phase")?,
            ending: campaign.ending().read(),
            id: parse(campaign.id)?,
            spec: required(campaign.spec, "the spec")?.try_into()?,
            note: campaign.note,
            submitted_unix_ms: campaign.submitted_unix_ms,
            elapsed: read_duration(campaign.elapsed)?.unwrap_or_default(),
            phones: campaign.phones as usize,
            steps: campaign.steps,
            steps_planned: campaign.steps_planned,
            states: campaign.states,
            screens: campaign.screens,
            activities_visited: campaign.activities_visited,
            activities_total: campaign.activities_total,
            crashes: campaign.crashes,
            summary: campaign.summary.map(TryInto::try_into).transpose()?,
        })
    }
}

impl From<Summary> for v1::Summary {
    fn from(summary: Summary) -> Self {
        let (verdict, reason) = match summary.verdict {
            Verdict::Clean => (v1::Verdict::Clean, String::new()),
            Verdict::Crashes => (v1::Verdict::Crashes, String::new()),
            Verdict::CouldNotExplore { reason } => (v1::Verdict::CouldNotExplore, reason),
        };
        Self {
            verdict: verdict.into(),
            reason,
            steps: summary.steps,
            states: summary.states as u64,
            screens: summary.screens,
            activities_visited: summary.activities_visited as u64,
            activities_total: summary.activities_total as u64,
            crashes: write_all(summary.crashes),
            findings: write_all(summary.findings),
            baseline: summary.baseline.map(|BaselineSummary { new, not_seen, only_new_fails }| {
                v1::BaselineSummary { new, not_seen, only_new_fails }
            }),
            history: summary.history.map(
                |HistorySummary { build, new, regressions, fixed, is_baseline }| {
                    v1::HistorySummary { build, new, regressions, fixed, is_baseline }
                },
            ),
            simulator: summary.simulator.map(|score| v1::SimulatorSummary {
                screens_seen: score.screens_seen as u64,
                screens_total: score.screens_total as u64,
                crashes_triggered: score.crashes_triggered as u64,
                crashes_total: score.crashes_total as u64,
            }),
            jvm: summary.jvm.map(Into::into),
            warnings: summary.warnings,
        }
    }
}

impl TryFrom<v1::Summary> for Summary {
    type Error = Malformed;

    fn try_from(summary: v1::Summary) -> Result<Self, Malformed> {
        let verdict = match summary.verdict() {
            v1::Verdict::Unspecified => None,
            v1::Verdict::Clean => Some(Verdict::Clean),
            v1::Verdict::Crashes => Some(Verdict::Crashes),
            v1::Verdict::CouldNotExplore => {
                Some(Verdict::CouldNotExplore { reason: summary.reason })
            }
        };
        Ok(Self {
            verdict: required(verdict, "the verdict")?,
            steps: summary.steps,
            states: summary.states as usize,
            screens: summary.screens,
            activities_visited: summary.activities_visited as usize,
            activities_total: summary.activities_total as usize,
            crashes: read_all(summary.crashes)?,
            simulator: summary.simulator.map(|score| SimulatorSummary {
                screens_seen: score.screens_seen as usize,
                screens_total: score.screens_total as usize,
                crashes_triggered: score.crashes_triggered as usize,
                crashes_total: score.crashes_total as usize,
            }),
            warnings: summary.warnings,
            jvm: summary.jvm.map(Into::into),
            findings: read_all(summary.findings)?,
            history: summary.history.map(
                |v1::HistorySummary { build, new, regressions, fixed, is_baseline }| {
                    HistorySummary { build, new, regressions, fixed, is_baseline }
                },
            ),
            baseline: summary.baseline.map(
                |v1::BaselineSummary { new, not_seen, only_new_fails }| BaselineSummary {
                    new,
                    not_seen,
                    only_new_fails,
                },
            ),
        })
    }
}

impl From<JvmSummary> for v1::JvmSummary {
    fn from(JvmSummary { code, unsupported }: JvmSummary) -> Self {
        let code = code.map(
            |CodeSummary { methods_covered, methods_total, lines_covered, lines_total }| {
                v1::CodeSummary { methods_covered, methods_total, lines_covered, lines_total }
            },
        );
        Self { code, unsupported }
    }
}

impl From<v1::JvmSummary> for JvmSummary {
    fn from(v1::JvmSummary { code, unsupported }: v1::JvmSummary) -> Self {
        let code = code.map(|code| CodeSummary {
            methods_covered: code.methods_covered,
            methods_total: code.methods_total,
            lines_covered: code.lines_covered,
            lines_total: code.lines_total,
        });
        Self { code, unsupported }
    }
}

impl From<CrashSummary> for v1::CrashSummary {
    fn from(crash: CrashSummary) -> Self {
        let CrashSummary { kind, error, location, occurrences, folder, replay, muted, is_advisory } =
            crash;
        let replay = replay.map(|ReplaySummary { steps, attempts, reproductions }| {
            v1::ReplaySummary { steps, attempts, reproductions }
        });
        Self { kind, error, location, occurrences, folder, replay, muted, is_advisory }
    }
}

impl TryFrom<v1::CrashSummary> for CrashSummary {
    type Error = Malformed;

    fn try_from(crash: v1::CrashSummary) -> Result<Self, Malformed> {
        let v1::CrashSummary {
            kind,
            error,
            location,
            occurrences,
            folder,
            replay,
            muted,
            is_advisory,
        } = crash;
        let replay = replay.map(|v1::ReplaySummary { steps, attempts, reproductions }| {
            ReplaySummary { steps, attempts, reproductions }
        });
        Ok(Self { kind, error, location, occurrences, folder, replay, muted, is_advisory })
    }
}
