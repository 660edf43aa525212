//! A fleet's artifacts, in a folder or an S3 bucket. No object is ever changed, so coordinators
//! need no lock. docs/fleet/setup.md gives the layout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};
use prost::Message;
use tapswarm_api::v1;
use tapswarm_core::Cause;
use tapswarm_protocol::{CampaignId, Digest, Summary};
use uuid::Uuid;

use super::apks::{APKS, apk_key, uploaders_key};
use super::histories::Histories;
use super::report_threads::ReportThreads;
use super::transfer::{delete, keys};
use super::{ArtifactError, Artifacts, ReportOrder};

/// The first part of every key.
const LAYOUT: &str = "v1";
/// Kept under the key `format`. It rises with every change that an older coordinator would misread.
const FORMAT: u32 = 1;
const GROUP_BYTES: u64 = 256 << 20;

pub struct ObjectArtifacts {
    pub(super) store: Arc<dyn ObjectStore>,
    /// Where the keys lie, if the store is a folder.
    pub(super) folder: Option<PathBuf>,
    pub(super) report_threads: ReportThreads,
    /// How much of the traces a build puts together at a time. A larger lease is a group by itself.
    pub(super) group_bytes: u64,
    pub(crate) histories: Histories,
}

impl ObjectArtifacts {
    /// `location` is a folder, or `s3://BUCKET/PREFIX` with the usual `AWS_*` variables.
    pub fn open(location: &str) -> Result<Self, ArtifactError> {
        let unusable = |why: &dyn std::fmt::Display| {
            ArtifactError::Unusable(format!("cannot keep artifacts in {location}: {why}").into())
        };
        let (store, prefix, on_disk): (Arc<dyn ObjectStore>, _, _) = match location
            .split_once("://")
        {
            #[cfg(not(feature = "s3"))]
            Some(("s3", _)) => return Err(unusable(&"this build lacks the Cargo feature `s3`")),
            #[cfg(feature = "s3")]
            Some(("s3", rest)) => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                // Hosts and the coordinator try again later, so the client need not for long.
                let retry_timeout = std::time::Duration::from_secs(15);
                let retry = object_store::RetryConfig { retry_timeout, ..Default::default() };
                // Google's and some other stores lack the call that deletes many objects.
                let builder = object_store::aws::AmazonS3Builder::from_env()
                    .with_bucket_name(bucket)
                    .with_disable_bulk_delete(true);
                (
                    Arc::new(builder.with_retry(retry).build().map_err(|error| unusable(&error))?),
                    prefix,
                    None,
                )
            }
            Some(("file", _)) | None => {
                let folder = location.trim_start_matches("file://");
                std::fs::create_dir_all(folder).map_err(|error| unusable(&error))?;
                let on_disk = Some(Path::new(folder).join(LAYOUT));
                let files =
                    LocalFileSystem::new_with_prefix(folder).map_err(|error| unusable(&error))?;
                (Arc::new(files.with_fsync(true).with_automatic_cleanup(true)), "", on_disk)
            }
            Some(_) => return Err(unusable(&"give a folder, or s3://BUCKET/PREFIX")),
        };
        let root = Key::parse(prefix).map_err(|error| unusable(&error))?.join(LAYOUT);
        let store = Arc::new(PrefixStore::new(store, root));
        Ok(Self {
            histories: Histories::new(store.clone()),
            store,
            folder: on_disk,
            group_bytes: GROUP_BYTES,
            report_threads: ReportThreads::new()?,
        })
    }

    /// Proves that the store takes writes, and that no newer release has changed its format.
    pub async fn check(&self) -> Result<(), ArtifactError> {
        let key = Key::from("format");
        let format: Option<u32> = match self.store.get(&key).await {
            Err(object_store::Error::NotFound { .. }) => None,
            found => String::from_utf8_lossy(&found?.bytes().await?).trim().parse().ok(),
        };
        match format {
            Some(FORMAT) => {}
            Some(newer) if newer > FORMAT => {
                return Err(ArtifactError::Unusable(format!(
                    "the artifact store has format {newer}, and this tapswarm reads format {FORMAT}; upgrade this coordinator"
                ).into()));
            }
            _ => drop(self.store.put(&key, format!("{FORMAT}\n").into()).await?),
        }
        self.store.put(&Key::from("probe"), "tapswarm\n".into()).await?;
        Ok(())
    }

    pub(crate) async fn put_delivery(
        &self,
        campaign: CampaignId,
        delivery: &v1::DeliverRequest,
    ) -> Result<(), ArtifactError> {
        let key = campaign_key(campaign, &format!("deliveries/{}", Uuid::now_v7()));
        self.store.put(&key, delivery.encode_to_vec().into()).await?;
        Ok(())
    }

    pub(super) async fn read(&self, key: &Key) -> Result<bytes::Bytes, ArtifactError> {
        Ok(self.store.get(key).await?.bytes().await?)
    }
}

#[async_trait]
impl Artifacts for ObjectArtifacts {
    async fn build_report(&self, order: &ReportOrder) -> Result<Summary, ArtifactError> {
        self.build(order).await
    }

    async fn expire(&self, campaign: CampaignId) -> Result<(), ArtifactError> {
        let prefix = campaign_key(campaign, "");
        delete(&*self.store, keys(&*self.store, &prefix).await?).await?;
        // In a folder, a write that a kill cuts short stays as `KEY#NUMBER`, which no listing shows.
        if let Some(folder) = &self.folder {
            let _ = tokio::fs::remove_dir_all(folder.join(prefix.as_ref())).await;
        }
        Ok(())
    }

    async fn old_apks(&self) -> Result<Vec<Digest>, ArtifactError> {
        self.remove_unfinished_uploads().await?;
        let apks = self.old_objects(APKS).await?;
        Ok(apks
            .iter()
            .filter_map(|key| key.filename()?.strip_suffix(".apk")?.parse().ok())
            .collect())
    }

    async fn remove_apk(&self, digest: &Digest) -> Result<(), ArtifactError> {
        let uploaders = keys(&*self.store, &uploaders_key(digest)).await?;
        delete(&*self.store, uploaders).await?;
        delete(&*self.store, vec![apk_key(digest)]).await
    }
}

impl From<object_store::Error> for ArtifactError {
    fn from(error: object_store::Error) -> Self {
        Self::Unavailable(Cause::of(error))
    }
}

pub(super) fn campaign_key(campaign: CampaignId, rest: &str) -> Key {
    Key::from(format!("campaigns/{campaign}/{rest}"))
}
