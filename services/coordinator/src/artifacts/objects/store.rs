//! A fleet's artifacts, in a folder or an S3 bucket. No object is ever changed, so coordinators
//! need no lock. docs/fleet.md gives the layout.

use std::collections::BTreeSet;
use std::env::temp_dir;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::local::LocalFileSystem;
use object_store::path::Path as Key;
use object_store::prefix::PrefixStore;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use prost::Message;
use sha2::{Digest as _, Sha256};
use tapswarm_api::v1;
use tapswarm_core::Cause;
use tapswarm_history::{Entry, Provenance, fingerprint};
use tapswarm_protocol::{CampaignId, CampaignSpec, Digest, Summary};
use tapswarm_report::{BASELINE_FILE, GATE_FILE, ReportError};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::assembly::Assembly;
use super::folder::on_thread;
use super::histories::Histories;
use super::report_threads::ReportThreads;
use super::scratch::Scratch;
use super::transfer::{Parts, delete, download, files_under, keys, upload};
use super::{ArtifactError, Artifacts, ReportOrder};

/// The first part of every key.
const LAYOUT: &str = "v1";
/// Kept under the key `format`. It rises with every change that an older coordinator would misread.
const FORMAT: u32 = 1;
const TRANSFERS_AT_ONCE: usize = 8;
/// An APK that no campaign names is kept this long, since one may be about to.
const APK_GRACE: Duration = Duration::from_secs(24 * 3600);
/// The latest, and one that a client may still be fetching.
const BUILDS_KEPT: usize = 2;

/// Each file of a results folder, and its size.
type Manifest = Vec<(String, u64)>;

pub struct ObjectArtifacts {
    store: Arc<dyn ObjectStore>,
    /// Where the keys lie, if the store is a folder.
    folder: Option<PathBuf>,
    report_threads: ReportThreads,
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
                let retry_timeout = Duration::from_secs(15);
                let retry = object_store::RetryConfig { retry_timeout, ..Default::default() };
                let builder =
                    object_store::aws::AmazonS3Builder::from_env().with_bucket_name(bucket);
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

