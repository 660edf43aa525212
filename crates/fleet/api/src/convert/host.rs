//! The heartbeat and its answer.

use tapswarm_core::{ActivityId, Signature};
use tapswarm_protocol::{
    Assignment, CampaignId, Discoveries, Fence, HostReport, LeaseOrder, Orders, Secrets, ShardEnd,
    ShardOutcome, ShardReport,
};

use super::fields::{
    Malformed, mirror, parse, parse_all, read_all, read_duration, required, texts, write_all,
    write_duration,
};
use crate::v1;

mirror!(ShardOutcome: Spent, Stopped, Failed, Unfit);

impl From<HostReport> for v1::SyncRequest {
    fn from(report: HostReport) -> Self {
        let shard = |shard: ShardReport| {
            let (outcome, detail) =
                shard.end.map(|end| (end.outcome.into(), end.detail)).unwrap_or_default();
            let outcome: v1::ShardOutcome = outcome;
            v1::Shard { fence: shard.fence.0, steps: shard.steps, outcome: outcome.into(), detail }
        };
        let discoveries = |(campaign, found): (CampaignId, Discoveries)| v1::Discoveries {
            campaign: campaign.to_string(),
            states: found.states,
            screens: found.screens,
            activities: found.activities.iter().map(|activity| activity.0).collect(),
            activities_total: found.activities_total,
            crashes: found.crashes.iter().map(|signature| signature.0).collect(),
            crash_titles: found.titles.into_iter().map(|(it, title)| (it.0, title)).collect(),
        };
        Self {
            host: report.host.to_string(),
            instance: report.instance.to_string(),
            sequence: report.sequence,
            labels: texts(report.labels),
            draining: report.draining,
            leaving: report.leaving,
            phones: write_all(report.phones),
            shards: report.shards.into_iter().map(shard).collect(),
            discoveries: report.discoveries.into_iter().map(discoveries).collect(),
        }
    }
}

impl TryFrom<v1::SyncRequest> for HostReport {
    type Error = Malformed;

    fn try_from(request: v1::SyncRequest) -> Result<Self, Malformed> {
        let shard = |shard: v1::Shard| ShardReport {
            fence: Fence(shard.fence),
            steps: shard.steps,
            end: shard.outcome().read().map(|outcome| ShardEnd { outcome, detail: shard.detail }),
        };
        let discoveries = |found: v1::Discoveries| {
            let discoveries = Discoveries {
                states: found.states,
                screens: found.screens,
                activities: found.activities.into_iter().map(ActivityId).collect(),
                activities_total: found.activities_total,
                crashes: found.crashes.into_iter().map(Signature).collect(),
                titles: found
                    .crash_titles
                    .into_iter()
                    .map(|(it, title)| (Signature(it), title))
                    .collect(),
            };
            Ok((parse(found.campaign)?, discoveries))
        };
        Ok(Self {
            host: parse(request.host)?,
            instance: parse(request.instance)?,
            sequence: request.sequence,
            labels: parse_all(request.labels)?,
            draining: request.draining,
            leaving: request.leaving,
            phones: read_all(request.phones)?,
            shards: request.shards.into_iter().map(shard).collect(),
            discoveries: request
                .discoveries
                .into_iter()
                .map(discoveries)
                .collect::<Result<_, _>>()?,
        })
    }
}

impl From<Orders> for v1::SyncResponse {
    fn from(orders: Orders) -> Self {
        let lease = |lease: LeaseOrder| v1::Lease {
            fence: lease.fence.0,
            campaign: lease.campaign.to_string(),
            serial: lease.serial.to_string(),
            shard: lease.shard,
            strategy: lease.strategy.to_string(),
            steps: lease.steps,
            stop: lease.stop,
            secrets: lease.secrets.0.into_iter().collect(),
        };
        let assignment = |assignment: Assignment| v1::Assignment {
            id: assignment.id.to_string(),
            spec: Some(assignment.spec.into()),
            elapsed: write_duration(assignment.elapsed),
            started_unix_ms: assignment.started_unix_ms,
            cancelled: assignment.cancelled,
        };
        Self {
            lease_ttl: write_duration(orders.lease_ttl),
            leases: orders.leases.into_iter().map(lease).collect(),
            campaigns: orders.campaigns.into_iter().map(assignment).collect(),
        }
    }
}

impl TryFrom<v1::SyncResponse> for Orders {
    type Error = Malformed;

    fn try_from(response: v1::SyncResponse) -> Result<Self, Malformed> {
        let lease = |lease: v1::Lease| {
            Ok(LeaseOrder {
                fence: Fence(lease.fence),
                campaign: parse(lease.campaign)?,
                serial: parse(lease.serial)?,
                shard: lease.shard,
                strategy: parse(lease.strategy)?,
                steps: lease.steps,
                stop: lease.stop,
                secrets: Secrets(lease.secrets.into_iter().collect()),
            })
        };
        let assignment = |assignment: v1::Assignment| {
            Ok(Assignment {
                id: parse(assignment.id)?,
                spec: required(assignment.spec, "the spec")?.try_into()?,
                elapsed: read_duration(assignment.elapsed)?.unwrap_or_default(),
                started_unix_ms: assignment.started_unix_ms,
                cancelled: assignment.cancelled,
            })
        };
        Ok(Self {
            lease_ttl: required(read_duration(response.lease_ttl)?, "the leases' length")?,
            leases: response.leases.into_iter().map(lease).collect::<Result<_, _>>()?,
            campaigns: response.campaigns.into_iter().map(assignment).collect::<Result<_, _>>()?,
        })
    }
}
