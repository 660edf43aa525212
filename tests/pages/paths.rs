//! The report's "Shortest path from launch", taken again by the command that the page offers.

use std::fs;
use std::path::Path;

use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use tapswarm_core::seeded;
use tapswarm_testkit::{Browser, project_root};

use crate::support::Desk;

/// One tap in five on some buttons brings an advertisement, and a path cannot know of that.
const TRIES: u64 = 6;

/// Of so many states, drawn at random.
fn assert_paths_replay(desk: &Desk, browser: &mut Browser, count: usize) {
    browser.open_file(&desk.path("out/report.html"), "");
    let ids = browser
        .evaluate("JSON.parse(document.getElementById('data').text).states.map(it => it.id)");
    let ids = ids.as_array().expect("a list").sample(&mut seeded(1), count);
    assert_eq!(ids.len(), count);
    for id in ids {
        browser.evaluate(&format!("location.hash = 'state-' + {id}"));
        browser.wait_for(&format!("panel.innerText.includes('State ' + {id})"));
        let [screen, activity, command] =
            ["h3", "small", "pre"].map(|part| browser.texts(&format!("#panel {part}")).remove(0));
        let mut last = Value::Null;
        let arrives = |seed| {
            let finished = desk.paste(&format!("{command} --json --seed {seed}"), Path::new("/"));
            last = finished
                .output
                .lines()
                .find_map(|it| serde_json::from_str(it).ok())
                .unwrap_or_default();
            let [at, skipped] = [&last["last_screen"], &last["skipped_steps"]];
            *skipped == json!([])
                && at["activity"] == activity
                && (at["state"] == *id || at["name"] == screen)
        };
        assert!((1..=TRIES).any(arrives), "{screen} in {activity}: {last}");
    }
}

#[test]
fn a_hundred_paths_lead_to_their_states() {
    let desk = Desk::new();
    fs::copy(project_root().join("apps/synthetic-1000.json.xz"), desk.path("app.json.xz")).unwrap();
    desk.run("run --sim app.json.xz --phones 10 --steps 600 --seed 1 --without model --triage 0 --screenshots 0 --out out")
        .expect_explored();
    assert_paths_replay(&desk, &mut Browser::start(), 100);
}
