//! What `report.html` embeds, and how much.

use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::fixture::{Results, Trace};

#[test]
fn a_large_screenshot_is_scaled_down_and_a_broken_one_gives_way_to_the_wireframe() {
    let trace = Trace::new("a").launch(0).tap(1).crash(7, &["broken.png", "large.png"]);
    let results = Results::of([trace.finish()]);
    results.put("traces/pictures/broken.png", "<svg onload=alert(1)>");
    results.put_picture("large.png", 90, 1440);
    results.write();

    let data = results.page_data();
    let url = data["pictures"][0].as_str().unwrap();
    let jpeg = STANDARD.decode(url.strip_prefix("data:image/jpeg;base64,").unwrap()).unwrap();
    let picture = image::load_from_memory(&jpeg).unwrap();
    assert_eq!((picture.width(), picture.height()), (45, 720));
    let frames = &data["crashes"][0]["frames"];
    assert!(frames[1]["picture"].is_null() && frames[1]["wireframe"].is_u64());
    assert_eq!(frames[2]["picture"], 0);
    assert!(results.text("report.html").contains("leaves out 1 screenshot,"));
}

#[test]
fn the_picture_budget_goes_to_every_crashs_last_step_first() {
    let results = Results::of([]);
    results.put_picture("noise.png", 90, 160);
    let pictures = results.path("traces/pictures");
    let mut trace = Trace::new("a");
    for crash in 0..160 {
        let names = [0, 1, 2].map(|step| format!("{crash}-{step}.png"));
        for name in &names {
            fs::hard_link(pictures.join("noise.png"), pictures.join(name)).unwrap();
        }
        trace = trace.launch(0).tap(1).tap(2).crash(crash, &names.each_ref().map(String::as_str));
    }
    results.put("traces/0.jsonl", trace.finish().lines().concat());
    results.write();

    assert!(fs::metadata(results.path("report.html")).unwrap().len() < 13 << 20);
    let data = results.page_data();
    let crashes = data["crashes"].as_array().unwrap();
    let pictured = |step: usize| {
        crashes.iter().filter(|crash| crash["frames"][step]["picture"].is_u64()).count()
    };
    assert_eq!((pictured(3), pictured(1)), (160, 0));
}

#[test]
fn beyond_the_limit_the_graph_keeps_the_earliest_states_and_those_with_crashes() {
    let trace = (1..20_005).fold(Trace::new("a").launch(0), Trace::tap).crash(7, &[]);
    let results = Results::of([trace.finish()]);
    assert_eq!(results.write().states, 20_005);
    let data = results.page_data();
    assert_eq!(data["crashes"][0]["states"][0], 19_999);
    assert_eq!(data["states"][19_999]["id"], format!("{:016x}", 20_004));
    assert_eq!(data["transitions"].as_array().unwrap().len(), 19_998);
    assert!(results.text("report.html").contains("shows 20,000 of 20,005 states"));
}
