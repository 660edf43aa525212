//! What `make package` builds is enough by itself.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tapswarm_testkit::{Process, project_root};
use tempfile::TempDir;

use crate::support::{Finished, count, files};

#[test]
fn the_unpacked_archive_runs_campaigns_with_no_other_file() {
    let home = TempDir::new().unwrap();
    let finish = |command: &mut Command| Finished::of(Process::spawn(command));
    let mut pack = Command::new(project_root().join("scripts/package.sh"));
    // An unoptimized binary is large.
    pack.arg(env!("CARGO_BIN_EXE_tapswarm")).arg(home.path()).env("GZIP_LEVEL", "1");
    finish(&mut pack).expect(0, &[".tar.gz"]);
    let unpack = "sha256sum --check *.sha256 && mkdir unpacked && tar -xf *.tar.gz -C unpacked --strip-components 1";
    finish(Command::new("sh").args(["-c", unpack]).current_dir(&home)).expect(0, &[": OK"]);

    let unpacked = home.path().join("unpacked");
    let read = |name: &str| fs::read_to_string(unpacked.join(name)).expect(name);
    assert!(read("LICENSE").contains("Apache") && read("THIRD-PARTY.txt").contains("rdkafka"));
    assert!(read("completions/tapswarm.bash").contains("--baseline"));
    assert!(read("charts/tapswarm/Chart.yaml").contains("tapswarm"));
    assert_eq!(files(&unpacked.join("docs")), files(&project_root().join("docs")));

    // A path from compile time would still work here, so the binary must not hold one.
    let mut search = Command::new("grep");
    search.args(["--text", "--only-matching", "--fixed-strings"]);
    for folder in ["apps", "config", "crates", "models", "proto", "services"] {
        search.arg("-e").arg(project_root().join(folder));
    }
    let found = finish(search.arg(unpacked.join("bin/tapswarm")).env("LC_ALL", "C"));
    assert_eq!((found.status, found.output.as_str()), (1, ""));

    let run = |arguments: &str| {
        let mut command = Command::new(unpacked.join("bin/tapswarm"));
        command.args(arguments.split(' ')).current_dir(&unpacked).env_clear();
        finish(command.env("HOME", home.path())).expect_explored();
        serde_json::from_str::<Value>(&read("tapswarm-out/report.json")).unwrap()
    };
    let steered =
        run("run config/bank.toml --strategy fastbot --phones 2 --steps 30 --screenshots 0");
    assert!(count(&steered["activities"]["visited"]) > 2, "{steered}");
    let advised =
        run("run config/demo.toml --strategy mubot --phones 1 --steps 12 --screenshots 0");
    assert!(
        count(&advised["model"]["decisions"]) > count(&advised["model"]["without_model"]),
        "{advised}"
    );
}
