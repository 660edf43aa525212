//! Mining motifs, playing them, and `sapienz`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;
use tapswarm_core::trace::Record;

use crate::fleet::harness::{Fleet, list, text};
use crate::models::small_vault;
use crate::support::{Desk, Trace, count, files};

const MOTIF: &str = "format = 1\n[[motif]]\nevents = ['text', 'tap:submit', 'tap:tab']\n";

#[test]
fn a_motif_is_mined_from_traces_and_the_same_seed_gives_the_same_file() {
    let desk = Desk::new();
    desk.write("vault.json", small_vault());
    desk.write("motif.toml", MOTIF);
    desk.run("run --sim vault.json --phones 8 --steps 7 --strategy monkey --motifs motif.toml --motif-rate 100 --out out").expect(0, &[]);
    for name in ["a", "b"] {
        desk.run(&format!("motifs mine out/traces --count 1 --out {name}.toml"))
            .expect(0, &["in 8", "text tap:submit"]);
    }
    assert_eq!(fs::read(desk.path("a.toml")).unwrap(), fs::read(desk.path("b.toml")).unwrap());
    desk.run("motifs mine out/traces --min-support 9 --out c.toml").expect(2, &["--min-support"]);
    desk.run("run --sim vault.json --motifs vault.json").expect(2, &["cannot use vault.json"]);
}

#[test]
fn every_strategy_plays_motifs_until_they_stop_fitting() {
    let desk = Desk::new();
    desk.write("vault.json", small_vault());
    desk.write("motif.toml", MOTIF);
    for strategy in ["swarm", "fastbot", "mubot", "monkey", "sapienz"] {
        let flags =
            "--steps 40 --seed 1 --motifs motif.toml --motif-rate 100 --triage 0 --screenshots 0";
        desk.run(&format!("run --sim vault.json --strategy {strategy} {flags} --out out"))
            .expect_explored();
        let motif = &desk.report("out")["motifs"][0];
        // The app has no tabs.
        assert!(count(&motif["uses"]) > 1 && motif["completed"] == 0, "{strategy}: {motif}");
        assert_eq!((count(&motif["states"]), count(&motif["activities"])), (1, 1), "{strategy}");
    }
}

#[test]
fn swarm_gives_up_a_motif_that_finds_nothing() {
    let desk = Desk::new();
    desk.write("motifs.toml", "format = 1\n[[motif]]\nevents = ['key:61', 'key:61']\n");
    let uses = |strategy: &str| {
        let flags = "--steps 600 --seed 1 --without model --motifs motifs.toml --motif-rate 30 --triage 0 --screenshots 0";
        desk.run(&format!("run --sim synthetic.json.xz --strategy {strategy} {flags} --out out"))
            .expect_explored();
        count(&desk.report("out")["motifs"][0]["uses"])
    };
    assert!(4 * uses("swarm") < uses("fastbot"));
}

fn objectives(suite: &Value) -> [i64; 3] {
    let value = |key: &str| count(&suite[key]) as i64;
    [value("states"), value("crashes"), -value("events")]
}

#[test]
fn sapienz_leaves_a_pareto_front_whose_suites_replay() {
    let desk = Desk::new();
    let run =
        "run --sim shop.json --strategy sapienz --phones 4 --steps 2000 --seed 1 --screenshots 0";
    for out in ["a", "b"] {
        desk.run(&format!("{run} --out {out}")).expect(1, &[]);
    }
    assert!(files(&desk.path("a")) == files(&desk.path("b")), "the same seed gave other files");
    let report = desk.report("a");
    let front: Vec<_> = list(&report["suites"]).iter().map(objectives).collect();
    for (a, b) in front.iter().flat_map(|a| front.iter().map(move |b| (a, b))) {
        assert!(a == b || a.iter().zip(b).any(|(a, b)| a < b), "{front:?}");
    }
    assert_eq!(front[0][..2], [2, 1]);
    desk.run(&format!("replay a/{} --sim shop.json", text(&report["suites"][0]["script"])))
        .expect(1, &["crashed"]);
}

fn has_suite(trace: &Trace) -> bool {
    trace.records.iter().any(|it| matches!(it, Record::Script(_)))
}

#[test]
fn a_phone_keeps_its_best_suites_though_another_phone_has_better_ones() {
    let desk = Desk::new();
    desk.write("vault.json", small_vault());
    let flags = "--phones 8 --steps 800 --seed 1 --screenshots 0 --triage 0";
    desk.run(&format!("run --sim vault.json --strategy sapienz {flags} --out out")).expect(1, &[]);
    assert_eq!(Vec::from_iter(desk.traces("out").iter().map(has_suite)), [true; 8]);
}

#[test]
fn sapienz_evaluates_suites_on_two_hosts_and_outlives_one() {
    let fleet = Fleet::new();
    fleet.desk.write("mines.json", small_vault());
    let _coordinator = fleet.coordinator("--lease-ttl 3s");
    let (doomed, _host) = (fleet.host("a", 1, ""), fleet.host("b", 2, ""));
    let flags =
        "--strategy sapienz --phones 3 --steps 2500 --throttle 2ms --screenshots 0 --triage 0";
    let campaign = fleet.desk.json(&format!("submit --sim mines.json {flags} --json"));
    let id = text(&campaign["id"]);
    fleet.wait_for(id, "suites are under way", |it| it["steps"].as_u64() > Some(300));
    drop(doomed);
    fleet.finish(id);
    assert!(!list(&fleet.desk.report(id)["suites"]).is_empty());
    let traces = fleet.desk.traces(id);
    let hosts: BTreeSet<_> =
        traces.iter().filter(|it| has_suite(it)).flat_map(|it| it.header.host.as_deref()).collect();
    assert!(hosts.contains("b"), "{hosts:?}");
}
