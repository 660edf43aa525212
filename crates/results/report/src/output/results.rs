//! Builds the results aside and then moves each into place, so that none is ever seen half written.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tapswarm_core::explain;

use super::{coverage, evidence, html, issue, json, junit, markdown, replay, scripts, shown};
use crate::digest::{Campaign, TraceFiles};
use crate::findings::{CRASHES_FOLDER, FINDINGS_FOLDER};
use crate::own_files::is_finding_name;
use crate::{CampaignRecord, HISTORY_FILE, Recollection, ReportError, Summary, TraceStore, kept};

/// One fixed name, so that the next build clears what a killed one left.
const STAGING_FOLDER: &str = ".report-staging";

/// Reads `dir/traces/` and any `dir/hotspots.json`, and writes `report.json`, `report.html`,
/// `junit.xml`, `summary.md` and their folders in `dir`.
///
/// The same traces give the same bytes. Damaged traces become warnings, as long as one can be read.
pub fn write(dir: &Path) -> Result<Summary, ReportError> {
    write_after(dir, None, |_| Ok(()))
}

/// Like [`write`], but it first asks the app's history about the campaign. The folder keeps the
/// answer, so the report can be built again without the history. A failure becomes a warning.
pub fn write_with_history<E: Error>(
    dir: &Path,
    recall: impl FnOnce(CampaignRecord) -> Result<Recollection, E>,
) -> Result<Summary, ReportError> {
    write_after(dir, None, |campaign| consult(campaign, dir, recall))
}

/// Like [`write_with_history`], and with the same results, from traces that are not in `dir`. What
/// it leaves in `dir/traces/` is only scraps of them.
pub fn write_from_store<E: Error>(
    dir: &Path,
    store: &dyn TraceStore,
    recall: impl FnOnce(CampaignRecord) -> Result<Recollection, E>,
) -> Result<Summary, ReportError> {
    write_after(dir, Some(store), |campaign| consult(campaign, dir, recall))
}

fn consult<E: Error>(
    campaign: &mut Campaign,
    dir: &Path,
    recall: impl FnOnce(CampaignRecord) -> Result<Recollection, E>,
) -> Result<(), ReportError> {
    match recall(campaign.record()) {
        Ok(answer) => at(&dir.join(HISTORY_FILE), |path| fs::write(path, kept::text(&answer)?)),
        Err(error) => {
            campaign.warnings.add("the app's history", format!("left out: {}", explain(&error)));
            Ok(())
        }
    }
}

fn write_after(
    dir: &Path,
    store: Option<&dyn TraceStore>,
    consult: impl FnOnce(&mut Campaign) -> Result<(), ReportError>,
) -> Result<Summary, ReportError> {
    let files = store.map_or_else(|| TraceFiles::find(dir), |it| TraceFiles::in_store(dir, it))?;
    // Builds take turns where the file system can lock; a lone build needs no lock.
    let _turn = File::open(files.folder()).and_then(|folder| folder.lock().map(|()| folder));
    let mut campaign = Campaign::read(&files, store)?;
    campaign.read_hotspots(dir);
    campaign.read_baseline(dir);
    campaign.read_gate_and_ending(dir);
    consult(&mut campaign)?;
    campaign.read_history(dir);
    let summary = campaign.summary();

    if let Some(store) = store {
        files.fetch(store, shown::of(&campaign))?;
    }
    let staging = dir.join(STAGING_FOLDER);
    at(&staging, remove_folder)?;
    at(&staging, fs::create_dir)?;
    let published = publish(&campaign, &files, &summary, &staging, dir);
    let cleared = at(&staging, remove_folder);
    published.and(cleared).map(|()| summary)
}

fn publish(
    campaign: &Campaign,
    files: &TraceFiles,
    summary: &Summary,
    staging: &Path,
    dir: &Path,
) -> Result<(), ReportError> {
    type Writer<'w> = &'w dyn Fn(&mut dyn Write) -> io::Result<()>;
    // `report.json` comes last: a script that waits for it finds the rest in place.
    let reports: [(&str, Writer<'_>); _] = [
        ("report.html", &|out| html::write(campaign, summary, files, out)),
        ("junit.xml", &|out| junit::write(campaign, summary, out)),
        ("summary.md", &|out| markdown::write(campaign, summary, out)),
        ("report.json", &|out| json::write(campaign, summary, out)),
    ];
    for (name, writer) in reports {
        at(&staging.join(name), |path| {
            let mut out = BufWriter::new(File::create(path)?);
            writer(&mut out)?;
            out.into_inner()?.sync_all()
        })?;
    }
    for (folder, found) in [
        (CRASHES_FOLDER, campaign.crashes.ranked()),
        (FINDINGS_FOLDER, campaign.crashes.findings()),
    ] {
        for crash in &found {
            at(&staging.join(crash.name()), |folder| {
                evidence::write(campaign, crash, folder)?;
                fs::write(folder.join("issue.md"), issue::text(campaign, crash))?;
                replay::write(campaign, crash, files, folder)
            })?;
        }
        let names = found.iter().map(|crash| crash.name()).collect();
        if folder == CRASHES_FOLDER || !found.is_empty() || dir.join(folder).exists() {
            at(&dir.join(folder), |parent| replace_crash_folders(parent, staging, &names))?;
        }
    }
    at(dir, |dir| {
        for name in
            [scripts::write(campaign, files, staging)?, coverage::write(campaign, files, staging)?]
                .concat()
        {
            fs::create_dir_all(dir.join(&name).parent().unwrap_or(dir))?;
            fs::rename(staging.join(&name), dir.join(name))?;
        }
        Ok(())
    })?;
    for (name, _) in reports {
        at(&dir.join(name), |path| fs::rename(staging.join(name), path))?;
    }
    Ok(())
}

fn replace_crash_folders(
    crashes: &Path,
    staging: &Path,
    names: &BTreeSet<String>,
) -> io::Result<()> {
    fs::create_dir_all(crashes)?;
    let mut all_names = names.clone();
    for entry in fs::read_dir(crashes)? {
        all_names
            .extend(entry?.file_name().into_string().ok().filter(|name| is_finding_name(name)));
    }
    for name in all_names {
        let folder = crashes.join(&name);
        if folder.symlink_metadata().is_ok() {
            fs::rename(&folder, staging.join(format!("old-{name}")))?;
        }
        if names.contains(&name) {
            fs::rename(staging.join(&name), folder)?;
        }
    }
    Ok(())
}

fn remove_folder(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

fn at<'p>(
    path: &'p Path,
    change: impl FnOnce(&'p Path) -> io::Result<()>,
) -> Result<(), ReportError> {
    change(path).map_err(|source| ReportError::Write { path: path.to_owned(), source })
}
