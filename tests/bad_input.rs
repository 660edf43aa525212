//! Each mistake gets one message that names it, and the right exit status.

use std::fs::{self, File};
use std::io::{self, Read};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Desk, shop};

#[test]
fn mistakes_in_flags_and_files_exit_2_and_write_nothing() {
    let desk = Desk::new();
    desk.write("cut.apk", b"PK\x03\x04 and no more");
    desk.write("typo.toml", "sim = 'shop.json'\n\nduraton = '5m'\n");
    desk.write("unit.toml", "sim = 'shop.json'\nduration = '5 parsecs'\n");
    desk.write("both.toml", "strategy = 'monkey'\nstrategies = { fastbot = 1 }\n");
    desk.write("huge.toml", "#".repeat(2 << 20));
    desk.write("cut.json", &shop("Home").to_string()[..200]);
    desk.write("dangling.json", shop("Nowhere").to_string());
    desk.write("deep.xml", format!("<hierarchy>{}", "<node>".repeat(5000)));
    let cases: &[(&str, &[&str])] = &[
        ("run", &["--apk", "--package", "--sim"]),
        ("run --apk missing.apk", &["missing.apk", "check the path"]),
        ("run --apk cut.apk", &["cut.apk", "build or download it again"]),
        ("run --package a;b", &["not an Android package name"]),
        ("run --package a.b --steps 3", &["steps must be more than 5"]),
        ("run typo.toml", &["typo.toml", "line 3", "duraton", "duration"]),
        ("run unit.toml", &["line 2", "5 parsecs"]),
        ("run both.toml", &["not both"]),
        ("run huge.toml", &["limit of 1 MiB"]),
        ("run missing.toml", &["cannot read missing.toml"]),
        ("run --sim cut.json", &["cut.json", "line 1"]),
        ("run --sim dangling.json", &["dangling.json", "Nowhere"]),
        ("run --sim shop.json --package a.b", &["org.example.shop, not a.b"]),
        ("run --sim shop.json --phones 0", &["phones must be between"]),
        ("run --sim shop.json --strategy ape", &["fastbot"]),
        ("run --sim shop.json --knowledge typo.toml", &["not a knowledge file"]),
        ("run --sim shop.json --out shop.json", &["choose another --out"]),
        ("sim dangling.json", &["Nowhere"]),
        ("sim shop.json --fault melt=0.5", &["melt", "drop"]),
        ("report .", &["holds no traces"]),
        ("inspect screen shop.apk", &["cannot read shop.apk"]),
        ("inspect screen typo.toml", &["typo.toml"]),
        ("inspect screen deep.xml", &["512"]),
    ];
    for (arguments, words) in cases {
        let finished = desk.run(arguments);
        finished.expect(2, words);
        assert_eq!(finished.output.matches("error:").count(), 1, "{}", finished.output);
    }
    assert!(!desk.path("tapswarm-out").exists());
}

/// It reads its tokens before it connects.
const COORDINATOR: &str = "coordinator --redis redis://127.0.0.1:1 --artifacts kept --tokens";

/// Whatever the file quotes, the message fits a terminal.
#[track_caller]
fn refuses(desk: &Desk, cases: &[(&str, &str)]) {
    for (arguments, cause) in cases {
        let finished = desk.run(arguments);
        finished.expect(2, &[cause]);
        assert!(finished.output.len() < 4000, "{arguments}: {} bytes", finished.output.len());
    }
}

fn desk_with_folders() -> Desk {
    let desk = Desk::new();
    for folder in ["fastbot", "results/traces", "people"] {
        fs::create_dir_all(desk.path(folder)).expect("the folder is writable");
    }
    desk
}

#[test]
fn oversized_files_are_refused_with_their_limit() {
    let desk = desk_with_folders();
    for name in ["huge", "fastbot/max.config", "results/traces/a.jsonl", "people/hotspots.json"] {
        // It is sparse, and so takes no disk.
        File::create(desk.path(name)).unwrap().set_len(2 << 30).unwrap();
    }
    let mut bomb = ZipWriter::new(File::create(desk.path("bomb.apk")).unwrap());
    let fast = SimpleFileOptions::default().compression_level(Some(1));
    bomb.start_file("AndroidManifest.xml", fast).unwrap();
    io::copy(&mut io::repeat(0).take(17 << 20), &mut bomb).unwrap();
    bomb.finish().unwrap();
    refuses(
        &desk,
        &[
            ("status --config huge", "limit of 1 MiB"),
            (&format!("{COORDINATOR} huge"), "limit of 1 MiB"),
            ("inspect screen huge", "limit of 32 MiB"),
            ("inspect log huge", "limit of 1024 MiB"),
            ("inspect touches huge", "limit of 1024 MiB"),
            ("import fastbot fastbot", "limit of 1 MiB"),
            ("run --sim huge", "larger than 512 MiB"),
            ("run --apk huge", "not an APK"),
            ("run --apk bomb.apk", "larger than 16 MiB"),
            ("run --sim shop.json --bundle huge", "not a model file"),
            ("run --sim shop.json --motifs huge", "limit of 1 MiB"),
            ("run --sim shop.json --knowledge huge", "limit of 256 MiB"),
            ("run --sim shop.json --baseline huge", "limit of 256 MiB"),
            ("run --sim shop.json --mapping huge", "limit of 1024 MiB"),
            ("run --sim shop.json --hotspots huge", "limit of 16 MiB"),
            ("run --sim shop.json --hotspots people/hotspots.json", "limit of 256 MiB"),
            ("replay huge --sim shop.json", "limit of 16 MiB"),
            ("report results", "longer than 64 MiB"),
            ("motifs mine results --out motifs.toml", "longer than 64 MiB"),
        ],
    );
}

