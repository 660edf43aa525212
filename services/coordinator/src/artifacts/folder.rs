//! An embedded campaign's folder. Its phones write their traces straight into it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use async_trait::async_trait;
use tapswarm_core::Cause;
use tapswarm_protocol::{CampaignId, Digest, Summary};
use tapswarm_report::{CampaignEnding, ReportError};
use tokio::runtime::Handle;

use super::{ArtifactError, Artifacts};

pub struct ResultsFolder(pub PathBuf);

#[async_trait]
impl Artifacts for ResultsFolder {
    /// Someone is waiting at a terminal, so even a full disk is not waited out.
    async fn build_report(
        &self,
        _: CampaignId,
        _: Option<&Digest>,
        ending: &CampaignEnding,
    ) -> Result<Summary, ArtifactError> {
        ending.keep(&self.0).map_err(|error| ArtifactError::Unusable(Cause::of(error)))?;
        write_report(&Handle::current(), self.0.clone())
            .await?
            .map_err(|error| ArtifactError::Unusable(Cause::of(error)))
    }

    /// The folder is the user's, and stays.
    async fn expire(&self, _: CampaignId, _: &BTreeSet<Digest>) -> Result<(), ArtifactError> {
        Ok(())
    }
}

pub(super) async fn write_report(
    threads: &Handle,
    folder: PathBuf,
) -> Result<Result<Summary, ReportError>, ArtifactError> {
    let writing = threads.spawn_blocking(move || tapswarm_report::write(&folder));
    writing.await.map_err(|panic| ArtifactError::Unusable(Cause::of(panic)))
}
