//! A real APK on the JVM phones of two hosts, one of which is killed.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use tapswarm_core::trace::{EndReason, Record};
use tapswarm_testkit::{Browser, project_root, sample};

use super::audit::{audit, end, host};
use super::harness::{Fleet, list, text};
use crate::jvm::{self, kill_and_see_nothing_left, runners_of};
use crate::support::{SHOP, Trace, count, files};

const LEDGER: &str = "org.example.ledger";

/// The sample's own campaign, which signs in. Returns its id.
fn submit(fleet: &Fleet) -> String {
    for name in ["campaign.toml", "accounts.csv"] {
        let source = project_root().join("samples/views").join(name);
        fs::copy(source, fleet.desk.path(name)).expect("the file is copied");
    }
    fs::copy(sample("views.apk"), fleet.desk.path("app.apk")).expect("the APK is copied");
    let flags = "--apk app.apk --jvm --min-phones 2 --phones 2 --steps 150 --triage 0 --json";
    text(&fleet.desk.json(&format!("submit campaign.toml {flags}"))["id"]).to_owned()
}

/// Whether the artifact store has a delivery with a crash from the campaign's first lease.
fn has_first_lease_delivered_a_crash(fleet: &Fleet, id: &str) -> bool {
    let folder = fleet.desk.path(&format!("artifacts/v1/campaigns/{id}/deliveries"));
    let deliveries = fs::read_dir(folder).into_iter().flatten().flatten();
    deliveries.flat_map(|entry| fs::read(entry.path())).any(|delivery| {
        let delivery = String::from_utf8_lossy(&delivery);
        delivery.contains("0000-jvm") && delivery.contains(r#""type":"crash""#)
    })
}

fn covered_methods(trace: &Trace) -> BTreeSet<usize> {
    let runs = trace.records.iter().filter_map(|record| match record {
        Record::Code(code) => Some(code.methods.below(usize::MAX).flatten()),
        _ => None,
    });
    runs.flatten().collect()
}

#[test]
fn a_campaign_on_jvm_phones_outlives_a_killed_host_and_never_goes_to_a_plain_one() {
    let fleet = Fleet::at(jvm::desk());
    // Starting a JVM takes all of a small machine, so heartbeats get some room.
    let _coordinator = fleet.coordinator("--lease-ttl 8s");
    // These phones have the app, so they would suit the campaign in all but their kind.
    let model = fs::read_to_string(fleet.desk.path("mines.json")).unwrap();
    fleet.desk.write("mines.json", model.replace(SHOP, LEDGER));
    let _plain = fleet.host("plain", 2, "");
    let id = submit(&fleet);
    fleet.wait_for(&id, "it says what it waits for", |status| {
        text(&status["note"]).contains("no host offers JVM phones")
    });

    // The campaign starts on the phone of `a` and one of `b`, whose other phone is the spare.
    let a = fleet.host_of("a", 1, "--jvm");
    let b = fleet.host_of("b", 2, "--jvm");
    let before = fleet.wait_for(&id, "`a` has delivered a crash", |_| {
        has_first_lease_delivered_a_crash(&fleet, &id)
    });
    kill_and_see_nothing_left(a);

    let traces = audit(&fleet, &before);
    let endings: Vec<_> =
        traces.iter().map(|trace| (host(trace), end(trace).map(|end| end.reason))).collect();
    let finished = ("b", Some(EndReason::Budget));
    assert_eq!(endings, [("a", None), finished, finished]);
    assert_eq!(runners_of(&b).count(), 0);

    let report = fleet.desk.report(&id);
    assert_eq!((&report["jvm"], &report["unsupported"]), (&json!(true), &json!([])));
    let was_on_a = |crash: &serde_json::Value| {
        list(&crash["phones"]).iter().any(|phone| text(phone).starts_with("a/"))
    };
    assert!(list(&report["crashes"]).iter().any(was_on_a), "{}", report["crashes"]);
    let by_phone: Vec<_> = traces.iter().map(covered_methods).collect();
    assert!(by_phone.iter().all(|methods| !methods.is_empty()));
    let union: BTreeSet<_> = by_phone.iter().flatten().collect();
    assert_eq!(count(&report["code"]["methods_covered"]), union.len() as u64);
    assert_eq!(fleet.status(&id)["code"], report["code"]);
    assert_eq!(files(&fleet.desk.path(&id).join("coverage")).len(), traces.len());

    let mut browser = Browser::start();
    browser.open(&format!("http://127.0.0.1:{}/#/campaigns/{id}", fleet.port));
    browser.read(&format!("JVM phones, with no device. Exploring covered {} of", union.len()));
    browser.audit("dashboard-jvm");
}
