//! [`Link`] over gRPC.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{Connection, MAX_MESSAGE_BYTES, v1};
use tapswarm_fleet::{Digest, HostReport, LeaseOrder, Name, Orders};
use tapswarm_phone::Screenshot;
use tonic::{Code, Status};

use super::apks::ApkCache;
use super::courier::Courier;
use super::gallery::Gallery;
use super::spool::Spool;
use crate::{Link, LinkError};

/// Leaves room to try a second coordinator within one lease of the default length.
const SYNC_DEADLINE: Duration = Duration::from_secs(4);

pub struct RemoteLink {
    connection: Arc<Connection>,
    apks: ApkCache,
    courier: Arc<Courier>,
    gallery: Arc<Gallery>,
}

impl RemoteLink {
    /// `folder` is this process's alone. Whatever an earlier one left in its spool is delivered.
    pub fn start(
        connection: Connection,
        host: Name,
        folder: &Path,
        max_spool_bytes: u64,
    ) -> io::Result<Self> {
        let connection = Arc::new(connection);
        let apks = ApkCache::open(folder.join("apks"))?;
        let spool = Spool::open(folder.join("spool"))?;
        let courier = Arc::new(Courier::new(spool, max_spool_bytes));
        tokio::spawn(courier.clone().run(connection.clone()));
        let gallery = Arc::<Gallery>::default();
        tokio::spawn(gallery.clone().run(host, connection.clone()));
        Ok(Self { connection, apks, courier, gallery })
    }
}

#[async_trait]
impl Link for RemoteLink {
    async fn sync(&self, mut report: HostReport) -> Result<Orders, LinkError> {
        self.courier.withhold_undelivered_crashes(&mut report.discoveries);
        let request = v1::SyncRequest::from(report);
        let call = |transport| async {
            let client = HostServiceClient::new(transport);
            client.max_decoding_message_size(MAX_MESSAGE_BYTES).sync(request).await
        };
        let response = self.connection.call(SYNC_DEADLINE, call).await?.into_inner();
        response.try_into().map_err(|error| {
            LinkError::Unavailable(format!(
                "its orders make no sense here ({error}); upgrade this host"
            ))
        })
    }

    async fn apks(&self, digests: &[Digest]) -> Result<Vec<PathBuf>, LinkError> {
        self.apks.get(digests, &self.connection).await
    }

    fn trace_folder(&self, lease: &LeaseOrder) -> PathBuf {
        self.courier.open(lease)
    }

    fn show(&self, lease: &LeaseOrder, screenshot: &Screenshot) {
        self.gallery.hang(lease, screenshot.clone());
    }

    fn congestion(&self) -> Option<String> {
        self.courier.congestion()
    }

    async fn deliver(&self, lease: &LeaseOrder) {
        self.courier.close(lease).await;
    }
}

impl From<Status> for LinkError {
    fn from(status: Status) -> Self {
        let message = status.message().to_owned();
        match status.code() {
            // A dead process's name comes free with its leases.
            Code::Unavailable | Code::AlreadyExists => Self::Unavailable(message),
            _ => Self::Refused(message),
        }
    }
}
