//! A host's way to its coordinator: a call in the same process, or gRPC.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapswarm_core::Cause;
use tapswarm_logcat::Mapping;
use tapswarm_phone::Screenshot;
use tapswarm_protocol::{Digest, HostReport, LeaseOrder, Orders};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum LinkError {
    /// Worth trying again.
    #[error(transparent)]
    Unavailable(Cause),
    /// Trying again would get the same answer.
    #[error(transparent)]
    Refused(Cause),
}

#[async_trait]
pub trait Link: Send + Sync {
    async fn sync(&self, report: HostReport) -> Result<Orders, LinkError>;

    /// The APKs as local files, in order.
    async fn apks(&self, digests: &[Digest]) -> Result<Vec<PathBuf>, LinkError>;

    /// A campaign's steering file or mapping, which travel as APKs do.
    async fn file(&self, digest: &Digest) -> Result<PathBuf, LinkError> {
        Ok(self.apks(std::slice::from_ref(digest)).await?.pop().unwrap_or_default())
    }

    /// The mapping of an embedded run's one campaign, which its client has parsed already.
    fn parsed_mapping(&self) -> Option<Arc<Mapping>> {
        None
    }

    /// Where the lease's trace and its folder of pictures are written.
    fn trace_folder(&self, lease: &LeaseOrder) -> PathBuf;

    /// The phone's latest screen, in case someone wants to see it.
    fn show(&self, _lease: &LeaseOrder, _screenshot: &Screenshot) {}

    /// Why no more results can be taken for now, if that is so.
    fn congestion(&self) -> Option<String>;

    /// Waits until all that the lease wrote is in the coordinator's keeping.
    async fn deliver(&self, lease: &LeaseOrder);
}
