//! Who may use the coordinator's HTTP routes, and what its port refuses.

use std::fs;

use prost::Message;
use reqwest::Method;
use serde_json::{Value, json};
use tapswarm_api::v1::host_service_client::HostServiceClient;
use tapswarm_api::{MAX_MESSAGE_BYTES, MAX_SCREEN_BYTES, MAX_SCREENS, v1};
use tapswarm_testkit::project_root;
use tonic::Code;

use super::access::{HOST, OPERATOR, PAYMENTS, PEOPLE, SUBMITTER, guarded};
use super::harness::{Fleet, list, look_until};
use super::http::{answer, get, request};
use crate::support::{files, small_shop};

const RIGHTS: [(&str, Method, &[&str]); 12] = [
    ("/api/fleet", Method::GET, PEOPLE),
    ("/api/campaigns/{id}", Method::GET, PEOPLE),
    ("/api/campaigns/{id}/report", Method::GET, PEOPLE),
    ("/api/campaigns/{id}/findings/{name}", Method::GET, PEOPLE),
    ("/api/campaigns/{id}/files/{*path}", Method::GET, PEOPLE),
    ("/api/finished", Method::GET, PEOPLE),
    ("/api/apps", Method::GET, PEOPLE),
    ("/api/apps/{team}/{package}", Method::GET, PEOPLE),
    ("/api/racks/{host}", Method::GET, PEOPLE),
    ("/api/cancel", Method::POST, &[OPERATOR]),
    ("/api/drain", Method::POST, &[OPERATOR]),
    ("/api/remove", Method::POST, &[OPERATOR]),
];

fn post(fleet: &Fleet, path: &str, kind: &str, body: impl Into<Vec<u8>>) -> u16 {
    let request = request(Method::POST, fleet.port, path, None);
    answer(request.header("content-type", kind).body(body.into())).0
}

/// The gRPC code for these bytes as the call's one message, which claims to be `length` long.
fn raw_call(fleet: &Fleet, path: &str, length: usize, message: &[u8]) -> Code {
    let frame = [&[0][..], &(length as u32).to_be_bytes(), message].concat();
    let call =
        request(Method::POST, fleet.port, path, None).header("content-type", "application/grpc");
    let response = call.body(frame).send().expect("the coordinator answers");
    response.headers().get("grpc-status").map_or(Code::Ok, |it| Code::from_bytes(it.as_bytes()))
}

#[test]
fn every_route_takes_the_right_token_and_no_other() {
    let source = project_root().join("services/coordinator/src/server/dashboard/routes.rs");
    let source = fs::read_to_string(source).unwrap();
    let served = source.split(".route(\"").skip(1).filter_map(|rest| rest.split('"').next());
    assert!(served.eq(RIGHTS.map(|(route, ..)| route)), "a route is not tested");

    let (fleet, _coordinator) = guarded("");
    for (route, method, holders) in RIGHTS {
        let path = route.replace("{id}", &uuid::Uuid::nil().to_string()).replace("{host}", "a");
        let path = path.replace("{team}", "payments").replace("{package}", "a.b");
        let status = |token| answer(request(method.clone(), fleet.port, &path, token)).0;
        for token in [None, Some(""), Some("a-token-that-nobody-was-given"), Some(&OPERATOR[1..])] {
            assert_eq!(status(token), 401, "{route} with {token:?}");
        }
        for token in [SUBMITTER, PAYMENTS, OPERATOR, HOST] {
            // With no body and nothing to find, that is as far as a request gets.
            let wanted: &[u16] = if holders.contains(&token) { &[200, 404, 415] } else { &[403] };
            assert!(wanted.contains(&status(Some(token))), "{route} with {token}");
        }
    }
    assert_eq!(get(fleet.port, "/", None).0, 200);
}

