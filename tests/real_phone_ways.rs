//! Campaigns over adb, on simulated phones that have a keyboard, take time, and freeze.

use serde_json::{Value, json};

use crate::models::{CLICKABLE, FULL, app, edge, node, row, screen};
use crate::over_adb::Lab;
use crate::support::{Desk, SHOP};
use crate::toolkits::{button, page};

const RUN: &str = "run --without model --screenshots 0 --seed 1 --out out";
const LOGIN: &str = r#"
[[steering.script]]
name = "log in"
when = { text = "Sign in" }
steps = [
  { type = "ada", into = { text = "Email" } },
  { type = "opensesame", into = { text = "Password" } },
  { tap = { text = "Sign in" } },
  { wait_for = { text = "Home" } },
]"#;

/// The keyboard covers its second field and its button.
fn login() -> Value {
    let field = |hint: &str, at| {
        node("EditText", &format!(r#"hint="{hint}" text="{hint}" {CLICKABLE}"#), row(at), "")
    };
    let typing = |at, text| json!({"on": "text", "bounds": row(at), "text": text, "to": ["login"], "sets": [text]});
    let send =
        json!({"on": "tap", "bounds": row(9), "to": ["Home"], "needs": ["ada", "opensesame"]});
    let look = [field("Email", 2), field("Password", 7), button("Sign in", row(9))].concat();
    screen("login", "Main", &[look], vec![typing(2, "ada"), typing(7, "opensesame"), send])
}

#[test]
fn a_login_under_the_keyboard_works_with_each_driver() {
    let desk = Desk::new();
    desk.write("login.toml", LOGIN);
    let screens = [login(), page("Home", &[("Open", "Book")]), page("Book", &[("Close", "Home")])];
    desk.write("app.json", app(&screens).to_string());
    let ways =
        "--keyboard --settle-time 100ms --loading-time 1s --fault slow-screen=1 --fault slow-focus";
    let lab = Lab::new(&desk, 1, &format!("app.json {ways} --fault gesture-navigation"));
    for driver in ["agent", "shell"] {
        lab.command(
            &desk,
            &format!("{RUN} login.toml --package {SHOP} --steps 9 --driver {driver}"),
        )
        .expect(0, &[]);
        let report = desk.report("out");
        let screens = report["screens"].as_array().expect("a list");
        assert!(screens.iter().map(|screen| &screen["name"]).eq(["Home", "Book"]), "{screens:?}");
        assert_eq!(report["states"], 2);
    }
}

#[test]
fn a_freeze_of_ten_seconds_is_found_and_replays() {
    find_and_replay_a_freeze("--api-level 34", "agent");
}

#[test]
fn a_freeze_is_found_on_an_old_phone_with_shell_commands() {
    find_and_replay_a_freeze("--api-level 28", "shell");
}

fn find_and_replay_a_freeze(phone: &str, driver: &str) {
    let desk = Desk::new();
    let mut model = app(&[screen(
        "home",
        "Main",
        &[button("Sync", row(0))],
        vec![edge("tap", row(0), "@crash:sync")],
    )]);
    model["crashes"]["sync"]["kind"] = json!("anr");
    model["crashes"]["sync"]["error"] = json!("Input dispatching timed out");
    desk.write("app.json", model.to_string());
    let lab = Lab::new(&desk, 1, &format!("app.json --freeze-time 10s {phone}"));
    lab.command(&desk, &format!("{RUN} --package {SHOP} --steps 6 --triage 0 --driver {driver}"))
        .expect(1, &["anr"]);
    let report = desk.report("out");
    let replay = report["crashes"][0]["replay_file"].as_str().expect("a replay");
    lab.command(&desk, &format!("replay out/{replay} --driver {driver}")).expect(1, &[]);
}

#[test]
fn the_systems_offers_do_not_block_a_script_and_pickers_get_a_choice() {
    let desk = Desk::new();
    let steps = r#"[{ tap = { text = "Next" } }, { tap = { text = "Go" } }, { wait_for = { text = "Home" } }]"#;
    desk.write("tour.toml", format!(r#"steering.script = [{{ name = "tour", when = {{ text = "Next" }}, steps = {steps} }}]"#));
    let screens = [
        page("One", &[("Next", "Two")]),
        page("Two", &[("Go", "Home")]),
        page("Home", &[("Stay", "Home")]),
    ];
    desk.write("app.json", app(&screens).to_string());
    for fault in
        ["save-password", "credential-sheet", "full-screen-notice", "photo-picker", "file-picker"]
    {
        let lab = Lab::new(&desk, 1, &format!("app.json --fault {fault}=0.5 --seed 3"));
        lab.command(&desk, &format!("{RUN} tour.toml --package {SHOP} --steps 14 --throttle 0s"))
            .expect(0, &[]);
        let log = lab.adb.command().args(["logcat", "-d"]).output().expect("adb runs").stdout;
        assert_eq!(
            String::from_utf8_lossy(&log).contains("picked"),
            fault.ends_with("picker"),
            "{fault}"
        );
    }
}

#[test]
fn a_swipe_turns_a_pager_and_the_doctor_warns_of_a_sim() {
    let desk = Desk::new();
    let pager = node("ViewPager", r#"scrollable="true""#, FULL, "");
    desk.write(
        "app.json",
        app(&[screen("one", "Main", &[pager], vec![edge("swipe_left", FULL, "@crash:page")])])
            .to_string(),
    );
    let lab = Lab::new(&desk, 1, "app.json --fault stiff-pager --fault sim-card");
    lab.command(&desk, &format!("{RUN} --package {SHOP} --steps 30 --throttle 0s")).expect(1, &[]);
    assert!(lab.command(&desk, "doctor").output.contains("a SIM card is in"));
}