    pub(crate) async fn apk(&self, digest: &Digest) -> Result<Option<Parts>, ArtifactError> {
        match self.store.head(&apk_key(digest)).await {
            Ok(it) => Ok(Some(download(self.store.clone(), it.location, String::new(), it.size))),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) async fn put_apk(&self, digest: &Digest, file: &Path) -> Result<(), ArtifactError> {
        upload(&self.store, file, apk_key(digest)).await
    }

    /// Stores the replays that the app's history wants of this campaign, where hosts can fetch them.
    pub(crate) async fn put_rechecks(
        &self,
        spec: &CampaignSpec,
    ) -> Result<Option<Digest>, ArtifactError> {
        let own = spec.without_secrets();
        let asking = self.histories.ask(&spec.team, &spec.package, move |it| it.rechecks(&own));
        let Some(file) = asking.await? else { return Ok(None) };
        let json = serde_json::to_vec(&file).map_err(std::io::Error::from)?;
        let digest = Digest::from(<[u8; 32]>::from(Sha256::digest(&json)));
        self.store.put(&apk_key(&digest), json.into()).await?;
        Ok(Some(digest))
    }

    /// Also returns what the history is to keep of the campaign.
    async fn write_report(
        &self,
        order: &ReportOrder,
        folder: PathBuf,
    ) -> Result<(Summary, Option<Entry>), ArtifactError> {
        let ReportOrder { campaign, ref spec, submitted_unix_ms, .. } = *order;
        let copy = self.histories.fresh_copy(&spec.team, &spec.package).await?;
        let provenance = Provenance {
            id: campaign.to_string(),
            submitted_unix_ms,
            fingerprint: fingerprint(&spec.apks),
        };
        let (is_branch, package) = (spec.origin.is_branch, spec.package.clone());
        let write = move || {
            let mut entry = None;
            let summary = tapswarm_report::write_with_history(&folder, |record| {
                // A host writes the traces, and must not get to name another app.
                let record = tapswarm_report::CampaignRecord { package, ..record };
                copy.history.lock().recall(entry.insert(Entry::new(provenance, record)), is_branch)
            });
            summary.map(|summary| (summary, entry.filter(|_| !is_branch)))
        };
        on_thread(self.report_threads.handle(), write).await?.map_err(|error| match error {
            ReportError::NoTraces(_) => ArtifactError::Unusable("no host delivered a trace".into()),
            ReportError::NoUsableTrace { first_problem, .. } => {
                ArtifactError::Unusable(format!("no trace can be used: {first_problem}").into())
            }
            passing => ArtifactError::Unavailable(Cause::of(passing)),
        })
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

    /// The wanted files of the results' latest build, `report.json` last.
    pub(crate) async fn results(
        &self,
        campaign: CampaignId,
        is_wanted: fn(&str) -> bool,
    ) -> Result<Parts, ArtifactError> {
        let manifests = keys(&*self.store, &campaign_key(campaign, "manifests")).await?;
        let latest = manifests.last().ok_or_else(|| {
            let advice = "check that all coordinators share one store";
            ArtifactError::Unusable(
                format!("the artifact store lacks these results; {advice}").into(),
            )
        })?;
        let mut files: Manifest =
            serde_json::from_slice(&self.read(latest).await?).map_err(|error| {
                ArtifactError::Unusable(format!("{latest} is damaged: {error}").into())
            })?;
        files.retain(|(path, _)| is_wanted(path));
        files.sort_by_key(|(path, _)| path == "report.json");
        let (store, build) = (self.store.clone(), latest.filename().unwrap_or_default().to_owned());
        let file = move |(path, size): (String, u64)| {
            download(
                store.clone(),
                campaign_key(campaign, &format!("results/{build}/{path}")),
                path,
                size,
            )
        };
        Ok(stream::iter(files).flat_map(file).boxed())
    }

    async fn read(&self, key: &Key) -> Result<bytes::Bytes, ArtifactError> {
        Ok(self.store.get(key).await?.bytes().await?)
    }

    async fn assemble(&self, deliveries: Vec<Key>, folder: &Path) -> Result<(), ArtifactError> {
        let mut assembly = Assembly::new(folder)?;
        let read = |key: Key| async move { self.read(&key).await.map(|bytes| (key, bytes)) };
        let mut arriving = stream::iter(deliveries).map(read).buffered(TRANSFERS_AT_ONCE);
        while let Some((key, bytes)) = arriving.try_next().await? {
            let Ok(delivery) = v1::DeliverRequest::decode(bytes) else {
                tracing::warn!("{key} is damaged, and is left out of the report");
                continue;
            };
            let add = move || assembly.add(delivery).map(|()| assembly);
            let adding = self.report_threads.handle().spawn_blocking(add);
            assembly = adding.await.map_err(std::io::Error::from)??;
        }
        Ok(assembly.finish()?)
    }

    async fn unpack_report_inputs(
        &self,
        steering: &Digest,
        folder: &Path,
    ) -> Result<(), ArtifactError> {
        let bytes = match self.store.get(&apk_key(steering)).await {
            // No host can have explored without it.
            Err(object_store::Error::NotFound { .. }) => return Ok(()),
            found => found?.bytes().await?,
        };
        let ReportInputs { for_report } = serde_json::from_slice(&bytes).unwrap_or_default();
        for name in [GATE_FILE, BASELINE_FILE] {
            for_report.get(name).map_or(Ok(()), |text| std::fs::write(folder.join(name), text))?;
        }
        Ok(())
    }

    /// The manifest is written last, so a build is never seen in part.
    async fn publish(
        &self,
        id: CampaignId,
        build: &str,
        folder: &Path,
    ) -> Result<(), ArtifactError> {
        let files: Manifest = files_under(folder, "")?;
        let manifest = serde_json::to_vec(&files).map_err(std::io::Error::from)?;
        let put = |(path, _): (String, u64)| async move {
            let key = campaign_key(id, &format!("results/{build}/{path}"));
            upload(&self.store, &folder.join(path), key).await
        };
        stream::iter(files).map(Ok).try_for_each_concurrent(TRANSFERS_AT_ONCE, put).await?;
        self.store.put(&campaign_key(id, &format!("manifests/{build}")), manifest.into()).await?;

        let manifests = keys(&*self.store, &campaign_key(id, "manifests")).await?;
        for old in manifests.into_iter().rev().skip(BUILDS_KEPT) {
            let files = campaign_key(id, &format!("results/{}", old.filename().unwrap_or(build)));
            delete(&*self.store, [keys(&*self.store, &files).await?, vec![old]].concat()).await?;
        }
        Ok(())
    }
}

#[async_trait]
impl Artifacts for ObjectArtifacts {
    async fn build_report(&self, order: &ReportOrder) -> Result<Summary, ArtifactError> {
        let ReportOrder { campaign, ref spec, .. } = *order;
        let deliveries = keys(&*self.store, &campaign_key(campaign, "deliveries")).await?;
        let covered = deliveries.len();
        // The build that covers the most sorts last, whichever coordinator finishes first.
        let build = format!("{covered:010}-{}", Uuid::now_v7());
        let scratch = Scratch::new(&temp_dir())?;
        self.assemble(deliveries, scratch.path()).await?;
        order.ending.keep(scratch.path())?;
        if let Some(digest) = &spec.kit {
            self.unpack_report_inputs(digest, scratch.path()).await?;
        }
        let (summary, entry) = self.write_report(order, scratch.path().to_owned()).await?;
        if let Some(entry) = entry {
            self.histories.add((&spec.team, &spec.package), campaign, covered, &entry).await?;
        }
        self.publish(campaign, &build, scratch.path()).await?;
        Ok(summary)
    }

    async fn expire(
        &self,
        campaign: CampaignId,
        apks_in_use: &BTreeSet<Digest>,
    ) -> Result<(), ArtifactError> {
        let mut doomed = keys(&*self.store, &campaign_key(campaign, "")).await?;
        let wanted: BTreeSet<_> = apks_in_use.iter().map(apk_key).collect();
        let apks: Vec<ObjectMeta> = self.store.list(Some(&Key::from("apks"))).try_collect().await?;
        for apk in apks {
            let age = SystemTime::from(apk.last_modified).elapsed().unwrap_or_default();
            doomed
                .extend(Some(apk.location).filter(|key| age > APK_GRACE && !wanted.contains(key)));
        }
        delete(&*self.store, doomed).await?;
        if let Some(folder) = self.folder.clone() {
            let removing = spawn_blocking(move || remove_unfinished_writes(&folder, campaign));
            removing.await.map_err(std::io::Error::from)?;
        }
        Ok(())
    }
}

/// The one key of a steering file that is for the coordinator.
#[derive(Default, serde::Deserialize)]
struct ReportInputs {
    for_report: std::collections::BTreeMap<String, String>,
}

impl From<object_store::Error> for ArtifactError {
    fn from(error: object_store::Error) -> Self {
        Self::Unavailable(Cause::of(error))
    }
}

/// In a folder, a write that a kill cuts short stays as `KEY#NUMBER`, which no listing shows.
fn remove_unfinished_writes(folder: &Path, expired: CampaignId) {
    // Usually it has gone with its last key.
    let _ = std::fs::remove_dir_all(folder.join(campaign_key(expired, "").as_ref()));
    for entry in std::fs::read_dir(folder.join("apks")).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|facts| facts.modified());
        let is_old = written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > APK_GRACE));
        if is_old && entry.file_name().as_encoded_bytes().contains(&b'#') {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

fn apk_key(digest: &Digest) -> Key {
    Key::from(format!("apks/{digest}.apk"))
}

fn campaign_key(campaign: CampaignId, rest: &str) -> Key {
    Key::from(format!("campaigns/{campaign}/{rest}"))
}
