//! Tells what tapswarm wrote in a results folder from what is the user's own.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use tapswarm_core::trace::{PICTURES_FOLDER, TRACES_FOLDER};
use tapswarm_core::{CrashKind, Signature};

use crate::findings::{CRASHES_FOLDER, FINDINGS_FOLDER};
use crate::{
    BASELINE_FILE, COVERAGE_FOLDER, ENDING_FILE, GATE_FILE, HISTORY_FILE, HOTSPOTS_FILE,
    SCRIPTS_FOLDER,
};

const HEAD_BYTES: u64 = 256 << 10;
/// Each file, with words that its start has in every release.
const FILES: [(&str, [&str; 2]); 9] = [
    ("report.json", ["\"format\":", "\"app_version\":"]),
    ("report.html", ["<html", "<span>tapswarm</span>"]),
    ("junit.xml", ["<?xml", "<testsuites name=\"tapswarm\""]),
    ("summary.md", ["###", "### tapswarm:"]),
    (HOTSPOTS_FILE, ["\"format\":", "\"visits\":"]),
    (BASELINE_FILE, ["\"format\":", "\"visited_names\":"]),
    (GATE_FILE, ["\"format\":", "\"past_login\":"]),
    (HISTORY_FILE, ["\"format\": 1,\n  \"build\":", "\"findings\":"]),
    (ENDING_FILE, ["\"format\":", "\"phones_ran\":"]),
];

/// Paths start at the folder.
#[derive(Default)]
pub struct FolderContents {
    pub own: Vec<PathBuf>,
    /// The user's files that have the name of one of tapswarm's.
    pub in_the_way: Vec<PathBuf>,
}

type IsOwnName = fn(&str) -> bool;

pub fn contents_of(dir: &Path) -> FolderContents {
    let mut contents = FolderContents::default();
    for (name, marks) in
        FILES.into_iter().filter(|(name, _)| dir.join(name).symlink_metadata().is_ok())
    {
        let mut head = Vec::new();
        let is_read = dir.join(name).is_file()
            && File::open(dir.join(name))
                .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head))
                .is_ok();
        let head = String::from_utf8_lossy(&head);
        let is_own = is_read && marks.iter().all(|mark| head.contains(mark));
        if is_own { &mut contents.own } else { &mut contents.in_the_way }.push(name.into());
    }
    let pictures = format!("{TRACES_FOLDER}/{PICTURES_FOLDER}");
    let folders: [(&str, IsOwnName); 6] = [
        (TRACES_FOLDER, |name| is_numbered(name, "", ".jsonl")),
        (&pictures, |name| {
            [".png", ".jpg", ".partial"].iter().any(|end| is_numbered(name, "", end))
        }),
        (COVERAGE_FOLDER, |name| is_numbered(name, "", ".exec")),
        (SCRIPTS_FOLDER, |name| {
            ["session-", "suite-"].iter().any(|start| is_numbered(name, start, ".json"))
        }),
        (CRASHES_FOLDER, is_finding_name),
        (FINDINGS_FOLDER, is_finding_name),
    ];
    for (folder, is_own) in folders {
        let names = fs::read_dir(dir.join(folder))
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        contents
            .own
            .extend(names.filter(|name| is_own(name)).map(|name| Path::new(folder).join(name)));
    }
    let classes = Path::new(COVERAGE_FOLDER).join("classes.jar");
    if !contents.own.is_empty() && dir.join(&classes).exists() {
        contents.own.push(classes);
    }
    contents
}

/// As `0003-SERIAL.jsonl`, `0003s002-000041.png` and `session-001.json` are.
fn is_numbered(name: &str, start: &str, end: &str) -> bool {
    let Some(stem) = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else {
        return false;
    };
    let is_number = |digits: &str, least| {
        digits.len() >= least && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    match stem.split_once('-') {
        Some((shard, _)) => {
            start.is_empty()
                && shard.split('s').zip([4, 3]).all(|(part, least)| is_number(part, least))
        }
        None => !start.is_empty() && is_number(stem, 2),
    }
}

pub(crate) fn is_finding_name(name: &str) -> bool {
    name.split_once('-').is_some_and(|(kind, signature)| {
        serde_json::from_value::<CrashKind>(kind.into()).is_ok()
            && signature.parse::<Signature>().is_ok_and(|parsed| parsed.to_string() == signature)
    })
}