#[test]
fn a_team_sees_no_other_teams_campaign_report_or_screen() {
    let (fleet, _coordinator) = guarded("");
    fleet.desk.write("mines.json", small_shop());
    let _a = fleet.host("a", 1, &format!("--token {HOST}"));
    let theirs = fleet.desk.json("submit --sim mines.json --team search --duration 1h --json");
    let theirs = theirs["id"].as_str().unwrap();
    let read = |path: &str, token| -> Value {
        serde_json::from_str(&get(fleet.port, path, Some(token)).1).unwrap()
    };
    let phone = |token| read("/api/racks/a", token)["phones"][0].take();
    look_until("a screen is shared", || phone(OPERATOR)["screen"]["url"].as_str().map(drop));
    let hidden = phone(PAYMENTS);
    assert!(
        hidden["state"] == "leased" && hidden["campaign"].is_null() && hidden["screen"].is_null()
    );
    assert_eq!(list(&read("/api/fleet", SUBMITTER)["running"]).len(), 1);
    assert!(list(&read("/api/fleet", PAYMENTS)["running"]).is_empty());

    fleet.desk.run(&format!("cancel {theirs}")).expect(0, &[]);
    fleet.finish(theirs);
    let finished = |token| list(&read("/api/finished?words=search", token)["finished"]).len();
    assert_eq!([SUBMITTER, PAYMENTS].map(finished), [1, 0]);
    for part in ["", "/report", "/files/report.json"] {
        let path = format!("/api/campaigns/{theirs}{part}");
        assert_eq!(get(fleet.port, &path, Some(SUBMITTER)).0, 200);
        assert_eq!(get(fleet.port, &path, Some(PAYMENTS)).0, 404);
    }
}

#[test]
fn another_sites_page_cannot_use_a_coordinator_without_tokens() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let id = fleet.submit("--steps 20");
    assert_eq!(post(&fleet, "/api/cancel", "text/plain", json!({"id": id}).to_string()), 415);
    let as_named =
        |host| answer(request(Method::GET, fleet.port, "/api/fleet", None).header("host", host)).0;
    assert_eq!(["rebound.example", "localhost:7420", "[::1]:7420"].map(as_named), [403, 200, 200]);

    let message = v1::GetCampaignRequest { id: id.clone() }.encode_to_vec();
    let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    let cancel =
        || request(Method::POST, fleet.port, "/tapswarm.v1.CampaignService/CancelCampaign", None);
    answer(cancel().header("origin", "https://elsewhere.example").body(frame.clone()));
    assert_eq!(fleet.status(&id)["phase"], "queued");
    answer(cancel().body(frame));
    assert_eq!(fleet.status(&id)["ending"], "cancelled");
}

#[test]
fn oversized_and_deeply_nested_requests_are_refused() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    for path in ["/api/cancel", "/api/drain"] {
        assert_eq!(post(&fleet, path, "application/json", " ".repeat(5000) + "{}"), 413);
        assert_eq!(post(&fleet, path, "application/json", "[".repeat(4000)), 422);
    }
    assert_eq!(get(fleet.port, &format!("/api/racks/{}", "a".repeat(10_000)), None).0, 400);

    // Field 1000 starts a group, which a reader must descend into in order to skip it.
    let nested = [0xc3, 0x3e].repeat(20_000);
    let protos = files(&project_root().join("proto"));
    let protos: String = protos.values().map(|it| String::from_utf8_lossy(it)).collect();
    let (mut service, mut calls) = ("", 0);
    for words in protos.lines().map(|line| line.trim().split([' ', '(']).collect::<Vec<_>>()) {
        match words[..] {
            ["service", name, ..] => service = name,
            ["rpc", name, ..] => {
                let path = format!("/tapswarm.v1.{service}/{name}");
                // The claim alone is refused: the message itself is never sent.
                assert_eq!(
                    raw_call(&fleet, &path, MAX_MESSAGE_BYTES + 1, &[]),
                    Code::OutOfRange,
                    "{path}"
                );
                assert_eq!(
                    raw_call(&fleet, &path, nested.len(), &nested),
                    Code::Internal,
                    "{path}"
                );
                calls += 1;
            }
            _ => {}
        }
    }
    assert!(calls >= 14);

    let share = |count, bytes| {
        let screen = v1::PhoneScreen {
            serial: "one".to_owned(),
            campaign: uuid::Uuid::nil().to_string(),
            taken_unix_ms: 0,
            jpeg: vec![0; bytes].into(),
        };
        let request =
            v1::ShareScreensRequest { host: "a".to_owned(), screens: vec![screen; count] };
        let call = async |it| HostServiceClient::new(it).share_screens(request).await;
        fleet.call(None, call).map(drop).map_err(|it| it.code())
    };
    assert_eq!(share(MAX_SCREENS, MAX_SCREEN_BYTES), Ok(()));
    assert_eq!(share(MAX_SCREENS + 1, 1), Err(Code::InvalidArgument));
    assert_eq!(share(1, MAX_SCREEN_BYTES + 1), Err(Code::InvalidArgument));
}
