//! `tapswarm run` on phones in its own process.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;
use tapswarm_core::StrategyName;
use tapswarm_testkit::{Process, project_root, wait_until};

use crate::support::{Desk, Finished, files, shop};

#[test]
fn a_crash_is_reported_once_with_its_evidence() {
    let desk = Desk::new();
    desk.run("run --sim shop.json --phones 2 --steps 60 --seed 1 --strategy fastbot --out out")
        .expect(1, &["1 distinct crash", "Cart.pay", "out/report.html"]);
    let report = desk.report("out");
    assert_eq!(
        (&report["activities"]["visited"], &report["activities"]["total"]),
        (&json!(2), &json!(3))
    );
    assert_eq!(
        report["simulator"],
        json!({"screens_seen": 2, "screens_total": 2, "crashes_triggered": 1, "crashes_total": 1})
    );
    let [crash] = &report["crashes"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(crash["occurrences"].as_u64().unwrap() > 2);
    let evidence = files(&desk.path("out").join(crash["folder"].as_str().unwrap()));
    assert!(evidence.values().any(|file| file.starts_with(b"\x89PNG")));
    for trace in desk.traces("out") {
        let spent: u64 = trace.steps().map(|step| step.action.cost()).sum();
        assert!((56..=60).contains(&spent), "{spent}");
    }
}

#[test]
fn an_app_without_crashes_exits_0_after_its_virtual_time() {
    let desk = Desk::new();
    desk.write("fixed.json", shop("Home").to_string());
    desk.run("run --sim fixed.json --duration 10m --throttle 2s --strategy fastbot")
        .expect(0, &["0 distinct"]);
    let steps = desk.report("tapswarm-out")["steps"].as_u64().unwrap();
    assert!((300..305).contains(&steps), "{steps}");
}

#[test]
fn the_same_seed_gives_the_same_results_and_another_does_not() {
    let desk = Desk::new();
    for strategy in StrategyName::AUTOMATED {
        let results = [("a", 7), ("b", 7), ("c", 8)].map(|(name, seed)| {
            let out = format!("{strategy}-{name}");
            let flags = format!("--strategy {strategy} --seed {seed} --out {out}");
            desk.run(&format!("run --sim synthetic.json.xz --phones 3 --steps 150 {flags}"))
                .expect_explored();
            let actions = |trace: &crate::support::Trace| {
                trace.steps().map(|step| step.action.clone()).collect::<Vec<_>>()
            };
            (files(&desk.path(&out)), desk.traces(&out).iter().map(actions).collect::<Vec<_>>())
        });
        assert!(results[0].0 == results[1].0, "{strategy} does not repeat");
        assert!(results[0].1 != results[2].1, "{strategy} ignores the seed");
    }
}

#[test]
fn a_file_sets_the_campaign_and_flags_override_it() {
    let desk = Desk::new();
    fs::create_dir(desk.path("ci")).unwrap();
    let file = "\u{feff}sim = '../shop.json'  \r\n\r\nphones = 4\r\nsteps = 30\r\nout = '结果'\r\n\
                strategies = { fastbot = 3, monkey = 1 }\r\n";
    desk.write("ci/campaign.toml", file);
    desk.run("run ci/campaign.toml --steps 20").expect_explored();
    let traces = desk.traces("ci/结果");
    let monkeys = traces.iter().filter(|it| it.header.strategy == StrategyName::Monkey).count();
    assert_eq!((traces.len(), monkeys, traces[0].header.budget.steps), (4, 1, Some(20)));
}

#[test]
fn the_example_file_is_valid() {
    let desk = Desk::new();
    fs::copy(project_root().join("config/campaign.toml"), desk.path("campaign.toml")).unwrap();
    desk.run("run campaign.toml --sim shop.json --steps 40 --strategy fastbot").expect(1, &[]);
}

#[test]
fn knowledge_warms_the_next_run_and_earlier_results_are_kept() {
    let desk = Desk::new();
    let reasons = || {
        desk.run("run --sim shop.json --steps 40 --seed 1 --strategy fastbot --knowledge k.json")
            .expect(1, &[]);
        let traces = desk.traces("tapswarm-out");
        traces[0].steps().map(|step| step.reason.clone()).collect::<BTreeSet<_>>()
    };
    let reuse = "has led to an activity not yet visited";
    assert!(!reasons().contains(reuse));
    let first = files(&desk.path("tapswarm-out"));
    assert!(reasons().contains(reuse));
    assert!(files(&desk.path("tapswarm-out/earlier-1")) == first);
}

fn endless_campaign(desk: &Desk) -> Process {
    let process =
        desk.spawn("run --sim fixed.json --phones 2 --duration 300d --strategy fastbot --out out");
    wait_until("steps are taken", || desk.traces("out").iter().any(|it| it.steps().count() > 9));
    process
}

#[test]
fn a_signal_still_gives_a_report_and_only_ctrl_c_counts_as_a_pass() {
    for (signal, status) in [("INT", 0), ("TERM", 3)] {
        let desk = Desk::new();
        desk.write("fixed.json", shop("Home").to_string());
        let process = endless_campaign(&desk);
        process.signal(signal);
        Finished::of(process).expect(status, &["out/report.html"]);
        assert!(desk.report("out")["steps"].as_u64().unwrap() > 9);
    }
}

#[test]
fn after_kill_9_the_report_is_rebuilt_from_traces() {
    let desk = Desk::new();
    desk.write("fixed.json", shop("@crash:pay").to_string());
    let process = endless_campaign(&desk);
    wait_until("the crash is found", || process.output().contains("new crash"));
    let steps = || desk.traces("out").iter().map(|it| it.steps().count()).sum::<usize>();
    let so_far = steps();
    wait_until("the crash is written", || steps() > so_far + 2);
    drop(process);
    assert!(!desk.path("out/report.json").exists());
    desk.run("report out").expect(1, &["1 distinct crash"]);
    assert_eq!(desk.report("out")["crashes"][0]["kind"], "java");
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let desk = Desk::new();
    desk.run("run --help").expect(0, &["tapswarm run --apk app.apk"]);
    for shell in ["bash", "zsh", "fish"] {
        desk.run(&format!("completions {shell}")).expect(0, &["throttle", "collaborative"]);
    }
}
