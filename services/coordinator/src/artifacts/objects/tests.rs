use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::time::UNIX_EPOCH;

use futures::TryStreamExt;
use tapswarm_api::v1;
use tapswarm_protocol::{CampaignId, Digest};
use tempfile::TempDir;
use uuid::Uuid;

use super::transfer::files_under;
use crate::{ArtifactError, Artifacts, LocalHistory, ObjectArtifacts, ReportOrder, ResultsFolder};
use tapswarm_history::{History, Provenance};

const ID: CampaignId = CampaignId(Uuid::max());
const TRACE: &[u8] = include_bytes!("../../../../../crates/core/src/tests/format-1.jsonl");

fn open() -> (TempDir, ObjectArtifacts) {
    let folder = TempDir::new().unwrap();
    let artifacts = ObjectArtifacts::open(folder.path().to_str().unwrap()).unwrap();
    (folder, artifacts)
}

async fn deliver(artifacts: &ObjectArtifacts, fence: u64, offset: usize, data: &[u8]) {
    let file = v1::FilePart {
        path: "0-a.jsonl".into(),
        offset: offset as u64,
        data: data.to_vec().into(),
    };
    let parts = vec![v1::TracePart { fence, file: Some(file) }];
    artifacts
        .put_delivery(ID, &v1::DeliverRequest { campaign: ID.to_string(), parts })
        .await
        .unwrap();
}

async fn fetch(artifacts: &ObjectArtifacts) -> BTreeMap<String, Vec<u8>> {
    let parts: Vec<_> = artifacts.results(ID, |_| true).await.unwrap().try_collect().await.unwrap();
    assert_eq!(parts.last().unwrap().path, "report.json");
    let mut files = BTreeMap::<_, Vec<u8>>::new();
    parts.into_iter().for_each(|part| files.entry(part.path).or_default().extend(part.data));
    files
}

fn order() -> ReportOrder {
    let spec = tapswarm_protocol::CampaignSpec::new("a.b".parse().unwrap(), Default::default());
    ReportOrder { campaign: ID, spec, submitted_unix_ms: 0, ending: Default::default() }
}

#[tokio::test]
async fn repeated_and_shuffled_parts_give_the_results_that_a_folder_gives() {
    let (_root, artifacts) = open();
    for (start, end) in [(300, TRACE.len()), (0, 300), (0, 450), (300, TRACE.len())] {
        deliver(&artifacts, 1, start, &TRACE[start..end]).await;
    }
    let local = TempDir::new().unwrap();
    fs::create_dir(local.path().join("traces")).unwrap();
    fs::write(local.path().join("traces/0-a.jsonl"), TRACE).unwrap();
    let provenance =
        Provenance { id: ID.to_string(), submitted_unix_ms: 0, fingerprint: String::new() };
    let history = Some(LocalHistory::new(History::temporary().unwrap(), provenance, true).into());
    let summary = ResultsFolder { path: local.path().to_owned(), history }
        .build_report(&order())
        .await
        .unwrap();
    assert_eq!(artifacts.build_report(&order()).await, Ok(summary));
    let read =
        |(path, _): (String, u64)| (path.clone(), fs::read(local.path().join(path)).unwrap());
    assert!(
        fetch(&artifacts).await
            == files_under(local.path(), "").unwrap().into_iter().map(read).collect()
    );
}

#[tokio::test]
async fn late_traces_reach_a_new_build_and_old_builds_go() {
    let (root, artifacts) = open();
    assert!(matches!(artifacts.build_report(&order()).await, Err(ArtifactError::Unusable(_))));
    let mut steps = Vec::new();
    for fence in 1..=3 {
        deliver(&artifacts, fence, 0, TRACE).await;
        steps.push(artifacts.build_report(&order()).await.unwrap().steps);
    }
    assert!(steps[0] > 0 && steps[2] == 3 * steps[0], "{steps:?}");
    assert_eq!(fetch(&artifacts).await.keys().filter(|path| path.ends_with(".jsonl")).count(), 3);
    let stored = files_under(root.path(), "").unwrap();
    assert_eq!(stored.iter().filter(|(path, _)| path.ends_with("report.json")).count(), 2);
}

#[tokio::test]
async fn a_wild_offset_makes_no_huge_file() {
    let (_root, artifacts) = open();
    deliver(&artifacts, 1, 0, TRACE).await;
    deliver(&artifacts, 1, 1 << 36, b"x").await;
    artifacts.build_report(&order()).await.unwrap();
    assert_eq!(fetch(&artifacts).await["traces/0-a.jsonl"].len(), TRACE.len() + 1);
}

#[tokio::test]
async fn expiry_keeps_only_the_history_and_apks_that_are_in_use_or_new() {
    let (root, artifacts) = open();
    deliver(&artifacts, 1, 0, TRACE).await;
    artifacts.build_report(&order()).await.unwrap();
    let [used, unused, new] = [1, 2, 3].map(|byte| Digest::from([byte; 32]));
    let apk = tempfile::NamedTempFile::new().unwrap();
    for digest in [&used, &unused, &new] {
        artifacts.put_apk(digest, apk.path()).await.unwrap();
    }
    let path = |digest| format!("v1/apks/{digest}.apk");
    let [cut_short, under_way] = [&unused, &new].map(|digest| path(digest) + "#1");
    for unfinished in [&cut_short, &under_way, &format!("v1/campaigns/{ID}/deliveries/a#1")] {
        fs::write(root.path().join(unfinished), "half").unwrap();
    }
    for old in [path(&used), path(&unused), cut_short] {
        File::open(root.path().join(old)).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }
    artifacts.expire(ID, &[used.clone()].into()).await.unwrap();
    let left = files_under(root.path(), "").unwrap().into_iter().map(|(path, _)| path);
    let history = format!("v1/history/default/a.b/{ID}.0000000001");
    assert_eq!(left.collect::<BTreeSet<_>>(), [path(&used), path(&new), under_way, history].into());
}
