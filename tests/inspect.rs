//! `tapswarm inspect`.

use std::fs;

use serde_json::json;
use tapswarm_testkit::corpus;

use crate::support::{Desk, shop};

const LOG: &str = "\
01-02 10:00:00.000  4321  4321 E AndroidRuntime: FATAL EXCEPTION: main
01-02 10:00:00.000  4321  4321 E AndroidRuntime: Process: org.example.shop, PID: 4321
01-02 10:00:00.000  4321  4321 E AndroidRuntime: java.lang.IllegalStateException: 空 \x1b[2J cart
01-02 10:00:00.000  4321  4321 E AndroidRuntime: \tat org.example.shop.Cart.pay(Cart.java:41)
";

/// As PowerShell's `>` saves it.
fn from_windows(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_dump_gives_its_state_and_actions_however_it_was_saved() {
    let desk = Desk::new();
    let xml = shop("Home")["screens"][0]["xml"][0].as_str().unwrap().to_owned();
    desk.write("clean.xml", &xml);
    desk.write("saved.xml", from_windows(&format!("{xml}UI hierchary dumped to: /dev/tty\n")));
    let screen = desk.json("inspect screen clean.xml --json");
    assert_eq!(screen["actions"][0]["kind"], "tap");
    assert_eq!(screen["actions"][0]["bounds"], json!([0, 800, 1080, 1000]));
    assert_eq!(screen, desk.json("inspect screen saved.xml --json"));
    desk.run("inspect screen clean.xml").expect(0, &[screen["state"].as_str().unwrap(), "<b>Home"]);
}

#[test]
fn a_log_gives_its_crashes_and_cannot_command_the_terminal() {
    let desk = Desk::new();
    desk.write("clean.txt", LOG);
    desk.write("saved.txt", from_windows(LOG));
    let found = desk.json("inspect log clean.txt --json");
    let crash = &found["crashes"][0];
    assert_eq!(
        [&crash["kind"], &crash["package"], &crash["error"]],
        ["java", "org.example.shop", "java.lang.IllegalStateException"]
    );
    assert_eq!(found, desk.json("inspect log saved.txt --json"));
    let shown = desk.run("inspect log clean.txt");
    shown.expect(0, &[crash["signature"].as_str().unwrap(), "Cart.java:41"]);
    assert!(!shown.output.contains('\x1b'));
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn every_real_dump_is_explained() {
    let (desk, mut dumps) = (Desk::new(), 0);
    for entry in fs::read_dir(corpus().join("device-output/hierarchy")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "xml") {
            desk.write("dump.xml", fs::read(&path).unwrap());
            let screen = desk.json("inspect screen dump.xml --json");
            assert!(screen["nodes"].as_u64().unwrap() > 0, "{}", path.display());
            dumps += 1;
        }
    }
    assert!(dumps > 60);
}
