//! [`Link`] over gRPC.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{Connection, MAX_MESSAGE_BYTES, v1};
use tapswarm_core::Cause;
use tapswarm_engine::{Link, LinkError};
use tapswarm_phone::Screenshot;
use tapswarm_protocol::{Digest, HostReport, LeaseOrder, Name, Orders};
use tonic::{Code, Status};

use super::apks::ApkCache;
use super::live_screens::LiveScreens;
use super::spool::Spool;
use super::uploader::Uploader;

/// Leaves room to try a second coordinator within one lease of the default length.
const SYNC_DEADLINE: Duration = Duration::from_secs(4);

pub struct RemoteLink {
    connection: Arc<Connection>,
    apks: ApkCache,
    uploader: Arc<Uploader>,
    live_screens: Arc<LiveScreens>,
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
        let uploader = Arc::new(Uploader::new(spool, max_spool_bytes));
        tokio::spawn(uploader.clone().run(connection.clone()));
        let live_screens = Arc::<LiveScreens>::default();
        tokio::spawn(live_screens.clone().run(host, connection.clone()));
        Ok(Self { connection, apks, uploader, live_screens })
    }
}

#[async_trait]
impl Link for RemoteLink {
    async fn sync(&self, mut report: HostReport) -> Result<Orders, LinkError> {
        self.uploader.withhold_undelivered_crashes(&mut report.discoveries);
        let request = v1::SyncRequest::from(report);
        let call = |transport| async {
            let client = HostServiceClient::new(transport);
            client.max_decoding_message_size(MAX_MESSAGE_BYTES).sync(request).await
        };
        let response =
            self.connection.call(SYNC_DEADLINE, call).await.map_err(link_error)?.into_inner();
        response.try_into().map_err(|error| {
            LinkError::Unavailable(
                format!(
                    "this host cannot understand the coordinator's reply ({error}); upgrade this \
                     host"
                )
                .into(),
            )
        })
    }

    async fn apks(&self, digests: &[Digest]) -> Result<Vec<PathBuf>, LinkError> {
        self.apks.get(digests, &self.connection).await
    }

    fn trace_folder(&self, lease: &LeaseOrder) -> PathBuf {
        self.uploader.open(lease)
    }

    fn show(&self, lease: &LeaseOrder, screenshot: &Screenshot) {
        self.live_screens.update(lease, screenshot.clone());
    }

    fn congestion(&self) -> Option<String> {
        self.uploader.congestion()
    }

    async fn deliver(&self, lease: &LeaseOrder) {
        self.uploader.close(lease).await;
    }
}

pub(super) fn link_error(status: Status) -> LinkError {
    let (code, cause) = (status.code(), Cause::new(status.message().to_owned(), status));
    match code {
        // A dead process's name comes free with its leases.
        Code::Unavailable | Code::AlreadyExists => LinkError::Unavailable(cause),
        _ => LinkError::Refused(cause),
    }
}
