//! `CampaignService`.

use std::time::Duration;

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use tapswarm_api::v1::campaign_service_server::CampaignService;
use tapswarm_api::v1::{self};
use tapswarm_core::Package;
use tapswarm_history::Listing;
use tapswarm_protocol::{
    CampaignId, CampaignSpec, CampaignStatus, Digest, Name, PART_BYTES, Phase,
};
use tokio::time::{sleep, timeout};
use tonic::{Request, Response, Status, Streaming};
use uuid::Uuid;

use crate::server::access::Caller;
use crate::server::api::Api;
use crate::server::refusal::parse;
use crate::store::Search;

const MAX_KEY_BYTES: usize = 200;
const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;
const WATCH_EVERY: Duration = Duration::from_millis(500);
/// An unchanged campaign is sent after this many looks, so that a client can tell a dead stream.
const QUIET_LOOKS: u32 = 8;
/// Well within a client's deadline. What has been read by then serves the next campaign.
const HISTORY_PATIENCE: Duration = Duration::from_secs(8);

type Answer<T> = Result<Response<T>, Status>;

impl Api {
    async fn named(
        &self,
        request: &Request<v1::GetCampaignRequest>,
    ) -> Result<CampaignStatus, Status> {
        self.campaign(&Caller::of(request)?, &request.get_ref().id).await
    }

    /// A campaign is not refused for want of them, since without them it calls nothing fixed.
    async fn rechecks(&self, spec: &CampaignSpec) -> Option<Digest> {
        let why = match timeout(HISTORY_PATIENCE, self.artifacts.put_rechecks(spec)).await {
            Ok(Ok(digest)) => return digest,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the artifact store is slow".to_owned(),
        };
        tracing::warn!(package = %spec.package, "the campaign will not replay the findings from the app's history: {why}");
        None
    }
}

#[tonic::async_trait]
impl CampaignService for Api {
    type WatchCampaignStream = BoxStream<'static, Result<v1::Campaign, Status>>;
    type FetchResultsStream = BoxStream<'static, Result<v1::FilePart, Status>>;
    type GetHistoryStream = BoxStream<'static, Result<v1::FilePart, Status>>;

    async fn get_history(
        &self,
        request: Request<v1::GetHistoryRequest>,
    ) -> Answer<Self::GetHistoryStream> {
        let (caller, v1::GetHistoryRequest { team, package }) =
            (Caller::of(&request)?, request.into_inner());
        let team = Some(team).filter(|it| !it.is_empty()).map(|it| parse(&it)).transpose()?;
        let wanted: Option<Package> =
            Some(package).filter(|it| !it.is_empty()).map(|it| parse(&it)).transpose()?;
        let (histories, mut apps) = (&self.artifacts.histories, Vec::new());
        for (team, package) in histories.apps(caller.narrow(team)?.as_ref()).await? {
            if wanted.as_ref().is_none_or(|wanted| *wanted == package) {
                apps.push(histories.of_app(&team, &package).await?);
            }
        }
        let json = serde_json::to_vec(&Listing::of(apps))
            .map_err(|error| Status::internal(error.to_string()))?;
        let json = Bytes::from(json);
        let parts = (0..json.len()).step_by(PART_BYTES).map(move |offset| {
            let data = json.slice(offset..json.len().min(offset + PART_BYTES));
            Ok(v1::FilePart { path: "history.json".to_owned(), offset: offset as u64, data })
        });
        Ok(Response::new(stream::iter(parts).boxed()))
    }

    async fn find_missing_apks(
        &self,
        request: Request<v1::FindMissingApksRequest>,
    ) -> Answer<v1::FindMissingApksResponse> {
        let digests: Result<Vec<_>, _> =
            request.get_ref().digests.iter().map(|digest| parse(digest)).collect();
        let digests = self.missing(&Caller::of(&request)?, &digests?).await?;
        Ok(Response::new(v1::FindMissingApksResponse { digests }))
    }

    async fn upload_apk(
        &self,
        request: Request<Streaming<v1::UploadApkRequest>>,
    ) -> Answer<v1::UploadApkResponse> {
        let digest = self.take_stream(&Caller::of(&request)?, request.into_inner()).await?;
        Ok(Response::new(v1::UploadApkResponse { digest: digest.to_string() }))
    }

    async fn upload_apk_part(
        &self,
        request: Request<v1::UploadApkPartRequest>,
    ) -> Answer<v1::UploadApkPartResponse> {
        self.take_part(request.into_inner()).await?;
        Ok(Response::new(v1::UploadApkPartResponse {}))
    }

