//! Runs without the crash that still prove nothing.

use serde_json::json;

use super::store::{CAMPAIGN, Store, Toolkit, crash_folder, page};
use crate::models::{CLICKABLE, app, list, screen};
use crate::support::{Desk, SHOP};

#[test]
fn steps_that_never_brought_their_crash_back_cannot_call_it_gone() {
    let desk = Store::healthy().desk("");
    desk.write("fixed.json", Store::healthy().model().replace("@crash:dark", "Settings"));
    for (triage, status, words) in [(100, 0, "gone"), (0, 3, "never reproduced the crash")] {
        desk.run(&format!("run campaign.toml --steps 150 --triage {triage} --out out"))
            .expect(1, &[]);
        let crash = crash_folder(&desk, "out");
        desk.run(&format!("replay {crash} --campaign campaign.toml --sim fixed.json"))
            .expect(status, &[words]);
    }
}

#[test]
fn a_button_with_another_number_or_a_disabled_one_is_not_the_steps_own() {
    let rooms = |links| {
        Store { toolkit: Toolkit::Compose, ..Store::healthy() }.with(page("Settings", links))
    };
    let store = rooms(&[("Room 1", "Settings"), ("Room 2", "@crash:room")]);
    let desk = store.desk("");
    desk.run("run campaign.toml --steps 150 --out out").expect(1, &[]);
    let replay = format!("replay {} --campaign campaign.toml", crash_folder(&desk, "out"));
    let fixed = store.model().replace("@crash:room", "Settings");
    let second = r#"clickable=\"true\" bounds=\"[0,350]"#;
    let mut disabled: serde_json::Value = serde_json::from_str(&fixed).unwrap();
    let screens = disabled["screens"].as_array_mut().unwrap();
    let settings = screens.iter_mut().find(|screen| screen["id"] == "Settings").unwrap();
    let text = settings.to_string().replace(second, &format!(r#"enabled=\"false\" {second}"#));
    *settings = serde_json::from_str(&text).unwrap();
    let moved = rooms(&[("Room 1", "Settings"), ("More", "Help")]).model();
    for (model, status) in [(fixed, 0), (moved, 3), (disabled.to_string(), 3)] {
        desk.write("next.json", model);
        desk.run(&format!("{replay} --sim next.json")).expect(status, &[]);
    }
}

#[test]
fn an_invariant_that_does_not_apply_to_the_last_screen_is_not_fixed() {
    let rule = "[[steering.invariant]]\nname = 'total'\non = { text = 'Coupon' }\nalways = { text = 'Total' }";
    let store = Store::healthy().with(page("Settings", &[("Units", "Settings")]));
    let store = store.with(page("Orders", &[("Track", "Orders")]));
    let desk = store.desk(rule);
    desk.run("run campaign.toml --steps 150 --out out").expect(1, &[]);
    let report = desk.report("out");
    let breach = report["crashes"][0]["folder"].as_str().unwrap();
    let builds = [(&[("Coupon", "Cart"), ("Total", "Cart")][..], 0), (&[("Voucher", "Cart")], 3)];
    for (links, status) in builds {
        desk.write("next.json", store.clone().with(page("Cart", links)).model());
        desk.run(&format!("replay out/{breach} --campaign campaign.toml --sim next.json"))
            .expect(status, &[]);
    }
}

#[test]
fn a_script_that_ran_does_not_show_that_the_login_was_passed() {
    let refused = Store {
        pages: vec![page("Sign-in failed", &[("OK", "Sign-in failed")])],
        ..Store::healthy()
    };
    let desk = refused.desk("");
    desk.run("run campaign.toml --steps 100").expect(3, &["its script ran and led no further"]);
    let cookies = "[[steering.script]]\nname = 'cookies'\nwhen = { text = 'Cookies' }\nsteps = [{ tap = { text = 'Accept' } }]";
    let mut store = Store::healthy();
    store.pages.push(page("Cookies", &[("Accept", "Welcome")]));
    desk.write(
        "app.json",
        store.model().replace(r#""launch":["Welcome"]"#, r#""launch":["Cookies"]"#),
    );
    desk.write("campaign.toml", CAMPAIGN.replace("Welcome", "Welcom") + cookies);
    desk.run("run campaign.toml --steps 100").expect(3, &["\"log in\" never ran"]);
}

#[test]
fn a_double_tap_counts_if_both_rows_are_there_and_the_phone_has_had_the_crash() {
    let desk = Desk::new();
    for (rows, model, status) in [
        (&["Milk", "Eggs"][..], None, 0),
        (&["Milk"], None, 3),
        (&["Milk", "Eggs"], Some("JVM phone"), 3),
    ] {
        let step = json!({
            "kind": "double_tap", "at": [5000, 5000], "to": [5000, 15000], "activity": "", "words": "",
            "selector": {"class": "android.widget.TextView", "id": "row", "text": "Milk", "description": "", "index": 0},
        });
        let replay = json!({
            "format": 2, "package": SHOP, "signature": "b1b9a17fefa0bdc4", "kind": "java", "error": "E",
            "steps": [step], "attempts": 5, "reproductions": 5,
            "happens_on": Vec::from_iter(model.map(|model| json!({"model": model, "api_level": 35}))),
        });
        desk.write("replay.json", replay.to_string());
        desk.write(
            "app.json",
            app(&[screen("home", "Home", &[list(CLICKABLE, rows)], vec![])]).to_string(),
        );
        desk.run("replay replay.json --sim app.json").expect(status, &[]);
    }
}
