//! Campaigns on a fleet in good health.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tapswarm_core::trace::EndReason;
use tapswarm_testkit::wait_until;

use super::audit::{audit, end, host, spent};
use super::harness::{Fleet, list, look_until, submission, text};
use crate::support::{Finished, SHOP, Trace, count, shop};

fn keys(object: &Value) -> String {
    let keys: BTreeSet<_> = object.as_object().expect("an object").keys().cloned().collect();
    Vec::from_iter(keys).join(" ")
}

#[test]
fn two_hosts_give_one_report_like_that_of_run() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 2, ""), fleet.host("b", 2, ""));
    let file = "sim = 'mines.json'\nstrategy = 'fastbot'\nsteps = 40\nthrottle = '10ms'\n\
                screenshots = 0\nphones = 4\n[fleet]\nmin_phones = 4\nteam = 'payments'\n";
    fleet.desk.write("campaign.toml", file);
    fleet.desk.run("submit campaign.toml --wait --out out").expect(1, &["out/report.html"]);
    let listed = fleet.desk.json("status --json");
    let [status] = list(&listed["campaigns"]) else { panic!("{listed}") };
    let traces = audit(&fleet, status);
    let mut hosts: Vec<_> = traces.iter().map(host).collect();
    hosts.sort_unstable();
    assert_eq!(hosts, ["a", "a", "b", "b"]);
    assert!(traces.iter().all(|trace| spent(trace) <= 40));

    let report = fleet.desk.report("out");
    assert_eq!(report, fleet.desk.report(text(&status["id"])));
    assert_eq!(report["simulator"]["crashes_triggered"], list(&report["crashes"]).len());
    assert_eq!(
        (&status["steps"], &status["crashes"], text(&status["team"]), text(&status["verdict"])),
        (&report["steps"], &report["simulator"]["crashes_triggered"], "payments", "crashes")
    );
    fleet.desk.run("run campaign.toml --history h.db --out alone").expect(1, &[]);
    assert_eq!(keys(&report), keys(&fleet.desk.report("alone")));
    fleet.desk.run("report out").expect(1, &[]);
    assert_eq!(report, fleet.desk.report("out"));
}

#[test]
fn a_campaign_waits_for_its_minimum_and_grows_as_hosts_join() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 1, ""));
    let id = fleet.submit("--min-phones 2 --phones 4 --duration 1h");
    let waiting = fleet.status(&id);
    assert_eq!(waiting["phase"], "queued");
    assert!(text(&waiting["note"]).contains("the campaign needs 2"), "{waiting}");
    let _b = fleet.host("b", 1, "");
    fleet.wait_for_leases(&id, 2);
    let _c = fleet.host("c", 3, "");
    fleet.wait_for_leases(&id, 4);
    assert_eq!(fleet.phones("c").iter().filter(|it| it["campaign"] == id).count(), 2);
    wait_until("`c` explores", || fleet.spool("c").iter().filter(|it| spent(it) > 0).count() == 2);
}

#[test]
fn an_urgent_campaign_takes_all_but_the_minimum_of_another_and_gives_them_back() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 4, ""));
    let routine = fleet.submit("--priority 10 --phones 4 --duration 1h");
    let at_work =
        || fleet.spool("a").iter().filter(|it| spent(it) > 0 && end(it).is_none()).count();
    wait_until("all phones explore", || at_work() == 4);
    let urgent = fleet.submit("--priority 90 --phones 4 --duration 1h");
    fleet.wait_for_leases(&urgent, 3);
    assert_eq!(fleet.status(&routine)["phones"]["leased"], 1);
    wait_until("all phones explore again", || at_work() == 4);
    fleet.desk.run(&format!("cancel {urgent}")).expect(0, &["stopping"]);
    fleet.wait_for_leases(&routine, 4);
    fleet.desk.run(&format!("cancel {routine}")).expect(0, &[]);

    let endings = |id: &str, reason| {
        assert_eq!(fleet.finish(id)["ending"], "cancelled");
        let traces = fleet.desk.traces(id);
        traces.iter().filter(|it| end(it).is_some_and(|end| end.reason == reason)).count()
    };
    assert_eq!(endings(&urgent, EndReason::Interrupted), 3);
    assert_eq!(endings(&routine, EndReason::Released), 3);
}

