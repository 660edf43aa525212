//! The embedded host's link: a call to the coordinator, and the user's own files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_coordinator::Coordinator;
use tapswarm_fleet::{Digest, HostReport, LeaseOrder, Orders};
use tapswarm_host::{Link, LinkError};
use tapswarm_logcat::Mapping;

use crate::runtime::Clock;

pub struct DirectLink {
    pub coordinator: Arc<Coordinator>,
    /// Of the one campaign that there is.
    pub apks: Vec<PathBuf>,
    pub files: BTreeMap<Digest, PathBuf>,
    pub mapping: Option<Arc<Mapping>>,
    pub traces: PathBuf,
    pub clock: Clock,
}

#[async_trait]
impl Link for DirectLink {
    async fn sync(&self, report: HostReport) -> Result<Orders, LinkError> {
        let answer = self.coordinator.sync(&report).await;
        let mut orders = answer.map_err(|error| LinkError::Refused(error.to_string()))?;
        if self.clock == Clock::Virtual {
            orders.campaigns.iter_mut().for_each(|campaign| campaign.started_unix_ms = None);
        }
        Ok(orders)
    }

    async fn apks(&self, _: &[Digest]) -> Result<Vec<PathBuf>, LinkError> {
        Ok(self.apks.clone())
    }

    async fn file(&self, digest: &Digest) -> Result<PathBuf, LinkError> {
        self.files
            .get(digest)
            .cloned()
            .ok_or_else(|| LinkError::Refused(format!("there is no file {digest}")))
    }

    fn parsed_mapping(&self) -> Option<Arc<Mapping>> {
        self.mapping.clone()
    }

    fn trace_folder(&self, _: &LeaseOrder) -> PathBuf {
        self.traces.clone()
    }

    fn congestion(&self) -> Option<String> {
        None
    }

    /// Traces are written where they stay.
    async fn deliver(&self, _: &LeaseOrder) {}
}
