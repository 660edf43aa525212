use std::process::Command;

use serde_json::{Value, json};
use tapswarm_core::CrashKind;
use tapswarm_core::trace::EndReason;

use super::fixture::{HOSTILE, Results, Trace};

/// Expat, which refuses every character that XML forbids; quick-xml lets them through.
const READ_CASES: &str = "
import json, sys, xml.etree.ElementTree as xml
root = xml.parse(sys.argv[1]).getroot()
print(json.dumps({
    'counts': [root.get(key) for key in ('tests', 'failures', 'errors')],
    'problems': [[child.tag, child.get('message'), child.text] for case in root.iter('testcase') for child in case],
}))";

fn junit(trace: Trace) -> Value {
    let results = Results::of([trace]);
    results.write();
    let mut python = Command::new(tapswarm_testkit::tool("python"));
    let output = python.args(["-c", READ_CASES]).arg(results.path("junit.xml")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_clean_campaign_is_one_passing_case() {
    let report = junit(Trace::new("a").launch(0).tap(1).finish());
    assert_eq!(report, json!({"counts": ["1", "0", "0"], "problems": []}));
}

#[test]
fn a_campaign_that_could_not_explore_is_an_error() {
    let report = junit(Trace::unready("a").end(EndReason::Failed, HOSTILE));
    assert_eq!(report["counts"], json!(["1", "0", "1"]));
    assert!(report["problems"][0][1].as_str().unwrap().ends_with("{{x}} end (a)"));
}

#[test]
fn each_distinct_crash_is_a_failure_whatever_its_text_holds() {
    let trace = Trace::new("a").hostile().launch(0).crash(7, &[]).launch(0).crash(7, &[]);
    let report = junit(trace.logged(CrashKind::Anr, 7, &[]));
    assert_eq!(report["counts"], json!(["2", "2", "0"]));
    let description = report["problems"][0][2].as_str().unwrap();
    assert!(description.contains("<!--\"'&amp; ]]> "), "{description}");
    assert!(description.contains("end\n    at com.example.shop.Cart.pay"), "{description}");
    assert!(description.ends_with("Evidence: crashes/java-0000000000000007/"), "{description}");
}
