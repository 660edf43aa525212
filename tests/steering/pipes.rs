//! Files that can be read only once, as a secret store's or a shell's `<(…)` can.

use std::process::Command;
use std::{fs, thread};

use tapswarm_testkit::Process;

use crate::over_adb::Lab;
use crate::support::{Desk, Finished};

const FILES: [(&str, &str); 4] = [
    ("pin", "271828"),
    ("avoided", ".Hidden"),
    ("motifs", "format = 1\nmotif = [{ events = ['back'] }]"),
    ("mapping", "org.example.shop.Cart -> a.a:\n"),
];

/// A second reader would wait for a writer for ever.
fn fill_pipes(desk: &Desk) {
    for (name, content) in FILES {
        let path = desk.path(name);
        let _ = fs::remove_file(&path);
        assert!(Command::new("mkfifo").arg(&path).status().expect("mkfifo runs").success());
        thread::spawn(move || fs::write(path, content));
    }
}

#[test]
fn secrets_lists_motifs_and_a_mapping_are_each_read_once() {
    let desk = Desk::new();
    desk.write(
        "piped.toml",
        "package = 'org.example.shop'\nstrategy = 'monkey'\nsteps = 6\nscreenshots = 0\ntriage = 0\n\
         secrets.pin.file = 'pin'\nact_blacklist_file = 'avoided'\nmotifs = 'motifs'\nmapping = 'mapping'",
    );
    fill_pipes(&desk);
    desk.run("check piped.toml").expect(0, &["1 rule, 1 secret"]);
    fill_pipes(&desk);
    let (lab, mut run) = (Lab::new(&desk, 1, "shop.json"), desk.command("run piped.toml"));
    Finished::of(Process::spawn(lab.adb.configure(&mut run))).expect(0, &["never matched: avoid"]);
}
