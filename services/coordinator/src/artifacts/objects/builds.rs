//! A campaign's results: building them, and reading the latest build.

use std::collections::{BTreeMap, BTreeSet};
use std::env::temp_dir;
use std::path::{Path, PathBuf};
use std::{fs, io};

use futures::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use object_store::path::Path as Key;
use serde::{Deserialize, Serialize};
use tapswarm_core::explain;
use tapswarm_core::trace::TRACES_FOLDER;
use tapswarm_history::{Entry, Provenance, fingerprint};
use tapswarm_protocol::{CampaignId, Digest, Summary};
use tapswarm_report::{BASELINE_FILE, GATE_FILE, ReportError};
use tokio::runtime::Handle;
use uuid::Uuid;

use super::apks::apk_key;
use super::folder::on_thread;
use super::packs::{PackReader, Packs};
use super::scratch::Scratch;
use super::store::campaign_key;
use super::transfer::{
    Download, Parts, TRANSFERS_AT_ONCE, delete, download, files_under, keys, upload,
};
use super::{ArtifactError, ObjectArtifacts, ReportOrder};

/// Also covers the packs and the summaries in them.
const MANIFEST_FORMAT: u32 = 2;
/// The latest, and one that a client may still be fetching.
const BUILDS_KEPT: usize = 2;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// Each file of the build's folder, and its size.
    files: Vec<(String, u64)>,
    /// Empty in format 1, where the folder holds the traces too.
    packs: Packs,
}

/// The one key of a steering file that is for the coordinator.
#[derive(Default, Deserialize)]
struct ReportInputs {
    for_report: BTreeMap<String, String>,
}

impl ObjectArtifacts {
    pub(super) async fn build(&self, order: &ReportOrder) -> Result<Summary, ArtifactError> {
        let ReportOrder { campaign, ref spec, .. } = *order;
        // Deliveries are kept, so a manifest that cannot be used only costs time.
        let mut packs = match self.latest_manifest(campaign).await {
            Ok((_, manifest)) => manifest.packs,
            Err(ArtifactError::Unusable(_)) => Packs::default(),
            Err(passing) => return Err(passing),
        };
        self.pack(campaign, &mut packs).await?;
        let covered = packs.deliveries.len();
        // The build that covers the most sorts last, whichever coordinator finishes first.
        let build = format!("{covered:010}-{}", Uuid::now_v7());
        let scratch = Scratch::new(&temp_dir())?;
        order.ending.keep(scratch.path())?;
        if let Some(digest) = &spec.kit {
            self.unpack_report_inputs(digest, scratch.path()).await?;
        }
        let (store, files) = (self.store.clone(), packs.files(campaign));
        let traces = PackReader { store, files, runtime: Handle::current() };
        let (summary, entry) = self.write_report(order, scratch.path().to_owned(), traces).await?;
        fs::remove_dir_all(scratch.path().join(TRACES_FOLDER))?;
        if let Some(entry) = entry {
            self.histories.add((&spec.team, &spec.package), campaign, covered, &entry).await?;
        }
        self.publish(campaign, &build, scratch.path(), packs).await?;
        self.remove_old_builds(campaign).await?;
        Ok(summary)
    }

