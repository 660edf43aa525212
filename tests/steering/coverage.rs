//! Execution data from JaCoCo's own agent goes through phones, and back to JaCoCo's own tools.

use std::fs;
use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use tapswarm_testkit::{jacoco, tool};

use crate::over_adb::Lab;
use crate::support::{Desk, files, small_shop};

fn cli(desk: &Desk, options: &[String], arguments: &str) {
    let mut java = Command::new(tool("java"));
    java.args(options).arg("-jar").arg(jacoco("cli-nodeps")).args(arguments.split(' '));
    let output = java.current_dir(desk.path("")).output().expect("Java runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Merges the files, and reports them by class.
fn lines_covered(desk: &Desk, files: &str) -> String {
    let _ = fs::remove_file(desk.path("merged.exec"));
    cli(desk, &[], &format!("merge {files} --destfile merged.exec"));
    cli(
        desk,
        &[],
        &format!(
            "report merged.exec --classfiles {} --csv lines.csv",
            jacoco("cli-nodeps").display()
        ),
    );
    fs::read_to_string(desk.path("lines.csv")).expect("JaCoCo wrote its report")
}

#[test]
fn jacoco_merges_and_reports_what_phones_hand_over() {
    let desk = Desk::new();
    let mut app: Value = serde_json::from_str(&small_shop().replace("@crash:pay", "Home")).unwrap();
    // The program that is measured is JaCoCo's command line, and each screen is one of its commands.
    for (screen, command) in ["version", "execinfo"].into_iter().enumerate() {
        let agent = format!(
            "-javaagent:{}=destfile={screen}.exec,includes=org.jacoco.cli.*",
            jacoco("agent-runtime").display()
        );
        cli(&desk, &[agent], command);
        app["screens"][screen]["coverage"] =
            STANDARD.encode(fs::read(desk.path(&format!("{screen}.exec"))).unwrap()).into();
    }
    desk.write("app.json", app.to_string());
    Lab::new(&desk, 2, "app.json")
        .run(&desk, "--steps 30 --coverage --screenshots 0")
        .expect(0, &[]);
    let names: Vec<_> = files(&desk.path("out/coverage"))
        .keys()
        .map(|it| format!("out/coverage/{}", it.display()))
        .collect();
    assert_eq!(names.len(), 2);
    let collected = lines_covered(&desk, &names.join(" "));
    assert!(
        collected == lines_covered(&desk, "0.exec 1.exec")
            && collected != lines_covered(&desk, "0.exec")
    );
    desk.run("run --sim shop.json --steps 20 --coverage --strategy monkey").expect_explored();
    assert!(desk.report("tapswarm-out")["warnings"].to_string().contains("no execution data"));
}
