//! Results from JVM phones: code coverage, unsupported calls, and saying where they came from.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use tapswarm_core::trace::{CodeRecord, CoverageRecord, Ready, Record, UnsupportedRecord};
use tapswarm_core::{CodePackage, Unsupported};

use super::fixture::{HOSTILE, Results, Trace, ready};
use crate::Verdict;

/// Each package is a name, and its numbers of methods and lines.
fn jvm_phone(serial: &str, packages: &[(&str, u32, u32)]) -> Trace {
    let package =
        |&(name, methods, lines): &(&str, _, _)| CodePackage { name: name.into(), methods, lines };
    let code = Some(packages.iter().map(package).collect());
    let mut trace = Trace::unready(serial).record(Record::Ready(Ready { code, ..ready(0..3) }));
    trace.header.phone.is_jvm = true;
    trace
}

fn covered(at_ms: u64, methods: &[u32], lines: &[u32]) -> Record {
    let (methods, lines) = (methods.to_vec().into(), lines.to_vec().into());
    Record::Code(CodeRecord { at_ms, methods, lines })
}

fn unsupported(error: &str, occurrences: u64) -> Record {
    let unsupported = Unsupported { error: error.to_owned(), location: Some("a.B.c".to_owned()) };
    Record::Unsupported(UnsupportedRecord { unsupported, occurrences })
}

const SHOP: &[(&str, u32, u32)] = &[("shop", 3, 10), ("shop.cart", 5, 0)];

#[test]
fn coverage_is_the_union_over_phones_by_package_and_over_time() {
    let first = jvm_phone("a", SHOP).launch(0).tap(1).tap(2).record(covered(3000, &[0, 3], &[9]));
    let second = jvm_phone("b", SHOP).launch(0).record(covered(1000, &[0, 1], &[0, 1, 9]));
    let results = Results::of([first.finish(), second.finish()]);
    assert_eq!(results.write().warnings, [""; 0]);
    let report = results.json();
    let totals =
        json!({"methods_covered": 3, "methods_total": 8, "lines_covered": 3, "lines_total": 10});
    assert_eq!(report["code"], totals);
    let packages = json!([
        {"name": "shop", "methods_covered": 2, "methods_total": 3, "lines_covered": 3, "lines_total": 10},
        {"name": "shop.cart", "methods_covered": 1, "methods_total": 5, "lines_covered": 0, "lines_total": 0},
    ]);
    assert_eq!(report["code_by_package"], packages);
    let points = report["coverage"].as_array().unwrap();
    let curve: Vec<_> =
        points.iter().map(|point| json!([point["methods"], point["lines"]])).collect();
    assert_eq!(curve, [json!([2, 3]), json!([2, 3]), json!([3, 3])]);
}

#[test]
fn ids_of_other_code_and_ids_beyond_the_totals_are_left_out() {
    let damaged = jvm_phone("a", SHOP).record(covered(1, &[7, 8, u32::MAX], &[]));
    let other = jvm_phone("b", &[("shop", 9, 9)]).record(covered(1, &[0], &[0]));
    let results = Results::of([damaged.finish(), other.finish()]);
    let summary = results.write();
    assert_eq!(summary.jvm.unwrap().code.unwrap().methods_covered, 1);
    assert!(summary.warnings[0].contains("1.jsonl: its code coverage is left out"));

    let huge = jvm_phone("a", &[("shop", u32::MAX, u32::MAX)]).finish();
    assert_eq!(Results::of([huge]).write().jvm.unwrap().code, None);
}

#[test]
fn a_traces_execution_data_is_merged_into_one_block_for_each_class() {
    let file =
        |hits: u8| [&[1, 0xc0, 0xc0, 0x10, 7, 0x11][..], &[7; 8], &[0, 1, b'A', 3, hits]].concat();
    let record = |hits| Record::Coverage(CoverageRecord { jacoco: STANDARD.encode(file(hits)) });
    let results = Results::of([jvm_phone("a", SHOP).record(record(0b001)).record(record(0b100))]);
    results.write();
    assert_eq!(results.files("coverage")["coverage/0.exec"], file(0b101));
}

#[test]
fn unsupported_calls_add_up_over_phones_stay_text_and_are_bounded() {
    let explored = |serial| jvm_phone(serial, &[(HOSTILE, 1, 1)]).launch(0).tap(1).tap(2);
    let first = explored("a").record(unsupported(HOSTILE, 1)).record(unsupported("WebView", 600));
    let flood = (0..600).map(|number| unsupported(&format!("call {number}"), 1));
    let second = flood.fold(explored("b"), Trace::record).record(unsupported("WebView", 3));
    let results = Results::of([first.finish(), second.finish()]);
    assert_eq!(results.write().verdict, Verdict::Clean);
    let listed = &results.json()["unsupported"];
    assert_eq!(listed[0], json!({"error": "WebView", "location": "a.B.c", "occurrences": 603}));
    assert_eq!(listed[1]["occurrences"], 102, "those that the list had no room for");
    assert_eq!(listed.as_array().unwrap().len(), 501);
    let page = results.text("report.html");
    assert!(page.contains("onerror=injected") && !page.contains("<img src=x"));
}

#[test]
fn an_app_that_never_got_past_a_limit_is_not_clean() {
    let stuck = || jvm_phone("a", SHOP).launch(0).tap(1).tap(1);
    assert_eq!(Results::of([stuck().finish()]).write().verdict, Verdict::Clean);
    let summary = Results::of([stuck().record(unsupported("WebView", 1)).finish()]).write();
    let reason = "the app showed only 2 states, and it needs something that JVM phones lack: WebView at a.B.c";
    assert_eq!(summary.verdict.reason(), Some(reason));
}

#[test]
fn every_result_says_that_it_came_from_jvm_phones_and_only_then() {
    for (trace, is_jvm) in [(jvm_phone("a", SHOP), true), (Trace::new("a"), false)] {
        let results = Results::of([trace.launch(0).crash(7, &[]).finish()]);
        let steps = format!("{}/steps.txt", results.write().crashes[0].folder);
        for name in ["report.html", "summary.md", "junit.xml", &steps] {
            assert_eq!(results.text(name).contains("JVM phones"), is_jvm, "{name}");
        }
        let report = results.json();
        assert_eq!([&report["jvm"], &report["phones"][0]["jvm"]], [is_jvm; 2]);
    }
}
