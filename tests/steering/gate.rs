//! Baselines, mappings and the exit status that gates a merge.

use std::fs;
use std::process::Command;

use serde_json::json;
use tapswarm_testkit::{Browser, Process, project_root};

use super::bank::{self, edit};
use crate::support::{Desk, Finished, shop, small_shop};

#[test]
fn the_gate_fails_for_the_new_crash_alone_and_reports_the_fixed_one() {
    let desk = bank::desk("fail_on = 'new'\nsteps = 400\nseed = 1\nscreenshots = 0");
    edit(&desk, "bank.toml", "[steering]", "[steering]\ndisturbance_rate = 10");
    let run = "run bank.toml --phones 3";
    desk.run(&format!("{run} --out main")).expect(1, &["3 distinct"]);
    // Too short to explore, so only the baseline's replays can bring its crashes back.
    desk.run(&format!("{run} --baseline main --steps 7 --out same"))
        .expect(0, &["3 distinct", "known: "]);
    assert!(!fs::read_to_string(desk.path("same/junit.xml")).unwrap().contains("<failure"));
    desk.run("report same").expect(0, &[]);
    desk.run("report same --baseline main --fail-on any").expect(1, &[]);

    edit(&desk, "bank.json", "@crash:dark", "settings");
    edit(
        &desk,
        "bank.json",
        r#"[0, 100, 360, 160], "to": ["statements"]"#,
        r#"[0, 100, 360, 160], "to": ["@crash:older"]"#,
    );
    edit(
        &desk,
        "bank.json",
        r#""crashes": {"#,
        r#""crashes": {"older": {"kind": "java", "error": "a.Bug", "frames": ["org.example.bank.Statements.older(S.java:1)"]},"#,
    );
    edit(&desk, "bank.toml", "links = [\"bank://offers\"]", "");
    desk.run(&format!("{run} --baseline main --out branch"))
        .expect(1, &["new: a.Bug", "Settings.dark(Settings.java:1) (fixed"]);
    let report = desk.report("branch");
    let new = report["crashes"].as_array().unwrap().iter().filter(|it| it["status"] == "new");
    assert_eq!(Vec::from_iter(new.map(|it| &it["error"])), ["a.Bug"]);
    assert_eq!(report["baseline"]["not_seen"].as_array().unwrap().len(), 1);
    let summary = fs::read_to_string(desk.path("branch/summary.md")).unwrap();
    assert!(
        summary.starts_with("### tapswarm: 1 new crash, 2 known") && summary.contains("fixed"),
        "{summary}"
    );
    assert_eq!(
        fs::read_to_string(desk.path("branch/junit.xml")).unwrap().matches("<failure").count(),
        1
    );
    assert_eq!(
        desk.json("compare main branch --json")["activities"],
        json!({"gained": [], "lost": ["org.example.bank.Offers"]})
    );
    let mut browser = Browser::start();
    browser.open_file(&desk.path("branch/report.html"), "");
    browser.read("fixed: its replay ran to the end");

    edit(&desk, "bank-accounts.csv", "Sésame&2", "wrong");
    desk.run(&format!("{run} --baseline branch --out locked"))
        .expect(3, &["\"log in\" failed on 1 phone"]);
}

#[test]
fn two_builds_obfuscated_differently_have_one_crash() {
    let desk = Desk::new();
    let build = |class: &str, flags: &str| {
        desk.write(
            "app.json",
            shop("@crash:pay").to_string().replace(
                "org.example.shop.Cart.pay(Cart.java:41)",
                &format!("{class}.a(SourceFile:3)"),
            ),
        );
        desk.write(
            "mapping.txt",
            format!("org.example.shop.Cart -> {class}:\r\n    1:5:void pay():39:43 -> a\r\n"),
        );
        desk.run(&format!(
            "run --sim app.json --steps 40 --strategy fastbot --screenshots 0 --fail-on new {flags}"
        ))
    };
    build("x.y", "--mapping mapping.txt --out main").expect(1, &["org.example.shop.Cart.pay("]);
    build("z.w", "--mapping mapping.txt --baseline main").expect(0, &["known: "]);
    build("z.w", "--baseline main").expect(1, &["new: "]);
    build("z.w", "--mapping app.json").expect(2, &["not an R8 or ProGuard mapping"]);
}

#[test]
fn the_shell_steps_of_the_ci_examples_gate_a_merge() {
    for example in ["config/github-actions.yml", "config/gitlab-ci.yml"] {
        let (desk, yaml) = (Desk::new(), fs::read_to_string(project_root().join(example)).unwrap());
        let step =
            |start: &str| yaml.lines().find_map(|line| Some(&line[line.find(start)?..])).unwrap();
        let shell = |script: &str| {
            let define =
                format!("tapswarm() {{ '{}' \"$@\" --steps 40; }}", env!("CARGO_BIN_EXE_tapswarm"));
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("{define}; {script}")]).current_dir(desk.path(""));
            Finished::of(Process::spawn(&mut shell))
        };
        desk.write("app.json", small_shop());
        desk.run("init --sim app.json").expect(0, &[]);
        shell(step("tapswarm run")).expect(1, &[]);
        shell(step("grep -q")).expect(0, &[]);
        shell(step("tapswarm run")).expect(0, &["known: "]);
        edit(&desk, "app.json", "Cart.pay", "Cart.refund");
        shell(step("tapswarm run")).expect(1, &["new: "]);
    }
}

/// GitHub signals only the process that it started for the step.
#[test]
fn the_github_examples_step_becomes_tapswarm() {
    let (desk, yaml) = (
        Desk::new(),
        fs::read_to_string(project_root().join("config/github-actions.yml")).unwrap(),
    );
    let step = yaml
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- run: "))
        .find(|it| it.contains("tapswarm run"));
    desk.write("step.sh", format!("echo $$\n{}\ntrue\n", step.unwrap()));
    // This `tapswarm` is a shell, which takes `run` for a script.
    std::os::unix::fs::symlink("/bin/sh", desk.path("tapswarm")).unwrap();
    desk.write("run", "echo $$");
    let mut shell = Command::new("/bin/sh");
    let ran = Finished::of(Process::spawn(
        shell.arg("step.sh").env("PATH", desk.path("")).current_dir(desk.path("")),
    ));
    let processes = Vec::from_iter(ran.output.lines());
    assert!(processes.len() == 2 && processes[0] == processes[1], "{processes:?}");
}
