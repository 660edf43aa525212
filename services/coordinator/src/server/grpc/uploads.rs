//! Takes APKs in, as one stream or in parts.

use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use tapswarm_api::v1;
use tapswarm_protocol::{Digest, MAX_APKS, PART_BYTES};
use tokio::time::timeout;
use tonic::{Status, Streaming};

use crate::server::access::Caller;
use crate::server::api::Api;
use crate::server::refusal::parse;

const SILENCE: Duration = Duration::from_secs(60);

impl Api {
    pub(super) async fn missing(
        &self,
        caller: &Caller,
        digests: &[Digest],
    ) -> Result<Vec<String>, Status> {
        if digests.len() > MAX_APKS {
            return Err(Status::invalid_argument(format!(
                "an app can have at most {MAX_APKS} APKs"
            )));
        }
        let mut missing = Vec::new();
        for digest in digests {
            if !self.artifacts.has_apk(digest, caller.team.as_ref()).await? {
                missing.push(digest.to_string());
            }
        }
        Ok(missing)
    }

    pub(super) async fn take_stream(
        &self,
        caller: &Caller,
        messages: Streaming<v1::UploadApkRequest>,
    ) -> Result<Digest, Status> {
        let parts = stream::try_unfold(messages, |mut messages| async move {
            let silent = |_| Status::deadline_exceeded("the upload stalled");
            let part = timeout(SILENCE, messages.message()).await.map_err(silent)??;
            Ok(part.map(|part| (part.data, messages)))
        });
        self.keep(caller, parts).await
    }

    pub(super) async fn take_part(&self, part: v1::UploadApkPartRequest) -> Result<(), Status> {
        if part.data.len() > PART_BYTES {
            return Err(Status::invalid_argument(format!("a part has up to {PART_BYTES} bytes")));
        }
        self.check_size(part.offset.saturating_add(part.data.len() as u64).max(part.size))?;
        Ok(self.artifacts.put_part(parse(&part.upload)?, part.offset, part.data).await?)
    }

    pub(super) async fn join_parts(
        &self,
        caller: &Caller,
        request: &v1::FinishApkUploadRequest,
    ) -> Result<Digest, Status> {
        let (upload, mut digest) = (parse(&request.upload)?, parse(&request.digest)?);
        if !self.artifacts.has_apk(&digest, caller.team.as_ref()).await? {
            digest = self.keep(caller, self.artifacts.parts(upload).await?.err_into()).await?;
        }
        self.artifacts.remove_parts(upload).await?;
        Ok(digest)
    }

    async fn keep(
        &self,
        caller: &Caller,
        parts: impl Stream<Item = Result<Bytes, Status>>,
    ) -> Result<Digest, Status> {
        let busy = |_| Status::unavailable("too many uploads are under way");
        let (_turn, mut size) = (self.uploads.try_acquire().map_err(busy)?, 0);
        let limited = parts.map(|part| {
            size += part.as_ref().map_or(0, |part| part.len() as u64);
            self.check_size(size).and(part)
        });
        self.artifacts.put_apk(limited, caller.team.as_ref()).await
    }

    fn check_size(&self, bytes: u64) -> Result<(), Status> {
        if bytes > self.max_apk_bytes {
            let mib = self.max_apk_bytes >> 20;
            return Err(Status::out_of_range(format!(
                "this fleet accepts APKs of up to {mib} MiB; the coordinator's --max-apk-mib \
                 sets that limit"
            )));
        }
        Ok(())
    }
}
