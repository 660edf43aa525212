//! The model's part.

use serde_json::json;
use tapswarm_core::trace::{Advice, ModelRecord, Record};

use super::fixture::{Results, Trace};

fn advised(trace: Trace, advice: Advice) -> Trace {
    let mut trace = trace.tap(1);
    let Some(Record::Step(step)) = trace.records.last_mut() else { panic!("no step") };
    step.advice = Some(advice);
    trace
}

fn answered_by(serial: &str, version: &str) -> Trace {
    let record = ModelRecord { name: "mubot".parse().unwrap(), version: version.to_owned() };
    advised(Trace::new(serial).launch(0).record(Record::Model(record)), Advice::Given)
}

#[test]
fn decisions_are_counted_over_all_phones_and_missed_ones_are_a_warning() {
    let first = advised(answered_by("a", "v2"), Advice::Missed).tap(2);
    let results = Results::of([first.finish(), answered_by("b", "v1").finish()]);
    let warning = "1 of 3 decisions was made without the model, which did not answer in time";
    assert_eq!(results.write().warnings, [warning]);
    assert_eq!(
        results.json()["model"],
        json!({"name": "mubot", "versions": ["v1", "v2"], "decisions": 3, "without_model": 1})
    );
    let page = results.text("report.html");
    assert!(page.contains(warning) && page.contains("v1, v2") && !page.contains("or damaged"));
}

#[test]
fn a_model_that_always_answers_gives_no_warning() {
    let results = Results::of([answered_by("a", "v1").finish()]);
    assert!(results.write().warnings.is_empty());
    assert!(results.text("report.html").contains("1 decision by model mubot (v1)"));
}

#[test]
fn a_model_that_never_answers_is_still_reported() {
    let results = Results::of([advised(Trace::new("a").launch(0), Advice::Missed).finish()]);
    assert_eq!(results.write().warnings.len(), 1);
    assert_eq!(
        results.json()["model"],
        json!({"name": null, "versions": [], "decisions": 1, "without_model": 1})
    );
}
