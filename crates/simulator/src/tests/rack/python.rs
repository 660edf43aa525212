//! With the Python packages `adbutils` and `uiautomator2`. The checks are in `clients/`.

use std::process::Command;

use tapswarm_testkit::{Process, project_root, tool};

use super::stand::Stand;
use crate::tests::fixture::notes;
use crate::{Fault, RackOptions};

fn run(stand: &Stand, script: &str, arguments: &[&str]) {
    let mut python = Command::new(tool("python"));
    python.arg(project_root().join("crates/simulator/clients").join(script));
    python.arg(&stand.serial).args(arguments).current_dir(&stand.folder);
    let mut process = Process::spawn(stand.server.configure(&mut python));
    assert!(process.wait().success(), "{script} failed");
}

#[test]
fn adbutils_installs_and_drives_the_app() {
    for api_level in [27, 33] {
        let stand = Stand::ready(RackOptions { installed: false, api_level, ..Default::default() });
        stand.write("app.apk", notes().apk());
        run(&stand, "with_adbutils.py", &["app.apk"]);
        let score = stand.rack.score();
        assert_eq!(score.screens, ["home", "list", "more"]);
        assert_eq!(score.crashes, ["save"]);
    }
}

#[test]
fn uiautomator2_starts_its_agent_and_drives_the_app() {
    let stand = Stand::ready(RackOptions::default());
    run(&stand, "with_uiautomator2.py", &["drive"]);
    assert_eq!(stand.rack.score().screens, ["home", "list", "more", "menu", "form", "account"]);
}

#[test]
fn uiautomator2_recognises_the_agents_failures() {
    let faults = vec!["agent-disconnect=1".parse().unwrap()];
    let stand = Stand::ready(RackOptions { faults, ..Default::default() });
    for fault in [Fault::AlreadyRegistered, Fault::EmptyDump, Fault::NullScreenshot] {
        stand.rack.inject(0, fault);
    }
    run(&stand, "with_uiautomator2.py", &["fail"]);
}
