use std::fs;

use super::logs::crashes;
use crate::Mapping;

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn a_real_trace_is_retraced_as_r8_does() {
    let folder = tapswarm_testkit::corpus().join("device-output/r8");
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let mapping =
        Mapping::parse(read("mapping-r8-symbolicated_file_names.txt").as_bytes()).unwrap();
    let lines = |text: String| Vec::from_iter(text.lines().map(|line| line.trim().to_owned()));
    let retraced = mapping.retrace_text(&read("symbolicated_file_names.obfuscated.txt"));
    assert_eq!(lines(retraced), lines(read("symbolicated_file_names.retraced.txt")));
}

#[test]
fn a_null_pointer_keeps_its_signature_from_one_obfuscation_to_the_next() {
    let retraced = |class: &str, method: &str| {
        let mapping = format!("a.b.Cart -> {class}:\n    1:1:void pay():7:7 -> {method}\n");
        let log = format!(
            "FATAL EXCEPTION: main\nProcess: a.b, PID: 1\njava.lang.NullPointerException: Attempt to invoke virtual \
             method 'void {class}.{method}()' on a null object reference\n\tat {class}.{method}(SourceFile:1)\n"
        );
        Mapping::parse(mapping.as_bytes()).unwrap().retrace(crashes(&log).remove(0))
    };
    let (one, other) = (retraced("x.y", "a"), retraced("z.w", "b"));
    assert!(one.location.unwrap().starts_with("a.b.Cart.pay(") && one.stack.starts_with("FATAL"));
    assert_eq!(one.signature, other.signature);
}