/// The actions that were taken as untried, which in collaborative mode takes a claim.
fn first_tries(traces: &[Trace]) -> Vec<(&str, String)> {
    let mut tries = Vec::new();
    for trace in traces {
        let is_first =
            |reason: &str| ["never tried", "not yet tried in this state"].contains(&reason);
        let steps = trace.steps().filter(|step| is_first(&step.reason));
        tries.extend(steps.map(|step| (host(trace), format!("{:?}", step.action))));
    }
    tries
}

#[test]
fn hosts_never_claim_the_same_action_unless_they_are_independent() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 3, ""), fleet.host("b", 3, ""));
    // Six phones want more first tries than the app has actions.
    for (mode, has_repeats) in [("collaborative", false), ("independent", true)] {
        let id = fleet.submit(&format!("--min-phones 6 --steps 120 --mode {mode} --branch"));
        let traces = audit(&fleet, &fleet.status(&id));
        let tries = first_tries(&traces);
        let (hosts, actions): (BTreeSet<_>, BTreeSet<_>) = tries.iter().cloned().unzip();
        assert_eq!((hosts.len(), actions.len() < tries.len()), (2, has_repeats), "{tries:?}");
    }
}

#[test]
fn what_one_host_learns_of_an_app_warms_a_later_campaign_on_another() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    let reuses_knowledge = |name: &str| {
        let _host = fleet.desk.spawn(&format!("host --name {name} --label {name} --sim shop.json"));
        let flags = "--strategy fastbot --steps 40 --throttle 0s --seed 1 --screenshots 0 --wait";
        let submit = format!("submit --sim shop.json {flags} --label {name} --out {name}");
        fleet.desk.run(&submit).expect(1, &["Cart.pay"]);
        let reuse = "has led to an activity not yet visited";
        fleet.desk.traces(name)[0].steps().any(|step| step.reason == reuse)
    };
    assert_eq!((reuses_knowledge("a"), reuses_knowledge("b")), (false, true));
}

#[test]
fn a_key_finds_the_first_campaign_and_fits_no_other() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 1, ""));
    let id = fleet.submit("--key ../job/7 --steps 20");
    assert_eq!(fleet.submit("--key ../job/7 --steps 20"), id);
    for out in ["first", "again"] {
        let repeat = submission(&format!("--key ../job/7 --steps 20 --wait --out {out}"));
        fleet.desk.run(&repeat).expect(1, &[&id]);
    }
    assert_eq!(fleet.desk.report("first"), fleet.desk.report("again"));
    fleet.desk.run(&submission("--key ../job/7 --steps 21")).expect(2, &[&id, "use a new key"]);
    let other = fleet.submit("--key ../job/7 --steps 20 --team other");
    let listed = fleet.desk.json("status --json");
    assert!(list(&listed["campaigns"]).iter().map(|it| text(&it["id"])).eq([&other, &id]));
    assert_eq!(list(&fleet.desk.json("status --json --limit 1")["campaigns"]).len(), 1);
}

#[test]
fn a_cancelled_campaign_keeps_its_report_and_passes_only_after_ctrl_c() {
    let fleet = Fleet::new();
    fleet.desk.write("fixed.json", shop("Home").to_string());
    let _services = (fleet.coordinator(""), fleet.desk.spawn("host --name a --sim fixed.json"));
    for (way, status) in [("cancel", 3), ("TERM", 3), ("INT", 0)] {
        let flags = "--duration 1h --throttle 20ms --screenshots 0 --strategy fastbot --wait";
        let client = fleet.desk.spawn(&format!("submit --sim fixed.json {flags} --out {way}"));
        let id = look_until("it explores", || {
            let listed = fleet.desk.json("status --json");
            let newest = list(&listed["campaigns"]).first()?;
            let explores = newest["phase"] == "running" && count(&newest["steps"]) > 9;
            explores.then(|| text(&newest["id"]).to_owned())
        });
        fleet.desk.run(&format!("fetch {id}")).expect(3, &["has not finished"]);
        match way {
            "cancel" => fleet.desk.run(&format!("cancel {id}")).expect(0, &[&id]),
            signal => client.signal(signal),
        }
        Finished::of(client).expect(status, &["report.html"]);
        assert!(count(&fleet.desk.report(way)["steps"]) > 9);
        fleet.desk.run(&format!("watch {id}")).expect(3, &["cancelled"]);
    }
}

