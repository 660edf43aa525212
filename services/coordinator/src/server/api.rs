//! What gRPC and the dashboard both serve from, and what each caller may see of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use tapswarm_fleet::{CampaignId, CampaignStatus, DeviceStatus, Phase};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::access::Caller;
use super::refusal::parse;
use crate::{Coordinator, CoordinatorError, ObjectArtifacts, Screens};

#[derive(Clone)]
pub(super) struct Api {
    pub(super) coordinator: Arc<Coordinator>,
    pub(super) artifacts: Arc<ObjectArtifacts>,
    pub(super) screens: Screens,
    pub(super) max_apk_bytes: u64,
    pub(super) uploads: Arc<Semaphore>,
    pub(super) shutdown: CancellationToken,
}

impl Api {
    /// Another team's campaign does not exist, as far as the caller can tell.
    pub(super) async fn campaign(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<CampaignStatus, Status> {
        let status = self.coordinator.campaign(parse(id)?).await?;
        if caller.sees(&status.spec.team) {
            Ok(status)
        } else {
            Err(CoordinatorError::UnknownCampaign(status.id).into())
        }
    }

    pub(super) async fn reported(&self, caller: &Caller, id: &str) -> Result<CampaignId, Status> {
        let status = self.campaign(caller, id).await?;
        status.summary.as_ref().map(|_| status.id).ok_or_else(|| {
            Status::failed_precondition(match status.phase {
                Phase::Finished => format!("the campaign left no results: {}", status.note),
                _ => "the campaign has not finished; `tapswarm watch` waits for it".to_owned(),
            })
        })
    }

    /// Tells of any campaign whether the caller may know of it.
    pub(super) async fn sight(
        &self,
        caller: &Caller,
    ) -> Result<impl Fn(&CampaignId) -> bool + use<>, Status> {
        let mut own = None;
        if caller.team.is_some() {
            let campaigns = self.coordinator.campaigns().await?.into_iter();
            let seen = campaigns.filter(|it| caller.sees(&it.spec.team));
            own = Some(seen.map(|it| it.id).collect::<BTreeSet<_>>());
        }
        Ok(move |id: &CampaignId| own.as_ref().is_none_or(|own| own.contains(id)))
    }

    pub(super) async fn devices(&self, caller: &Caller) -> Result<Vec<DeviceStatus>, Status> {
        let (sees, mut devices) = (self.sight(caller).await?, self.coordinator.devices().await?);
        for device in &mut devices {
            device.campaign.take_if(|id| !sees(id));
        }
        Ok(devices)
    }
}
