//! Tokens, TLS, and the calls that need neither.

use futures::stream;
use tapswarm_api::v1::campaign_service_client::CampaignServiceClient;
use tapswarm_api::v1::device_service_client::DeviceServiceClient;
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{Transport, v1};
use tapswarm_testkit::{Certificates, Process, free_port};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use super::harness::{Fleet, list, look_until, submission, wait_for_words};

pub const SUBMITTER: &str = "token-of-a-submitter";
pub const PAYMENTS: &str = "token-of-team-payments";
pub const OPERATOR: &str = "token-of-an-operator";
pub const HOST: &str = "token-of-a-host-worker";

pub const PEOPLE: &[&str] = &[SUBMITTER, PAYMENTS, OPERATOR];
/// Every call, and the tokens that may make it.
const RIGHTS: [(&str, &[&str]); 19] = [
    ("FindMissingApks", PEOPLE),
    ("UploadApk", PEOPLE),
    ("UploadApkPart", PEOPLE),
    ("FinishApkUpload", PEOPLE),
    ("SubmitCampaign", PEOPLE),
    ("GetCampaign", PEOPLE),
    ("ListCampaigns", PEOPLE),
    ("WatchCampaign", PEOPLE),
    ("CancelCampaign", PEOPLE),
    ("FetchResults", PEOPLE),
    ("GetHistory", PEOPLE),
    ("ListDevices", PEOPLE),
    ("SetDrained", &[OPERATOR]),
    ("RemoveDevice", &[OPERATOR]),
    ("Sync", &[HOST]),
    ("DownloadApk", &[HOST]),
    ("Deliver", &[HOST]),
    ("ShareScreens", &[HOST]),
    ("ServerReflectionInfo", PEOPLE),
];

/// The desk's commands carry the operator's token.
pub fn guarded(flags: &str) -> (Fleet, Process) {
    let fleet = guarded_fleet();
    let coordinator = fleet.coordinator(&format!("--tokens tokens.toml {flags}"));
    (fleet, coordinator)
}

/// With `tokens.toml`, and no coordinator yet.
pub fn guarded_fleet() -> Fleet {
    let mut fleet = Fleet::new();
    let entry = |token, role| format!("[[tokens]]\ntoken = '{token}'\nrole = '{role}'\n");
    let others =
        entry(SUBMITTER, "submitter") + &entry(OPERATOR, "operator") + &entry(HOST, "host");
    fleet.desk.write("tokens.toml", others + &entry(PAYMENTS, "submitter") + "team = 'payments'\n");
    fleet.desk.export("TAPSWARM_TOKEN", OPERATOR);
    fleet
}

async fn reflect(transport: Transport, about: MessageRequest) -> Result<MessageResponse, Status> {
    let request = ServerReflectionRequest { host: String::new(), message_request: Some(about) };
    let mut client = ServerReflectionClient::new(transport);
    let mut answers = client.server_reflection_info(stream::iter([request])).await?.into_inner();
    Ok(answers.message().await?.and_then(|it| it.message_response).expect("an answer"))
}

/// With an empty request, which is enough to get past the gate or not.
async fn attempt(name: &str, transport: Transport) -> Result<(), Status> {
    let mut campaigns = CampaignServiceClient::new(transport.clone());
    let mut devices = DeviceServiceClient::new(transport.clone());
    let mut hosts = HostServiceClient::new(transport.clone());
    let campaign = v1::GetCampaignRequest::default();
    match name {
        "FindMissingApks" => {
            campaigns.find_missing_apks(v1::FindMissingApksRequest::default()).await.map(drop)
        }
        "UploadApk" => campaigns.upload_apk(stream::empty()).await.map(drop),
        "UploadApkPart" => {
            campaigns.upload_apk_part(v1::UploadApkPartRequest::default()).await.map(drop)
        }
        "FinishApkUpload" => {
            campaigns.finish_apk_upload(v1::FinishApkUploadRequest::default()).await.map(drop)
        }
        "SubmitCampaign" => {
            campaigns.submit_campaign(v1::SubmitCampaignRequest::default()).await.map(drop)
        }
        "GetCampaign" => campaigns.get_campaign(campaign).await.map(drop),
        "ListCampaigns" => {
            campaigns.list_campaigns(v1::ListCampaignsRequest::default()).await.map(drop)
        }
        "WatchCampaign" => campaigns.watch_campaign(campaign).await.map(drop),
        "CancelCampaign" => campaigns.cancel_campaign(campaign).await.map(drop),
        "FetchResults" => campaigns.fetch_results(campaign).await.map(drop),
        "GetHistory" => campaigns.get_history(v1::GetHistoryRequest::default()).await.map(drop),
        "ListDevices" => devices.list_devices(v1::ListDevicesRequest {}).await.map(drop),
        "SetDrained" => devices.set_drained(v1::SetDrainedRequest::default()).await.map(drop),
        "RemoveDevice" => devices.remove_device(v1::RemoveDeviceRequest::default()).await.map(drop),
        "Sync" => hosts.sync(v1::SyncRequest::default()).await.map(drop),
        "DownloadApk" => hosts.download_apk(v1::DownloadApkRequest::default()).await.map(drop),
        "Deliver" => hosts.deliver(v1::DeliverRequest::default()).await.map(drop),
        "ShareScreens" => hosts.share_screens(v1::ShareScreensRequest::default()).await.map(drop),
        _ => reflect(transport, MessageRequest::ListServices(String::new())).await.map(drop),
    }
}

