//! `tapswarm record`, and saved recordings of `getevent`.

use std::fs;

use serde_json::{Value, json};
use tapswarm_core::trace::Record;
use tapswarm_testkit::{Process, corpus, wait_until};

use crate::fleet::harness::wait_for_words;
use crate::over_adb::Lab;
use crate::support::{Desk, Finished, SHOP, count};

fn script(desk: &Desk) -> Vec<Value> {
    let file = fs::read(desk.path("out/scripts/session-001.json")).expect("a script");
    serde_json::from_slice::<Value>(&file).expect("JSON")["script"]
        .as_array()
        .expect("steps")
        .clone()
}

#[test]
fn a_fingers_taps_become_a_trace_and_a_script_that_crashes_again() {
    let desk = Desk::new();
    let lab = Lab::new(&desk, 1, "shop.json");
    let mut recorder = Process::spawn(lab.adb.configure(&mut desk.command("record --out out")));
    wait_for_words(&mut recorder, "recording: ");
    let records = || desk.traces("out").into_iter().flat_map(|trace| trace.records);
    let events = ["3 57 1", "3 53 2048", "3 54 1800", "0 0 0", "3 57 -1", "0 0 0"];
    let tap = events.map(|event| format!("sendevent /dev/input/event1 {event}")).join("; ");
    for steps in 1..=2 {
        wait_until("the last step has ended", || {
            records().filter(|it| matches!(it, Record::Step(_))).count() == steps
        });
        assert!(lab.adb.command().args(["shell", &tap]).status().unwrap().success());
    }
    wait_until("the app crashes", || records().any(|it| matches!(it, Record::Crash(_))));
    recorder.signal("INT");
    Finished::of(recorder).expect(1, &["IllegalStateException"]);
    let words: Vec<_> = script(&desk).iter().map(|step| step["words"].clone()).collect();
    assert_eq!(words[1..3], [r#"Tap Button "<b>Home""#, r#"Tap Button "<b>Cart""#]);
    desk.run("replay out/scripts/session-001.json --sim shop.json").expect(1, &["crashed"]);
}

#[test]
fn a_saved_recording_is_scaled_and_joined_with_its_log() {
    let desk = Desk::new();
    let tap = |second: u32| {
        let events = [
            "0003 0039 00000001",
            "0003 0035 00004000",
            "0003 0036 00003c00",
            "0000 0000 00000000",
            "0003 0039 ffffffff",
            "0000 0000 00000000",
        ];
        events.map(|event| format!("[ {second}.000000] /dev/input/event2: {event}\r\n")).concat()
    };
    desk.write("events.txt", tap(500) + &tap(507));
    let resumed = |time: &str, name: &str| {
        format!(
            "03-09 {time}.000  900  900 I am_on_resume_called: [0,{SHOP}.{name},RESUME]\n03-09 {time}.000  900  900 I ActivityTaskManager: Displayed {SHOP}/.{name}: +90ms\n"
        )
    };
    desk.write("log.txt", resumed("10:00:00", "Home") + &resumed("10:00:04", "Cart"));
    let import = format!("import touches events.txt --package {SHOP} --size 1080x1920 --out out");
    desk.run(&import).expect(2, &["--axes"]);
    let import = format!("{import} --axis-max 32767x32767 --log log.txt");
    desk.run(&import).expect(2, &["--first-touch-after"]);
    desk.run(&format!("{import} --first-touch-after 3s")).expect(0, &[]);
    assert_eq!(count(&desk.report("out")["transitions"]), 1);
    assert_eq!(script(&desk)[2]["after_ms"], 7000);
    desk.run("replay out/scripts/session-001.json --sim shop.json").expect(1, &["took 3 of 3"]);
    let seen = desk.json(
        "inspect touches events.txt --axis-max 32767x32767 --size 1080x1920 --rotation 1 --json",
    );
    assert_eq!(
        seen["gestures"][1],
        json!({"kind": "tap", "at": [900, 539], "at_ms": 7000, "duration_ms": 0})
    );
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn every_real_recording_gives_its_gestures_or_says_what_it_lacks() {
    let desk = Desk::new();
    for entry in fs::read_dir(corpus().join("device-output/getevent")).unwrap() {
        let path = entry.unwrap().path();
        fs::copy(&path, desk.path("events.txt")).unwrap();
        let (status, words) = match path.file_stem().unwrap().to_str().unwrap() {
            "3m_p" => (2, "holds no events"),
            "nsgamescriptor" => (2, "before the fingers"),
            "3m_events" => (0, "no timestamps"),
            "lt_truncated" => (0, " ms  tap"),
            _ => (0, " ms  "),
        };
        desk.run("inspect touches events.txt").expect(status, &[words]);
    }
}
