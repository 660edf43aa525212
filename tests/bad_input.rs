//! Each mistake gets one message that names it, and the right exit status.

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
