//! With the Python packages `adbutils` and `uiautomator2`. The checks are in `clients/`.

use std::process::Command;

use tapswarm_testkit::{Process, project_root, tool};

use super::fixture::RackFixture;
use crate::tests::fixture::notes;
use crate::{Fault, RackOptions};

fn run(fixture: &RackFixture, script: &str, arguments: &[&str]) {
    let mut python = Command::new(tool("python"));
    python.arg(project_root().join("crates/phones/adbd/clients").join(script));
    python.arg(&fixture.serial).args(arguments).current_dir(&fixture.folder);
    let mut process = Process::spawn(fixture.server.configure(&mut python));
    assert!(process.wait().success(), "{script} failed");
}

#[test]
fn adbutils_installs_and_drives_the_app() {
    for api_level in [27, 33] {
        let fixture =
            RackFixture::ready(RackOptions { installed: false, api_level, ..Default::default() });
        fixture.write("app.apk", crate::apk_of(&notes()));
        run(&fixture, "with_adbutils.py", &["app.apk"]);
        let score = fixture.rack.score();
        assert_eq!(score.screens, ["home", "list", "more"]);
        assert_eq!(score.crashes, ["save"]);
    }
}

#[test]
fn uiautomator2_starts_its_agent_and_drives_the_app() {
    let fixture = RackFixture::ready(RackOptions::default());
    run(&fixture, "with_uiautomator2.py", &["drive"]);
    assert_eq!(fixture.rack.score().screens, ["home", "list", "more", "menu", "form", "account"]);
}

#[test]
fn uiautomator2_recognises_the_agents_failures() {
    let faults = vec!["agent-disconnect=1".parse().unwrap()];
    let fixture = RackFixture::ready(RackOptions { faults, ..Default::default() });
    for fault in [Fault::AlreadyRegistered, Fault::EmptyDump, Fault::NullScreenshot] {
        fixture.rack.inject(0, fault);
    }
    run(&fixture, "with_uiautomator2.py", &["fail"]);
}