    async fn finish_apk_upload(
        &self,
        request: Request<v1::FinishApkUploadRequest>,
    ) -> Answer<v1::UploadApkResponse> {
        let digest = self.join_parts(&Caller::of(&request)?, request.get_ref()).await?;
        Ok(Response::new(v1::UploadApkResponse { digest: digest.to_string() }))
    }

    async fn submit_campaign(
        &self,
        request: Request<v1::SubmitCampaignRequest>,
    ) -> Answer<v1::Campaign> {
        let caller = Caller::of(&request)?;
        let v1::SubmitCampaignRequest { key, spec } = request.into_inner();
        if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(Status::invalid_argument(format!(
                "the key needs 1 to {MAX_KEY_BYTES} bytes"
            )));
        }
        let mut spec = CampaignSpec::try_from(spec.unwrap_or_default())?;
        let asked = Some(spec.team.clone()).filter(|team| *team != Name::default());
        spec.team = caller.narrow(asked)?.unwrap_or_default();
        if spec.selector.jvm && spec.apks.is_empty() {
            return Err(Status::invalid_argument(
                "JVM phones have no apps of their own; give an APK",
            ));
        }
        spec.rechecks = None;
        if let Some(digest) = self.missing(&caller, &spec.files()).await?.first() {
            return Err(Status::failed_precondition(format!("upload the APK {digest} first")));
        }
        spec.rechecks = self.rechecks(&spec).await;
        let status = self.coordinator.submit(CampaignId(Uuid::now_v7()), &key, &spec).await?;
        Ok(Response::new(status.into()))
    }

    async fn get_campaign(&self, request: Request<v1::GetCampaignRequest>) -> Answer<v1::Campaign> {
        Ok(Response::new(self.named(&request).await?.into()))
    }

    async fn list_campaigns(
        &self,
        request: Request<v1::ListCampaignsRequest>,
    ) -> Answer<v1::ListCampaignsResponse> {
        let (caller, request) = (Caller::of(&request)?, request.into_inner());
        let size = if request.page_size == 0 {
            DEFAULT_PAGE
        } else {
            MAX_PAGE.min(request.page_size as usize)
        };
        let after: Option<CampaignId> = Some(&request.page_token)
            .filter(|token| !token.is_empty())
            .map(|token| parse(token))
            .transpose()?;
        let view =
            self.view_with(&caller, &Search::newest(caller.team.as_ref(), after, size + 1)).await?;
        let older =
            view.campaigns().filter(|campaign| after.is_none_or(|after| campaign.id < after));
        let page = Vec::from_iter(older.take(size + 1).map(|campaign| view.status(campaign)));
        let next = page.get(size - 1).filter(|_| page.len() > size).map(|last| last.id.to_string());
        let brief = |mut status: CampaignStatus| {
            if let Some(summary) = &mut status.summary {
                (summary.crashes, summary.warnings) = Default::default();
            }
            status.into()
        };
        Ok(Response::new(v1::ListCampaignsResponse {
            campaigns: page.into_iter().take(size).map(brief).collect(),
            next_page_token: next.unwrap_or_default(),
        }))
    }

    async fn watch_campaign(
        &self,
        request: Request<v1::GetCampaignRequest>,
    ) -> Answer<Self::WatchCampaignStream> {
        let (first, api) = (self.named(&request).await?, self.clone());
        let following = stream::try_unfold((api, first.clone()), |(api, sent)| async move {
            if sent.phase == Phase::Finished {
                return Ok(None);
            }
            let mut status = sent.clone();
            for _ in 0..QUIET_LOOKS {
                let pause = api.shutdown.run_until_cancelled(sleep(WATCH_EVERY)).await;
                pause.ok_or_else(|| Status::unavailable("the coordinator is stopping"))?;
                status = api.coordinator.campaign(sent.id).await?;
                if status != sent {
                    break;
                }
            }
            Ok(Some((status.clone(), (api, status))))
        });
        Ok(Response::new(stream::iter([Ok(first)]).chain(following).map_ok(Into::into).boxed()))
    }

    async fn cancel_campaign(
        &self,
        request: Request<v1::GetCampaignRequest>,
    ) -> Answer<v1::Campaign> {
        let id = self.named(&request).await?.id;
        Ok(Response::new(self.coordinator.cancel(id).await?.into()))
    }

    async fn fetch_results(
        &self,
        request: Request<v1::GetCampaignRequest>,
    ) -> Answer<Self::FetchResultsStream> {
        let id = self.reported(&Caller::of(&request)?, &request.get_ref().id).await?;
        Ok(Response::new(self.artifacts.results(id, |_| true).await?.err_into().boxed()))
    }
}
