//! The embedded host's link: a call to the coordinator, and the user's own files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_coordinator::Coordinator;
use tapswarm_core::Cause;
use tapswarm_engine::{Link, LinkError};
use tapswarm_logcat::Mapping;
use tapswarm_protocol::{Digest, HostReport, LeaseOrder, Orders};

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
        let mut orders = answer.map_err(|error| LinkError::Refused(Cause::of(error)))?;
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
            .ok_or_else(|| LinkError::Refused(format!("there is no file {digest}").into()))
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