    /// The wanted files of the results' latest build, `report.json` last.
    pub(crate) async fn results(
        &self,
        campaign: CampaignId,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Parts, ArtifactError> {
        let (build, Manifest { files, packs, .. }) = self.latest_manifest(campaign).await?;
        let traces = packs.files(campaign).into_iter().map(|(path, file)| Download {
            key: file.key,
            range: file.range,
            path: format!("{TRACES_FOLDER}/{path}"),
        });
        let built = files.into_iter().map(|(path, size)| Download {
            key: campaign_key(campaign, &format!("results/{build}/{path}")),
            range: 0..size,
            path,
        });
        let mut files = Vec::from_iter(traces.chain(built).filter(|file| is_wanted(&file.path)));
        files.sort_by_key(|file| file.path == "report.json");
        Ok(download(self.store.clone(), files))
    }

    /// The names and sizes of the files in one folder of the results, apart from `traces/`.
    pub(crate) async fn list_results(
        &self,
        campaign: CampaignId,
        folder: &str,
    ) -> Result<Vec<(String, u64)>, ArtifactError> {
        let files = self.latest_manifest(campaign).await?.1.files.into_iter();
        let inside = |(path, size): (String, u64)| {
            Some((path.strip_prefix(folder)?.strip_prefix('/')?.to_owned(), size))
        };
        Ok(files.filter_map(inside).collect())
    }

    /// With its build's name.
    async fn latest_manifest(
        &self,
        campaign: CampaignId,
    ) -> Result<(String, Manifest), ArtifactError> {
        let manifests = keys(&*self.store, &campaign_key(campaign, "manifests")).await?;
        let latest = manifests.last().ok_or_else(|| {
            let advice = "check that all coordinators share one store";
            ArtifactError::Unusable(
                format!("the artifact store lacks these results; {advice}").into(),
            )
        })?;
        Ok((latest.filename().unwrap_or_default().to_owned(), self.manifest(latest).await?))
    }

    async fn manifest(&self, key: &Key) -> Result<Manifest, ArtifactError> {
        let json = self.read(key).await?;
        let unusable = |why: String| ArtifactError::Unusable(format!("{key} {why}").into());
        if let Ok(files) = serde_json::from_slice(&json) {
            return Ok(Manifest { format: 1, files, packs: Packs::default() });
        }
        match serde_json::from_slice(&json) {
            Ok(manifest @ Manifest { format: MANIFEST_FORMAT, .. }) => Ok(manifest),
            Ok(_) => Err(unusable("is from a newer release; upgrade this coordinator".to_owned())),
            Err(error) => Err(unusable(format!("is damaged: {error}"))),
        }
    }

    /// Also returns what the history is to keep of the campaign.
    async fn write_report(
        &self,
        order: &ReportOrder,
        folder: PathBuf,
        traces: PackReader,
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
            let summary = tapswarm_report::write_from_store(&folder, &traces, |record| {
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
            passing => ArtifactError::Unavailable(explain(&passing).into()),
        })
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
            for_report.get(name).map_or(Ok(()), |text| fs::write(folder.join(name), text))?;
        }
        Ok(())
    }

    /// The manifest is written last, so a build is never seen in part.
    async fn publish(
        &self,
        id: CampaignId,
        build: &str,
        folder: &Path,
        packs: Packs,
    ) -> Result<(), ArtifactError> {
        let manifest = Manifest { format: MANIFEST_FORMAT, files: files_under(folder, "")?, packs };
        let json = serde_json::to_vec(&manifest).map_err(io::Error::from)?;
        let put = |(path, _): (String, u64)| async move {
            let key = campaign_key(id, &format!("results/{build}/{path}"));
            upload(&self.store, &folder.join(path), key).await
        };
        stream::iter(manifest.files)
            .map(Ok)
            .try_for_each_concurrent(TRANSFERS_AT_ONCE, put)
            .await?;
        self.store.put(&campaign_key(id, &format!("manifests/{build}")), json.into()).await?;
        Ok(())
    }

    async fn remove_old_builds(&self, id: CampaignId) -> Result<(), ArtifactError> {
        let manifests = keys(&*self.store, &campaign_key(id, "manifests")).await?;
        if manifests.len() <= BUILDS_KEPT {
            return Ok(());
        }
        let mut in_use = BTreeSet::new();
        for (age, key) in manifests.into_iter().rev().enumerate() {
            let leases = match self.manifest(&key).await {
                Err(ArtifactError::Unusable(_)) => BTreeMap::new(),
                manifest => manifest?.packs.leases,
            };
            let packs = Vec::from_iter(leases.values().map(|pack| pack.key(id)));
            if age < BUILDS_KEPT {
                in_use.extend(packs);
                continue;
            }
            let results =
                campaign_key(id, &format!("results/{}", key.filename().unwrap_or_default()));
            let mut doomed = keys(&*self.store, &results).await?;
            doomed.extend(packs.into_iter().filter(|pack| !in_use.contains(pack)));
            delete(&*self.store, doomed).await?;
            delete(&*self.store, vec![key]).await?;
        }
        Ok(())
    }
}
