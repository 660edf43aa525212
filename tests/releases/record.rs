//! A released interface as a file of facts, one a line, each of which must stay true.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

use tapswarm_testkit::project_root;

pub type Facts = BTreeSet<String>;

fn path(name: &str) -> PathBuf {
    project_root().join("tests/releases/promised").join(name)
}

fn promised(name: &str) -> Facts {
    let text = fs::read_to_string(path(name)).expect("the record is there");
    text.lines().map(str::to_owned).collect()
}

pub fn broken(name: &str, today: &Facts) -> Vec<String> {
    promised(name).difference(today).cloned().collect()
}

/// With `TAPSWARM_PROMISE=1`, also adds today's facts to the record. It never takes one out.
#[track_caller]
pub fn assert_kept(name: &str, today: &Facts) {
    assert_eq!(broken(name, today), [""; 0], "these were released, and must stay true");
    if env::var_os("TAPSWARM_PROMISE").is_some() {
        let lines: String = today.iter().map(|fact| format!("{fact}\n")).collect();
        fs::write(path(name), lines).expect("the record is writable");
    }
    assert!(!promised(name).is_empty(), "{name} promises nothing");
}
