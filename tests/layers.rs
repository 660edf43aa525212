//! What each layer may depend on.

use std::collections::BTreeSet;
use std::process::Command;

/// Of these crates, those that go into `package` when it is built with `flags`.
fn used_of<'a>(package: &str, flags: &[&str], crates: &[&'a str]) -> Vec<&'a str> {
    let output = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=no-dev", "--prefix=none", "--package", package])
        .args(flags)
        .output()
        .expect("cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8_lossy(&output.stdout);
    let used: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    crates.iter().copied().filter(|name| used.contains(name)).collect()
}

#[test]
fn strategies_need_no_runtime_and_the_engine_needs_no_server() {
    assert_eq!(used_of("tapswarm-strategies", &[], &["rand", "redis", "tokio"]), ["rand"]);
    let crates = ["rdkafka", "redis", "tokio", "tonic"];
    assert_eq!(used_of("tapswarm-engine", &[], &crates), ["tokio"]);
}

#[test]
fn the_demos_build_leaves_out_what_only_a_fleet_needs() {
    let heavy = ["object_store", "openssl-sys", "opentelemetry", "rdkafka", "redis", "tonic"];
    assert_eq!(used_of("tapswarm", &[], &heavy), heavy);
    assert_eq!(used_of("tapswarm", &["--no-default-features"], &heavy), [""; 0]);
}
