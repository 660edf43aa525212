//! The artifacts' seam: where a campaign's traces lie and its results are built.

use std::error::Error;
use std::path::PathBuf;

use async_trait::async_trait;
use tapswarm_fleet::CampaignId;
use tapswarm_report::Summary;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum ArtifactError {
    /// Worth trying again.
    #[error("the artifact store failed: {0}")]
    Unavailable(String),
    #[error("{0}")]
    Unusable(String),
}

#[async_trait]
pub trait Artifacts: Send + Sync {
    /// Builds the results from all traces so far, in place of any earlier results.
    async fn build_report(&self, campaign: CampaignId) -> Result<Summary, ArtifactError>;

    /// Called when the campaign's record expires.
    async fn expire(&self, campaign: CampaignId) -> Result<(), ArtifactError>;
}

/// An embedded campaign's folder. Its phones write their traces straight into it.
pub struct ResultsFolder(pub PathBuf);

#[async_trait]
impl Artifacts for ResultsFolder {
    async fn build_report(&self, _: CampaignId) -> Result<Summary, ArtifactError> {
        let folder = self.0.clone();
        match tokio::task::spawn_blocking(move || tapswarm_report::write(&folder)).await {
            Ok(built) => built.map_err(|error| ArtifactError::Unusable(with_causes(&error))),
            Err(panic) => Err(ArtifactError::Unusable(panic.to_string())),
        }
    }

    /// The folder is the user's, and stays.
    async fn expire(&self, _: CampaignId) -> Result<(), ArtifactError> {
        Ok(())
    }
}

fn with_causes(error: &dyn Error) -> String {
    std::iter::successors(Some(error), |&error| error.source())
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ")
}
