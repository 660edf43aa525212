//! `tapswarm inspect`.

use std::collections::BTreeSet;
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

/// Two buttons in the top half of a screen that is `width` wide and 1,920 high.
fn buttons(width: i32) -> String {
    format!(
        r#"<hierarchy><node package="a.b" bounds="[0,0][{width},1920]">
          <node text="Pay 空" clickable="true" long-clickable="true" bounds="[0,0][{width},480]"/>
          <node text="Help" clickable="true" bounds="[0,480][{width},960]"/></node></hierarchy>"#
    )
}

#[test]
fn a_prediction_shares_the_chance_of_a_touch_among_the_widgets() {
    let desk = Desk::new();
    desk.write("screen.xml", buttons(1080));
    for model in ["default", "mubot"] {
        let command = format!("inspect screen screen.xml --predict --model {model}");
        let screen = desk.json(&format!("{command} --json"));
        let actions = screen["actions"].as_array().unwrap();
        assert!(actions.iter().all(|it| it["probability"].is_f64() == (it["kind"] == "tap")));
        let shares: Vec<_> = actions.iter().filter_map(|it| it["probability"].as_f64()).collect();
        assert!(shares.len() == 2 && (shares[0] + shares[1] - 1.0).abs() < 1e-5, "{shares:?}");
        assert_eq!(screen["model"]["name"], model);
        assert!(screen["model"]["kernels"][0]["weight"].as_f64().unwrap() > 0.0);
        desk.run(&command).expect(0, &[&format!("{:.1}%  tap", 100.0 * shares[0])]);
    }
    desk.run("inspect screen screen.xml --model mubot").expect(2, &["--predict"]);
    desk.run("inspect screen screen.xml --predict --model nosuch").expect(2, &["choose among"]);
    desk.run("inspect screen screen.xml --predict --bundle screen.xml").expect(2, &["not a model"]);
}

#[test]
fn the_picture_has_the_grey_map_on_the_left_and_the_widgets_on_the_right() {
    let desk = Desk::new();
    desk.write("screen.xml", buttons(1080));
    desk.run("inspect screen screen.xml --draw out.png").expect(0, &[]);
    let picture = image::open(desk.path("out.png")).unwrap().into_rgb8();
    let (width, height) = picture.dimensions();
    let count = |right: u32, lower: u32, colour: [u8; 3]| {
        let is_there = |x, y| (2 * x / width, 2 * y / height) == (right, lower);
        picture.enumerate_pixels().filter(|it| is_there(it.0, it.1) && it.2.0 == colour).count()
    };
    let (white, black, orange, blue) = ([255; 3], [0; 3], [214, 96, 0], [53, 87, 224]);
    assert!(count(0, 0, white) > 100_000 && count(0, 1, black) > 100_000);
    assert!(count(0, 0, orange) + count(0, 1, orange) > 100);
    assert!(count(1, 0, blue) > 1000 && count(1, 1, blue) == 0);

    for width in [1, 30_000] {
        desk.write("odd.xml", buttons(width));
        desk.run("inspect screen odd.xml --draw odd.png").expect(0, &[]);
    }
    desk.run("inspect screen screen.xml --draw no/out.png").expect(2, &["cannot write no/out.png"]);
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

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn the_corpuss_hard_logs_have_a_signature_for_each_bug() {
    let desk = Desk::new();
    for (name, bugs, words) in [
        ("compose-two-bugs.log", 2, "java "),
        ("dotnet-two-bugs.log", 2, "java "),
        ("react-native-two-bugs.log", 2, "java "),
        ("one-bug-two-androids.log", 1, "java "),
        ("dart-unhandled.log", 1, "at package:tide/axis.dart"),
        ("android-studio.logcat", 1, "IllegalStateException"),
    ] {
        fs::copy(corpus().join("cases/logs").join(name), desk.path(name)).unwrap();
        let shown = desk.run(&format!("inspect log {name}"));
        shown.expect(0, &[words]);
        let firsts = shown.output.lines().filter_map(|line| line.split(' ').next());
        let signatures: BTreeSet<_> = firsts.filter(|word| word.len() == 16).collect();
        assert_eq!(signatures.len(), bugs, "{}", shown.output);
    }
}
