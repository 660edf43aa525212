//! The made-up bank of `config/bank.toml`, on a desk.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tapswarm_core::trace::Record;
use tapswarm_testkit::project_root;

use crate::support::Desk;

/// `more` is added to the campaign file's top.
pub fn furnish(desk: &Desk, more: &str) {
    let read = |path| fs::read_to_string(project_root().join(path)).expect("the example is there");
    desk.write("bank.json", read("apps/bank.json"));
    desk.write("bank-accounts.csv", read("config/bank-accounts.csv"));
    desk.write(
        "bank.toml",
        format!("{more}\n{}", read("config/bank.toml").replace("../apps/", "")),
    );
}

pub fn desk(more: &str) -> Desk {
    let desk = Desk::new();
    furnish(&desk, more);
    desk
}

pub fn edit(desk: &Desk, name: &str, old: &str, new: &str) {
    let text = fs::read_to_string(desk.path(name)).expect("the file is there");
    assert!(text.contains(old), "{name} lacks {old}");
    desk.write(name, text.replace(old, new));
}

/// The names of the app model's crashes, and of broken invariants.
pub fn crashes(report: &Value) -> Vec<String> {
    let name = |crash: &Value| match crash["location"].as_str().and_then(|it| it.split_once('(')) {
        Some((method, _)) => method.rsplit('.').next().map(str::to_owned),
        None => crash["error"].as_str().map(str::to_owned),
    };
    let mut names: Vec<_> =
        report["crashes"].as_array().into_iter().flatten().filter_map(name).collect();
    names.sort();
    names
}

/// The screens that each phone has seen, by the simulator's own count.
pub fn screens(desk: &Desk, out: &str) -> Vec<Vec<String>> {
    let seen = |record| if let Record::Score(score) = record { score.screens } else { Vec::new() };
    desk.traces(out)
        .into_iter()
        .map(|trace| trace.records.into_iter().flat_map(seen).collect())
        .collect()
}

#[track_caller]
pub fn assert_safe_with_own_accounts(desk: &Desk, out: &str, phones: usize) {
    let report = desk.report(out);
    assert!(
        crashes(&report).iter().all(|it| !["paid", "logged_out", "closed"].contains(&it.as_str())),
        "{out}"
    );
    let mut welcomes: Vec<_> =
        screens(desk, out).concat().into_iter().filter(|it| it.starts_with("welcome")).collect();
    welcomes.sort();
    assert_eq!(
        welcomes,
        Vec::from_iter((0..phones).map(|number| format!("welcome{number}"))),
        "{out}"
    );
}

#[track_caller]
pub fn assert_no_secret(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) {
    for (path, bytes) in files {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("@bank.example") && !text.contains("Sésame"), "{}", path.display());
    }
}