#[test]
fn every_call_takes_the_right_token_and_no_other() {
    let protos = crate::support::files(&tapswarm_testkit::project_root().join("proto"));
    let protos: String = protos.values().map(|it| String::from_utf8_lossy(it)).collect();
    for rpc in protos.lines().filter_map(|line| line.trim().strip_prefix("rpc ")?.split_once('(')) {
        assert!(RIGHTS.iter().any(|(name, _)| *name == rpc.0), "{} is not tested", rpc.0);
    }
    let (fleet, _coordinator) = guarded("");
    for (name, holders) in RIGHTS {
        let code =
            |token| fleet.call(token, async |it| attempt(name, it).await).err().map(|it| it.code());
        for token in [None, Some(""), Some("a-token-that-nobody-was-given"), Some(&OPERATOR[1..])] {
            assert_eq!(code(token), Some(Code::Unauthenticated), "{name} with {token:?}");
        }
        for token in [SUBMITTER, PAYMENTS, OPERATOR, HOST] {
            let allowed = match code(Some(token)) {
                None | Some(Code::InvalidArgument) => true,
                Some(Code::PermissionDenied) => false,
                other => panic!("{name} with {token}: {other:?}"),
            };
            assert_eq!(allowed, holders.contains(&token), "{name} with {token}");
        }
    }
    fleet.desk.run("status --token=").expect(2, &["set TAPSWARM_TOKEN"]);
    fleet.desk.run(&format!("drain a --token {SUBMITTER}")).expect(2, &["role operator"]);
    fleet.desk.run("host --sim shop.json").expect(2, &["refuses this host", "role host"]);
}

#[test]
fn a_teams_token_neither_sees_nor_touches_another_teams_campaign() {
    let (fleet, _coordinator) = guarded("");
    let _a = fleet.host("a", 2, &format!("--token {HOST}"));
    let theirs = fleet.submit(&format!("--team search --duration 1h --token {SUBMITTER}"));
    let own = fleet.submit(&format!("--duration 1h --token {PAYMENTS}"));
    assert_eq!(fleet.status(&own)["team"], "payments");
    let as_payments = |command: &str| format!("{command} --token {PAYMENTS}");
    fleet.desk.run(&as_payments(&submission("--team search"))).expect(2, &["team payments"]);
    for command in ["status", "watch", "cancel", "fetch"] {
        fleet.desk.run(&as_payments(&format!("{command} {theirs}"))).expect(2, &["no campaign"]);
    }
    let watch = async |it| {
        let request = v1::GetCampaignRequest { id: theirs.clone() };
        CampaignServiceClient::new(it).watch_campaign(request).await.map(drop)
    };
    assert_eq!(fleet.call(Some(PAYMENTS), watch).unwrap_err().code(), Code::NotFound);
    fleet.wait_for_states("a", &["leased"; 2]);
    for command in ["status", "devices"] {
        let listing = fleet.desk.run(&as_payments(command));
        listing.expect(0, &[&own]);
        assert!(!listing.output.contains(&theirs), "{}", listing.output);
    }
    assert_eq!(list(&fleet.desk.json("status --json")["campaigns"]).len(), 2);
    assert_eq!(fleet.status(&theirs)["phase"], "running");
}

#[test]
fn a_campaign_runs_over_tls_and_an_unknown_authority_is_refused() {
    let (certificates, strangers) = (Certificates::new(), Certificates::new());
    let (certificate, key) = (certificates.certificate.display(), certificates.key.display());
    let (mut fleet, _coordinator) = guarded(&format!("--tls-cert {certificate} --tls-key {key}"));
    fleet.desk.run("status").expect(3, &["cannot reach a coordinator"]);
    fleet.desk.export("TAPSWARM_CA", certificates.authority.display());
    // An authority makes a bare address mean TLS, so that the token is not sent in the clear.
    fleet.desk.run("status").expect(0, &["PRIORITY"]);
    fleet.desk.export("TAPSWARM_COORDINATOR", format!("https://127.0.0.1:{}", fleet.port));
    let _a = fleet.host("a", 1, &format!("--token {HOST}"));
    fleet.desk.run(&submission("--steps 20 --wait")).expect(1, &["report.html"]);
    let mistrust = format!("status --ca {}", strangers.authority.display());
    fleet.desk.run(&mistrust).expect(3, &["certificate"]);

    let another =
        format!("coordinator --listen 127.0.0.1:{} --tls-cert {certificate}", free_port());
    fleet.desk.run(&another).expect(2, &["--tls-key"]);
    let mismatched = format!("{another} --tls-key {}", strangers.key.display());
    fleet.desk.run(&mismatched).expect(2, &["TLS certificate and key"]);
}

