//! Processes that are killed: a runner under tapswarm, and tapswarm over a runner.

use std::fs;
use std::process::Command;

use serde_json::json;
use tapswarm_testkit::{Process, wait_until};

use super::machine::desk_with;
use super::setup::{desk_without_runtime, install_maven};
use crate::support::{Desk, Finished, traces_under};

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
    lists.collect::<String>().split_whitespace().flat_map(str::parse).collect()
}

fn descendants(pid: u32) -> Vec<u32> {
    children(pid).into_iter().flat_map(|child| [vec![child], descendants(child)].concat()).collect()
}

/// Empty once the process has ended, whether or not it has been waited for.
fn command_line(pid: u32) -> String {
    fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default()
}

pub fn runners_of(tapswarm: &Process) -> impl Iterator<Item = u32> {
    let is_runner = |&pid: &u32| command_line(pid).contains("tapswarm.runner.Main");
    children(tapswarm.id()).into_iter().filter(is_runner)
}

fn runner_of(tapswarm: &Process) -> u32 {
    runners_of(tapswarm).next().expect("a runner is there")
}

fn steps_taken(desk: &Desk) -> usize {
    traces_under(&desk.path("out/traces")).iter().map(|trace| trace.steps().count()).sum()
}

/// A campaign that stays on the probe's harmless screens until it is stopped.
fn start_campaign(desk: &Desk) -> Process {
    let avoided = ["Quit", "Pay", "Show map", "Sync", "Topics"];
    let avoided = avoided.map(|text| format!("{{ widget = {{ text = '{text}' }} }}"));
    desk.write("calm.toml", format!("steering.avoid = [{}]", avoided.join(", ")));
    let campaign =
        desk.spawn("run calm.toml --apk app.apk --jvm --seed 1 --duration 10m --out out");
    wait_until("steps are taken", || steps_taken(desk) > 2);
    campaign
}

pub fn kill_and_see_nothing_left(mut tapswarm: Process) {
    let family = descendants(tapswarm.id());
    assert!(family.len() >= 2, "{family:?}");
    tapswarm.signal("KILL");
    tapswarm.wait();
    wait_until("its processes have ended", || {
        family.iter().all(|&pid| command_line(pid).is_empty())
    });
}

#[test]
fn a_runner_that_dies_is_replaced_and_is_no_crash() {
    let desk = desk_with("probe.apk");
    let campaign = start_campaign(&desk);
    let first = runner_of(&campaign);
    let mut kill = Command::new("sh");
    Finished::of(Process::spawn(kill.args(["-c", &format!("kill -s KILL {first}")])))
        .expect(0, &[]);
    let before = steps_taken(&desk);
    wait_until("the campaign goes on", || steps_taken(&desk) > before + 5);
    let second = runner_of(&campaign);
    assert_ne!(first, second);

    campaign.signal("INT");
    Finished::of(campaign).expect(0, &["0 distinct crashes", "unsupported"]);
    let death = json!({"error": "the phone's JVM was ended by signal 9", "location": null, "occurrences": 1});
    assert_eq!(desk.report("out")["unsupported"], json!([death]));
    assert_eq!(command_line(second), "");
    assert_eq!(fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
}

#[test]
fn kill_9_leaves_no_runner_and_the_next_command_removes_its_folder() {
    let desk = desk_with("probe.apk");
    let folders = || {
        let entries = fs::read_dir(desk.path("tmp")).unwrap().flatten();
        entries.filter(|entry| entry.path().is_dir()).count()
    };
    kill_and_see_nothing_left(start_campaign(&desk));
    assert_eq!(folders(), 1);
    desk.run("doctor --jvm").expect(0, &[]);
    assert_eq!(folders(), 0);
}

/// A runner would also end by itself when its input closes. This program does not.
#[test]
fn kill_9_also_ends_a_child_that_pays_no_heed_and_that_childs_own() {
    let desk = desk_without_runtime();
    install_maven(&desk, "trap '' HUP TERM; sleep 600 & echo > \"$HOME/started\"; wait");
    let fetch = desk.spawn("jvm fetch");
    wait_until("Maven runs", || desk.path("started").exists());
    kill_and_see_nothing_left(fetch);
}
