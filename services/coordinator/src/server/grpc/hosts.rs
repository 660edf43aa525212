//! `HostService`.

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use tapswarm_api::v1::host_service_server::HostService;
use tapswarm_api::v1::{self};
use tapswarm_api::{MAX_SCREEN_BYTES, MAX_SCREENS, is_trace_path};
use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, Fence, MAX_PHONES};
use tokio::time::Instant;
use tonic::{Request, Response, Status};

use crate::metrics::METRICS;
use crate::server::api::Api;
use crate::server::refusal::parse;

/// Far beyond a year's trace, and within what file systems can address.
const MAX_OFFSET: u64 = 1 << 40;

#[tonic::async_trait]
impl HostService for Api {
    type DownloadApkStream = BoxStream<'static, Result<v1::FilePart, Status>>;

    async fn sync(
        &self,
        request: Request<v1::SyncRequest>,
    ) -> Result<Response<v1::SyncResponse>, Status> {
        if request.get_ref().phones.len() > MAX_PHONES as usize {
            return Err(Status::invalid_argument(format!(
                "a host offers at most {MAX_PHONES} phones"
            )));
        }
        let (began, report) = (Instant::now(), request.into_inner().try_into()?);
        let orders = self.coordinator.sync(&report).await?;
        METRICS.heartbeat_time.time(began.elapsed());
        Ok(Response::new(orders.into()))
    }

    async fn download_apk(
        &self,
        request: Request<v1::DownloadApkRequest>,
    ) -> Result<Response<Self::DownloadApkStream>, Status> {
        let digest = parse(&request.get_ref().digest)?;
        let missing = || Status::not_found(format!("the artifact store has no APK {digest}"));
        let parts = self.artifacts.apk(&digest).await?.ok_or_else(missing)?;
        Ok(Response::new(parts.err_into().boxed()))
    }

    async fn deliver(
        &self,
        request: Request<v1::DeliverRequest>,
    ) -> Result<Response<v1::DeliverResponse>, Status> {
        let mut delivery = request.into_inner();
        let campaign = parse(&delivery.campaign)?;
        let is_sound = |file: &v1::FilePart| is_trace_path(&file.path) && file.offset < MAX_OFFSET;
        if !delivery.parts.iter().all(|part| part.file.as_ref().is_some_and(is_sound)) {
            return Err(Status::invalid_argument("only traces and their pictures are accepted"));
        }
        let fences = self.coordinator.fences(campaign).await?;
        delivery.parts.retain(|part| fences.binary_search(&Fence(part.fence)).is_ok());
        if !delivery.parts.is_empty() {
            self.artifacts.put_delivery(campaign, &delivery).await?;
            self.coordinator.note_delivery(campaign).await?;
        }
        Ok(Response::new(v1::DeliverResponse {}))
    }

    async fn share_screens(
        &self,
        request: Request<v1::ShareScreensRequest>,
    ) -> Result<Response<v1::ShareScreensResponse>, Status> {
        let v1::ShareScreensRequest { host, screens } = request.into_inner();
        if screens.len() > MAX_SCREENS
            || screens.iter().any(|screen| screen.jpeg.len() > MAX_SCREEN_BYTES)
        {
            return Err(Status::invalid_argument(format!(
                "a call takes up to {MAX_SCREENS} pictures of {MAX_SCREEN_BYTES} bytes"
            )));
        }
        for screen in &screens {
            parse::<Serial>(&screen.serial)?;
            parse::<CampaignId>(&screen.campaign)?;
        }
        let watched = self.screens.share(&parse(&host)?, &screens).await?;
        Ok(Response::new(v1::ShareScreensResponse { watched }))
    }
}
