//! What gRPC and the dashboard both serve from.

use std::sync::Arc;

use tapswarm_protocol::{CampaignId, CampaignStatus, Phase};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::access::Caller;
use super::refusal::parse;
use super::view::View;
use crate::{Coordinator, ObjectArtifacts, Screens};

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
    pub(super) async fn view<'c>(&self, caller: &'c Caller) -> Result<View<'c>, Status> {
        Ok(View::new(caller, self.coordinator.snapshot().await?))
    }

    pub(super) async fn campaign(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<CampaignStatus, Status> {
        let (id, view) = (parse(id)?, self.view(caller).await?);
        Ok(view.status(view.campaign(id)?))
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
}