#[test]
fn deeply_nested_files_are_refused() {
    let (desk, levels) = (desk_with_folders(), 100_000);
    desk.write("deep.toml", format!("a = {}", "[".repeat(levels)));
    let json = format!("{{\"format\":1,\"a\":{}{}}}\n", "[".repeat(levels), "]".repeat(levels));
    for name in ["deep.json", "fastbot/max.widget.black", "results/traces/a.jsonl", "people/a.json"]
    {
        desk.write(name, &json);
    }
    for (name, levels) in [("nested.toml", 100), ("long.toml", levels)] {
        let xpath = "//*[".repeat(levels);
        desk.write(name, format!("[[steering.avoid]]\nwidget.xpath = '{xpath}'"));
    }
    refuses(
        &desk,
        &[
            ("check deep.toml", "recursion"),
            ("status --config deep.toml", "recursion"),
            (&format!("{COORDINATOR} deep.toml"), "recursion"),
            ("run --sim shop.json --motifs deep.toml", "recursion"),
            ("check nested.toml", "nest at most 16 deep"),
            ("check long.toml", "at most 4096 bytes"),
            ("import fastbot fastbot", "max.widget.black is not a JSON list"),
            ("run --sim deep.json", "unknown field `a`"),
            ("run --sim shop.json --knowledge deep.json", "not a knowledge file"),
            ("run --sim shop.json --baseline deep.json", "not a campaign's report.json"),
            ("replay deep.json --sim shop.json", "not a replay file"),
            ("report results", "not a trace record"),
            ("motifs mine people --out motifs.toml", "not a trace"),
        ],
    );
}

#[test]
fn small_files_that_would_cost_minutes_or_gigabytes_are_refused() {
    let desk = desk_with_folders();
    desk.write("windows.xml", format!("<hierarchy>{}</hierarchy>", "<node/>".repeat(40_000)));
    desk.write("rows.csv", "a,b\n".repeat(600_000));
    desk.write("fastbot/max.widget.black", format!("[{}{{}}]", "{},\n".repeat(30_000)));
    let users: String = (0..100_000).map(|number| format!("\n{number}")).collect();
    desk.write("accounts.csv", "u".repeat(100_000) + &users);
    desk.write("accounts.toml", "sim = 'shop.json'\naccounts.file = 'accounts.csv'");
    let nodes = "<node/>".repeat(1000);
    desk.write("list.xml", format!("<hierarchy><node>{nodes}</node></hierarchy>"));
    let xpath = "//*[../*[../*[../*]]]";
    desk.write("costly.toml", format!("[[steering.avoid]]\nwidget.xpath = '{xpath}'"));
    refuses(
        &desk,
        &[
            ("inspect screen windows.xml", "more than 256 windows"),
            ("run --sim shop.json --hotspots rows.csv", "limit of 500000 lines"),
            ("import fastbot fastbot", "tapswarm.toml would be over the limit of 1 MiB"),
            ("check accounts.toml", "at most 1024 KiB"),
            ("check costly.toml --sim shop.json --screen list.xml", "takes too long"),
        ],
    );
}

#[test]
fn a_missing_adb_exits_3() {
    Desk::new().run("run --package a.b").expect(3, &["adb"]);
}

#[test]
fn a_secret_that_is_written_into_the_campaign_file_is_not_quoted() {
    let desk = Desk::new();
    for mistake in [
        "secrets.pin = '271828'",
        "secrets.pin = 271828x",
        "secrets = { pin = { value = '271828' } }",
        "secrets = '271828'",
        "secrets = 271828",
        "accounts = 'ann,271828'",
        "password = '271828'",
    ] {
        desk.write("inline.toml", format!("sim = 'shop.json'\n{mistake}\n"));
        let refused = desk.run("check inline.toml");
        refused.expect(2, &["inline.toml, line 2"]);
        assert!(!refused.output.contains("271828"), "{}", refused.output);
    }
}
