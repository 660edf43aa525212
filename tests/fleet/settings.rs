//! The settings file, the environment and flags.

use std::fs;

use serde_json::json;
use tapswarm_testkit::{Process, project_root};

use super::harness::{Fleet, list, wait_for_words};
use crate::support::Finished;

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let fleet = Fleet::new();
    let _coordinator = fleet.coordinator("");
    fs::create_dir_all(fleet.desk.path(".config/tapswarm")).unwrap();
    // A path starts at the file's own folder.
    let file = "[host]\nname = 'file'\nlabel = ['x', 'y']\nsim = '../../shop.json'\nphones = 2\n";
    fleet.desk.write(".config/tapswarm/config.toml", file);
    let start = |flags: &str, variables: &[(&str, &str)]| {
        Process::spawn(fleet.desk.command(&format!("host {flags}")).envs(variables.iter().copied()))
    };
    let variables = [("TAPSWARM_NAME", "variable"), ("TAPSWARM_LABELS", "v")];
    let _hosts =
        [start("", &[]), start("", &variables), start("--name flag --label f", &variables)];
    for (name, labels) in
        [("file", json!(["x", "y"])), ("variable", json!(["v"])), ("flag", json!(["f"]))]
    {
        assert_eq!(fleet.wait_for_states(name, &["idle"; 2])[0]["labels"], labels);
    }

    fleet.desk.write("named.toml", "[client]\njson = true\ntoken = 'hunter2'\n");
    let help = fleet.desk.run("status --config named.toml --help");
    assert!(help.status == 0 && !help.output.contains("hunter2"), "{}", help.output);
    assert_eq!(list(&fleet.desk.json("devices --config named.toml")["devices"]).len(), 6);
    let by_variable =
        Process::spawn(fleet.desk.command("status").env("TAPSWARM_CONFIG", "named.toml"));
    Finished::of(by_variable).expect(0, &["\"campaigns\""]);
}

#[test]
fn a_mistake_in_the_file_is_named_with_its_line() {
    let fleet = Fleet::new();
    let cases: &[(&str, &[&str])] = &[
        ("[host]\n\nmin_batery = 20", &["line 3", "min_batery", "min_battery"]),
        ("\n[hosts]\nname = 'a'", &["line 2", "hosts", "client, coordinator, host"]),
        ("[coordinator]\nlease_ttl = 'soon'", &["line 2", "soon"]),
        ("[host]\nmin_battery = 101", &["line 2", "101"]),
        ("[host]\nname = ['a', 'b']", &["line 2", "one value"]),
        ("[client]\ntoken = 'hunter2", &["line 2"]),
    ];
    for (file, words) in cases {
        fleet.desk.write("bad.toml", file);
        let refused = fleet.desk.run("status --config bad.toml");
        refused.expect(2, &[&["bad.toml"], *words].concat());
        assert!(!refused.output.contains("hunter2"), "{}", refused.output);
    }
    fleet.desk.run("status --config missing.toml").expect(2, &["cannot read missing.toml"]);
}

/// The desk's variables and the flags here replace every address in it.
#[test]
fn the_example_file_is_valid() {
    let fleet = Fleet::new();
    let example = fs::read(project_root().join("config/settings.toml")).unwrap();
    fleet.desk.write("settings.toml", example);
    let flags = format!("--listen 127.0.0.1:{} --artifacts artifacts", fleet.port);
    let lacks_tokens = fleet.desk.run(&format!("coordinator --config settings.toml {flags}"));
    lacks_tokens.expect(2, &["cannot read tokens.toml"]);
    let _coordinator = fleet.coordinator("");
    let mut host = fleet.desk.spawn("host --config settings.toml --name a --sim shop.json");
    wait_for_words(&mut host, "offering phones");
    assert_eq!(fleet.wait_for_states("a", &["idle"])[0]["labels"], json!(["lab-a"]));
    fleet.desk.run("devices --config settings.toml").expect(0, &["lab-a"]);
}

#[test]
fn a_limit_that_nothing_could_meet_is_refused() {
    let desk = crate::support::Desk::new();
    let flags = [
        "host --max-temperature=nan",
        "host --max-temperature=-3",
        "coordinator --max-campaigns=0",
        "coordinator --max-apk-mib=0",
    ];
    for command in flags {
        desk.run(command).expect(2, &["invalid value"]);
    }
}
