//! APKs by digest, downloaded once for all of a host's phones.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use sha2::{Digest as _, Sha256};
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{Connection, Transport, v1};
use tapswarm_engine::LinkError;
use tapswarm_protocol::Digest;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tonic::Status;

use super::link::link_error;

/// An APK is needed only while it is being installed.
const KEEP_UNUSED: Duration = Duration::from_secs(3600);
const DOWNLOAD_DEADLINE: Duration = Duration::from_secs(1800);
const SILENCE: Duration = Duration::from_secs(30);

pub(super) struct ApkCache {
    folder: PathBuf,
    downloading: Mutex<()>,
}

impl ApkCache {
    pub(super) fn open(folder: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&folder)?;
        Ok(Self { folder, downloading: Mutex::new(()) })
    }

    pub(super) async fn get(
        &self,
        digests: &[Digest],
        connection: &Connection,
    ) -> Result<Vec<PathBuf>, LinkError> {
        let mut paths = Vec::new();
        for digest in digests {
            let path = self.folder.join(format!("{digest}.apk"));
            if touch(&path).is_err() {
                let _turn = self.downloading.lock().await;
                if !path.exists() {
                    self.evict();
                    let call = |transport| download(transport, digest, &path);
                    connection.call(DOWNLOAD_DEADLINE, call).await.map_err(link_error)?;
                }
            }
            paths.push(path);
        }
        Ok(paths)
    }

    /// Whatever cannot be removed now is tried again at the next download.
    fn evict(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let used = entry.metadata().and_then(|facts| facts.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEEP_UNUSED)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn touch(path: &Path) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now())
}

async fn download(transport: Transport, digest: &Digest, path: &Path) -> Result<(), Status> {
    let silent = |_| Status::unavailable("the APK's download stalled");
    let unwritable =
        |error| Status::resource_exhausted(format!("the host cannot keep the APK: {error}"));
    let mut client = HostServiceClient::new(transport);
    let opening = client.download_apk(v1::DownloadApkRequest { digest: digest.to_string() });
    let mut parts = timeout(SILENCE, opening).await.map_err(silent)??.into_inner();
    let partial = path.with_extension("partial");
    let mut file = tokio::fs::File::create(&partial).await.map_err(unwritable)?;
    let mut hasher = Sha256::new();
    while let Some(part) = timeout(SILENCE, parts.message()).await.map_err(silent)?? {
        hasher.update(&part.data);
        file.write_all(&part.data).await.map_err(unwritable)?;
    }
    file.flush().await.map_err(unwritable)?;
    file.sync_all().await.map_err(unwritable)?;
    if Digest::from(<[u8; 32]>::from(hasher.finalize())) != *digest {
        return Err(Status::data_loss(format!("the stored APK {digest} is damaged; delete it")));
    }
    fs::rename(partial, path).map_err(unwritable)
}
