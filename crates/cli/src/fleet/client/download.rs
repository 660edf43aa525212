//! Fetches a campaign's results into a folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::Context as _;
use tapswarm_api::{Transport, v1};
use tapswarm_config::ReportInputs;
use tapswarm_protocol::CampaignId;
use tapswarm_report::Summary;
use tempfile::TempDir;
use tonic::Status;

use super::session::{STREAM_DEADLINE, Session, campaigns, naming, next_message};
use crate::exit::{Failure, OrFailure};
use crate::results;

/// The folder changes only once everything has arrived.
///
/// A coordinator has not seen all of the `inputs`. With any, the results are built again here, and
/// their summary is returned to stand in for the coordinator's.
pub async fn results(
    session: &Session,
    id: CampaignId,
    out: &Path,
    inputs: &ReportInputs,
) -> Result<Option<Summary>, Failure> {
    results::create(out)?;
    let staging = session.call(STREAM_DEADLINE, |transport| stage(transport, id, out)).await?;
    results::set_aside(out)?;
    let publish = || {
        let mut paths = files_under(staging.path(), Path::new(""))?;
        paths.sort_by_key(|path| path == Path::new("report.json"));
        // A store keeps no empty folders.
        fs::create_dir_all(out.join("crashes"))?;
        paths.iter().try_for_each(|path| results::move_into(staging.path(), out, path))
    };
    publish().with_context(|| format!("cannot write to {}", out.display())).or_trouble()?;
    (!inputs.is_empty()).then(|| results::build(out, inputs)).transpose()
}

fn files_under(root: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder))? {
        let path = folder.join(entry?.file_name());
        files.extend(if root.join(&path).is_dir() {
            files_under(root, &path)?
        } else {
            vec![path]
        });
    }
    Ok(files)
}

async fn stage(transport: Transport, id: CampaignId, out: &Path) -> Result<TempDir, Status> {
    let unwritable =
        |error| Status::data_loss(format!("cannot write to {}: {error}", out.display()));
    let staging = TempDir::with_prefix_in(".fetching-", out).map_err(unwritable)?;
    let mut parts = campaigns(transport).fetch_results(naming(id)).await?.into_inner();
    while let Some(part) = next_message(&mut parts).await? {
        append(staging.path(), &part).map_err(unwritable)?;
    }
    Ok(staging)
}

fn append(folder: &Path, part: &v1::FilePart) -> io::Result<()> {
    if !Path::new(&part.path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(io::Error::other(format!(
            "the coordinator sent an unsafe file path, {:?}",
            part.path
        )));
    }
    let path = folder.join(&part.path);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    File::options().create(true).append(true).open(path)?.write_all(&part.data)
}