#[test]
fn listening_beyond_loopback_takes_tokens_or_leave() {
    // A coordinator listens only once it has Redis, so none of these opens a port.
    let (mut fleet, coordinator) = guarded("");
    drop(coordinator);
    fleet.redis.kill();
    let everywhere = format!("coordinator --listen 0.0.0.0:{}", fleet.port);
    fleet.desk.run(&everywhere).expect(2, &["--tokens", "--allow-anonymous"]);
    for flags in ["--tokens tokens.toml", "--allow-anonymous"] {
        let mut allowed = fleet.desk.spawn(&format!("{everywhere} {flags}"));
        wait_for_words(&mut allowed, "waiting for Redis");
        assert!(allowed.output().contains("in the clear"));
    }
    let files = [
        ("tokens = []", "no token"),
        ("[[tokens]]\ntoken = 'hunter2'\nrole = 'host'", "16 or more"),
        ("[[tokens]]\ntoken = 'hunter2-hunter2-hunter2'\nrole = 'admin'", "line 3"),
    ];
    for (file, words) in files {
        fleet.desk.write("weak.toml", file);
        let refused = fleet.desk.run(&format!("{everywhere} --tokens weak.toml"));
        refused.expect(2, &["weak.toml", words]);
        assert!(!refused.output.contains("hunter2"), "{}", refused.output);
    }
}

#[test]
fn health_follows_redis_without_a_token_and_reflection_describes_the_api() {
    let (mut fleet, _coordinator) = guarded("");
    let services = MessageRequest::ListServices(String::new());
    let listed = fleet.call(Some(SUBMITTER), async |it| reflect(it, services).await).unwrap();
    let MessageResponse::ListServicesResponse(listed) = listed else { panic!("{listed:?}") };
    for name in ["Campaign", "Device", "Host"].map(|it| format!("tapswarm.v1.{it}Service")) {
        assert!(listed.service.iter().any(|it| it.name == name), "{listed:?}");
        let symbol = MessageRequest::FileContainingSymbol(name);
        let file = fleet.call(Some(SUBMITTER), async |it| reflect(it, symbol).await);
        assert!(matches!(file, Ok(MessageResponse::FileDescriptorResponse(_))), "{file:?}");
    }

    let wait_for_health = |fleet: &Fleet, service: &str, wanted| {
        look_until("the health changes", || {
            let request = HealthCheckRequest { service: service.to_owned() };
            let answer = fleet.call(None, async |it| HealthClient::new(it).check(request).await);
            answer.ok().filter(|answer| answer.get_ref().status() == wanted)
        });
    };
    wait_for_health(&fleet, "tapswarm.v1.CampaignService", ServingStatus::Serving);
    fleet.redis.kill();
    wait_for_health(&fleet, "tapswarm.v1.CampaignService", ServingStatus::NotServing);
    wait_for_health(&fleet, "", ServingStatus::Serving);
    fleet.desk.run("status").expect(3, &["Redis"]);
    fleet.redis.restart();
    wait_for_health(&fleet, "tapswarm.v1.CampaignService", ServingStatus::Serving);
}

#[test]
fn a_team_runs_only_an_apk_that_it_has_uploaded_itself() {
    let (fleet, _coordinator) = guarded("");
    let upload = |token| {
        let parts = stream::iter([v1::UploadApkRequest { data: "an unreleased app".into() }]);
        fleet.call(Some(token), async |it| CampaignServiceClient::new(it).upload_apk(parts).await)
    };
    let digest = upload(SUBMITTER).unwrap().into_inner().digest;
    let spec = v1::CampaignSpec {
        package: "org.example.secret".to_owned(),
        apks: vec![digest.clone()],
        steps: Some(20),
        ..Default::default()
    };
    let submit = || {
        let request = v1::SubmitCampaignRequest { key: "key".to_owned(), spec: Some(spec.clone()) };
        fleet.call(Some(PAYMENTS), async |it| {
            CampaignServiceClient::new(it).submit_campaign(request).await
        })
    };
    assert_eq!(submit().unwrap_err().code(), Code::FailedPrecondition);
    let claim = v1::FinishApkUploadRequest { upload: "0".repeat(32), digest };
    let claiming = async |it| CampaignServiceClient::new(it).finish_apk_upload(claim).await;
    fleet.call(Some(PAYMENTS), claiming).unwrap();
    assert_eq!(submit().unwrap_err().code(), Code::FailedPrecondition);
    upload(PAYMENTS).unwrap();
    submit().unwrap();
}
