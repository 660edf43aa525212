//! Rules judge the true screen, and nothing that is stored holds a secret.

use std::path::Path;

use rand::prelude::*;
use serde_json::{Value, json};
use tapswarm_core::seeded;

use super::store::{Store, page};
use crate::over_adb::Lab;
use crate::support::{Desk, files};

/// Where the secret shows.
const GREETING: &str = "Your code is";
/// Their words occur nowhere else in the results.
const AVOIDED: &str = "Wipe quokka vault";
const BROKEN: &str = "Zygote jinxed";

fn store(password: &str) -> Store {
    let greeting = format!("{GREETING} {}", quick_xml::escape::escape(password));
    let pages = vec![
        page("Home", &[(AVOIDED, "@crash:wiped"), (&greeting, "Inbox"), ("Pay", "@crash:pay")]),
        page("Inbox", &[(BROKEN, "Home")]),
    ];
    Store { pages, password: password.to_owned(), ..Store::healthy() }
}

fn desk(password: &str) -> Desk {
    store(password).desk(&format!("[[steering.avoid]]\nwidget = {{ text = '{AVOIDED}' }}\n[[steering.invariant]]\nname = 'calm'\nnever = {{ text_contains = '{BROKEN}' }}"))
}

fn found(desk: &Desk) -> Value {
    let report = desk.report("out");
    let mut crashes: Vec<_> = report["crashes"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|crash| json!([crash["error"], crash["replay_verdict"]]))
        .collect();
    crashes.sort_by_key(Value::to_string);
    json!([crashes, report["simulator"]["crashes_triggered"]])
}

/// Undoes any mix of our escapings, by leaving only the plain letters that no escape could have brought.
fn letters(text: &str) -> String {
    let escapes =
        regex_lite::Regex::new(r"(?i)\\+u[0-9a-f]{4}|&(amp;)*#?\w+;|%[0-9a-f]{2}|%s|[^a-z]")
            .expect("a pattern");
    escapes.replace_all(text, "").into_owned()
}

#[track_caller]
fn assert_nowhere(secret: &str, folder: &Path) {
    let stored = files(folder);
    assert!(stored.values().any(|bytes| {
        String::from_utf8_lossy(bytes).contains(&format!("{GREETING} ${{password}}"))
    }));
    for (path, bytes) in stored {
        assert!(
            !letters(&String::from_utf8_lossy(&bytes)).contains(&letters(secret)),
            "{secret} is in {}",
            path.display()
        );
    }
}

#[test]
fn rules_act_as_without_a_secret_and_no_stored_byte_holds_it() {
    let run = |password: &str| {
        let desk = desk(password);
        desk.run("run campaign.toml --steps 60 --knowledge out/knowledge.json --out out")
            .expect(1, &[]);
        assert_nowhere(password, &desk.path("out"));
        found(&desk)
    };
    let expected = run("unrelatedword");
    assert_eq!(
        expected,
        json!([[["calm", "always"], ["java.lang.IllegalStateException", "always"]], 1])
    );
    let random = &mut seeded(1);
    for _ in 0..12 {
        let label = [AVOIDED, BROKEN].choose(random).unwrap();
        let (start, marks) = (
            random.random_range(0..4),
            ['"', '\'', '\\', 'é', 'ß', '&', '<', '%', '$', ' ', '空', '😀'],
        );
        let odd: String = ["qz", "xj", "vk", "wq"]
            .map(|pair| format!("{}{pair}", marks.choose(random).unwrap()))
            .concat();
        for secret in [label[start..start + 9].trim(), &format!("k{odd}")] {
            assert_eq!(run(secret), expected, "{secret}");
        }
    }
}

#[test]
fn a_secret_that_the_agent_has_logged_stays_out_of_a_crashs_log() {
    let secret = r#"kq"zé'xj\vk<wq"#;
    let desk = desk(secret);
    let lab = Lab::new(&desk, 1, "app.json");
    let campaign = std::fs::read_to_string(desk.path("campaign.toml")).unwrap();
    desk.write("campaign.toml", campaign.replace("sim = \"app.json\"", ""));
    lab.run(&desk, "campaign.toml --driver agent --steps 40 --triage 0")
        .expect(1, &["IllegalStateException"]);
    let logs = files(&desk.path("out/crashes")).into_values();
    let is_request = |line: &str| line.contains("jsonrpc") && line.contains("${password}");
    assert!(logs.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).lines().any(is_request)));
    assert_nowhere(secret, &desk.path("out"));
}

#[test]
fn an_error_in_a_file_quotes_no_secret() {
    let desk = Desk::new();
    for text in [
        "[accounts]\nrows = [{ password = \"quokka\" user = \"a\" }]",
        "secrets = { password = quokka }",
        "[secrets]\npassword = \"quokka",
        "[secrets]\npassword = \"quokka\"",
        "accounts = \"user,quokka\"",
        "[[steering.script]]\nname = 'a'\nsteps = [{ type = \"quokka\", into = 5 }]",
    ] {
        desk.write("campaign.toml", format!("sim = 'shop.json'\n{text}"));
        let refused = desk.run("check campaign.toml");
        refused.expect(2, &["line "]);
        assert!(!refused.output.contains("quokka"), "{}", refused.output);
    }
}

#[test]
fn the_accounts_table_is_read_as_spreadsheets_save_it() {
    let desk = Store::healthy().desk("");
    let run = |table: &str| {
        desk.write("accounts.csv", table);
        desk.run("run campaign.toml --steps 100 --triage 0")
    };
    for table in [
        "User;Password;\r\nann;hunter22;\r\n",
        "\u{feff}PASSWORD\tuser\n\nhunter22\tann, b",
        "user, password\r\"a\"\"nn\",hunter22\r",
    ] {
        run(table).expect(1, &["IllegalStateException"]);
    }
    for (table, words) in [
        ("user,password\nann,\"hunter22\nbob,x", "line 2"),
        ("password,user,Password\nhunter22,ann,x", "column 3"),
    ] {
        let refused = run(table);
        refused.expect(2, &[words]);
        assert!(!refused.output.contains("hunter22"));
    }
}