#[test]
fn a_campaign_that_no_phone_suits_says_why_and_exits_3() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 2, ""));
    let cases = [
        ("--min-api 99", "2 with too low an API level"),
        ("--label elsewhere", "label"),
        ("--abi mips", "ABI"),
        ("--device-model Brick", "another device name"),
        ("--min-phones 3", "the campaign needs 3, and the fleet's phones are: 2 suitable"),
    ];
    let submit = |out, flags| submission(&format!("{flags} --queue-timeout 1s --wait --out {out}"));
    let clients =
        (0..).zip(cases).map(|(out, (flags, why))| (fleet.desk.spawn(&submit(out, flags)), why));
    let clients: Vec<_> = clients.collect();
    for (client, why) in clients {
        Finished::of(client).expect(3, &["gave up after 1s", why]);
    }
}

#[test]
fn tables_and_json_are_as_documented() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 1, ""));
    assert_eq!(fleet.desk.json("status --json"), json!({"campaigns": []}));
    let id = fleet.submit("--duration 1h --priority 7 --seed 9 --phones 3");
    let leased = fleet.wait_for_states("a", &["leased"]);
    assert_eq!(
        keys(&leased[0]),
        "abis api_level battery_percent campaign host jvm labels model quarantine serial \
         simulated_app state temperature_celsius"
    );
    assert_eq!((&leased[0]["labels"], text(&leased[0]["simulated_app"])), (&json!(["a"]), SHOP));
    fleet.desk.run("devices").expect(0, &["HOST  SERIAL", "leased", &id]);
    fleet.desk.run("status").expect(0, &["PRIORITY", &id, "running", "1/3"]);

    let running = fleet.wait_for(&id, "it finds a crash", |it| count(&it["crashes"]) > 0);
    assert_eq!(running["phones"], json!({"leased": 1, "min": 1, "max": 3}));
    assert_eq!(running["activities"], json!({"visited": 1, "total": 1}));
    assert_eq!((count(&running["priority"]), count(&running["seed"])), (7, 9));
    let cancelled = fleet.desk.json(&format!("cancel {id} --json"));
    let watched = fleet.desk.command(&format!("watch {id} --json")).output().unwrap();
    assert_eq!(watched.status.code(), Some(1));
    let watched = serde_json::from_slice(&watched.stdout).unwrap();
    for campaign in [running, cancelled, watched, fleet.desk.json(&format!("fetch {id} --json"))] {
        assert_eq!(
            keys(&campaign),
            "activities build code crashes elapsed_ms ending id jvm note package passes phase phones priority screens \
             seed states steps submitted team verdict"
        );
    }
}

#[test]
fn the_phones_of_two_hosts_share_the_triage_of_all_crashes() {
    let fleet = Fleet::new();
    let _services = (fleet.coordinator(""), fleet.host("a", 2, ""), fleet.host("b", 2, ""));
    let id = fleet.submit("--phones 4 --min-phones 4 --steps 18 --triage 1000");
    fleet.finish(&id);
    let report = fleet.desk.report(&id);
    let crashes = list(&report["crashes"]);
    assert!(crashes.len() >= 8, "{report}");
    for crash in crashes {
        let found =
            json!([crash["replay_steps"], crash["replay_attempts"], crash["replay_verdict"]]);
        assert_eq!(found, json!([1, 5, "always"]), "each is taken once: {crash}");
    }
}
