//! A focus, with what an earlier campaign has learned, on simulated phones.

use serde_json::{Value, json};

use crate::models::{CLICKABLE, app, edge, node, row, screen};
use crate::support::{Desk, SHOP, count};

const WORDS: [&str; 5] = ["ash", "elm", "fir", "oak", "yew"];
const RUN: &str = "run --sim tree.json --seed 1 --screenshots 0 --without model --out out";

/// Each screen has five buttons, three levels deep. With a `shift`, each leads where another led.
pub fn tree(shift: usize) -> String {
    let (mut screens, mut level) = (Vec::new(), vec!["Top".to_owned()]);
    for depth in 0..=3 {
        let below = |name: &String| {
            WORDS
                .iter()
                .filter(|_| depth < 3)
                .map(|word| format!("{name}_{word}"))
                .collect::<Vec<_>>()
        };
        for name in &level {
            let (children, turn) = (below(name), if depth == 1 { shift } else { 0 });
            let button = |(number, child)| {
                node("Button", &format!(r#"resource-id="{child}" {CLICKABLE}"#), row(number), "")
            };
            let look = String::from_iter((0..).zip(children.iter().chain([name])).map(button));
            let link =
                |at: usize| edge("tap", row(at as i32), &children[(at + turn) % children.len()]);
            screens.push(screen(
                name,
                &format!("{SHOP}.{name}"),
                &[look],
                (0..children.len()).map(link).collect(),
            ));
        }
        level = level.iter().flat_map(below).collect();
    }
    app(&screens).to_string()
}

fn aim(desk: &Desk, flags: &str) -> Value {
    desk.run(&format!("{RUN} --steps 40 --focus .Top_yew_oak_fir {flags}")).expect(0, &[]);
    desk.report("out")["aim"]["targets"][0].clone()
}

#[test]
fn a_focus_goes_straight_to_its_screen_and_mends_a_route_that_has_changed() {
    let desk = Desk::new();
    desk.write("tree.json", tree(0));
    assert_eq!(aim(&desk, "")["reached"], false);
    let summary = std::fs::read_to_string(desk.path("out/summary.md")).unwrap();
    assert!(summary.contains("**Targets not reached**\n\n- `.Top_yew_oak_fir`"), "{summary}");
    desk.run(&format!("{RUN} --steps 1200 --knowledge known.json")).expect(0, &["156 of 156"]);
    // A launch counts as five steps.
    assert_eq!(aim(&desk, "--knowledge known.json")["after_steps"], json!(8));

    desk.write("tree.json", tree(2));
    let [first, second] =
        [(); 2].map(|()| count(&aim(&desk, "--knowledge known.json")["after_steps"]));
    assert!(second < first, "{second} steps after {first}");
}
