//! What a coordinator refuses, and what it forgets.

use std::fs;

use futures::stream;
use tapswarm_api::v1::campaign_service_client::CampaignServiceClient;
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{PART_BYTES, v1};
use tapswarm_simulator::AppModel;
use tonic::Code;

use super::harness::{Fleet, look_until, submission, text, wait_for_words};
use crate::support::{Finished, SHOP, files};

#[test]
fn an_apk_over_the_limit_is_refused_and_not_kept() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("--max-apk-mib 1");
    let upload = |size: usize| {
        let part = |data: &[u8]| v1::UploadApkRequest { data: data.to_vec().into() };
        let parts: Vec<_> = vec![7; size].chunks(PART_BYTES).map(part).collect();
        fleet.call(None, async |it| {
            CampaignServiceClient::new(it).upload_apk(stream::iter(parts)).await
        })
    };
    assert_eq!(upload((1 << 20) + 1).unwrap_err().code(), Code::OutOfRange);
    // A zip file is read from its end, so anything may come before it.
    let apk = tapswarm_adbd::apk_of(&AppModel::load(&fleet.desk.path("shop.json")).unwrap());
    fleet.desk.write("large.apk", [vec![0; 8 << 20], apk].concat());
    fleet.desk.run("submit --apk large.apk").expect(2, &["up to 1 MiB", "--max-apk-mib"]);
    assert!(files(&fleet.desk.path("artifacts/v1/apks")).is_empty());

    let digest = upload(1 << 20).unwrap().into_inner().digest;
    let stored = fs::read(fleet.desk.path(&format!("artifacts/v1/apks/{digest}.apk"))).unwrap();
    assert!(stored == vec![7; 1 << 20]);
}

#[test]
fn campaigns_are_limited_in_length_and_number_and_expire() {
    let fleet = Fleet::new();
    let coordinator = fleet.coordinator("--max-duration 2s --max-campaigns 1");
    fleet.desk.run(&submission("--duration 3s")).expect(2, &["up to 2s"]);
    let id = fleet.submit("--steps 1000000");
    fleet.desk.run(&submission("--steps 20")).expect(3, &["already waiting or running"]);
    let _a = fleet.host("a", 1, "");
    assert!(text(&fleet.finish(&id)["note"]).contains("limit on a campaign's length"));

    let kept = fleet.desk.path(&format!("artifacts/v1/campaigns/{id}"));
    assert!(!files(&kept).is_empty());
    coordinator.signal("TERM");
    Finished::of(coordinator).expect(0, &[]);
    let _coordinator = fleet.coordinator("--retention 1s");
    let status = || Some(fleet.desk.run(&format!("status {id}"))).filter(|it| it.status != 0);
    look_until("the campaign expires", status).expect(2, &["may have expired"]);
    assert!(files(&kept).is_empty());
}

#[test]
fn names_never_become_paths() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let commands =
        ["host --sim shop.json --name ../a", "drain ../a", "submit --package a.b --team a/b"];
    for command in commands {
        fleet.desk.run(command).expect(2, &["not a valid name"]);
    }
    fleet.desk.run("fetch ../../v1").expect(2, &["not a campaign id"]);

    let (id, path) = (fleet.submit("--steps 20"), || "../outside".to_owned());
    let spec = v1::CampaignSpec { package: SHOP.to_owned(), steps: Some(20), ..Default::default() };
    let submit = |spec| {
        let request = v1::SubmitCampaignRequest { key: "key".to_owned(), spec: Some(spec) };
        fleet.call(None, async |it| {
            CampaignServiceClient::new(it).submit_campaign(request).await.map(drop)
        })
    };
    let deliver = |campaign: &str, path: &str, offset| {
        let file = Some(v1::FilePart { path: path.to_owned(), offset, data: "x".into() });
        let parts = vec![v1::TracePart { fence: 1, file }];
        let request = v1::DeliverRequest { campaign: campaign.to_owned(), parts };
        fleet.call(None, async |it| HostServiceClient::new(it).deliver(request).await.map(drop))
    };
    let instance = id.clone();
    let sync = v1::SyncRequest { host: path(), instance, sequence: 1, ..Default::default() };
    let download = v1::DownloadApkRequest { digest: path() };
    let answers = [
        submit(v1::CampaignSpec { team: path(), ..spec.clone() }),
        submit(v1::CampaignSpec { package: path(), ..spec.clone() }),
        submit(v1::CampaignSpec { apks: vec![path()], ..spec.clone() }),
        deliver(&path(), "a.jsonl", 0),
        deliver(&id, "../a.jsonl", 0),
        deliver(&id, &fleet.desk.path("a.jsonl").display().to_string(), 0),
        deliver(&id, "pictures/../../a.png", 0),
        deliver(&id, "report.html", 0),
        deliver(&id, "a.jsonl", u64::MAX),
        fleet.call(None, async |it| HostServiceClient::new(it).sync(sync).await.map(drop)),
        fleet.call(None, async |it| {
            HostServiceClient::new(it).download_apk(download).await.map(drop)
        }),
    ];
    for (case, answer) in answers.into_iter().enumerate() {
        assert_eq!(answer.map_err(|it| it.code()), Err(Code::InvalidArgument), "case {case}");
    }
    let unknown_apk = submit(v1::CampaignSpec { apks: vec!["ab".repeat(32)], ..spec.clone() });
    assert_eq!(unknown_apk.unwrap_err().code(), Code::FailedPrecondition);
    submit(spec).unwrap();
    // The campaign never had this fence.
    deliver(&id, "a.jsonl", 0).unwrap();
    assert!(files(&fleet.desk.path("artifacts/v1/campaigns")).is_empty());
}

#[test]
fn a_hosts_name_has_one_holder() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let first = fleet.host("a", 1, "");
    let mut twin = fleet.desk.spawn("host --name a --sim mines.json --phones 2");
    wait_for_words(&mut twin, "another process holds the host name a");
    assert_eq!(fleet.phones("a").len(), 1);
    first.signal("TERM");
    fleet.wait_for_states("a", &["idle"; 2]);
}
