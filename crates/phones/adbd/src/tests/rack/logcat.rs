//! logcat's formats and selections.

use regex_lite::Regex;

use super::console::Console;
use super::fixture::assert_has;

#[test]
fn formats_have_their_columns() {
    let console = Console::new(33);
    console.text("log -p w -t Tag hello");
    for (format, pattern) in [
        ("threadtime", r"\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} [ \d]{5} [ \d]{5} W Tag     : hello"),
        ("epoch", r" {9}\d{10}\.\d{3} [ \d]{5} [ \d]{5} W Tag     : hello"),
        ("time,year,usec", r"\d{4}-\d\d-\d\d [\d:]{8}\.\d{6} W/Tag     \([ \d]{5}\): hello"),
        ("brief", r"W/Tag     \([ \d]{5}\): hello"),
        ("raw", "hello"),
    ] {
        let text = console.text(&format!("logcat -t 1 -v {format}"));
        let whole = Regex::new(&format!("^--------- beginning of main\n{pattern}\n$")).unwrap();
        assert!(whole.is_match(&text), "{format}: {text:?}");
    }
}

#[test]
fn records_are_selected_by_time_tag_and_buffer() {
    let console = Console::new(33);
    assert_has(&console.text("logcat -d -b crash"), "EarlierRunActivity");
    let messages = |options: &str| console.text(&format!("logcat -v raw {options} | grep -v ^-"));
    for (option, format) in [("-d -T", "%s.%N"), ("-t", "%m-%d %H:%M:%S.%N"), ("-t", "%F %T.%N")] {
        let now = console.text(&format!("log old; date '+{format}'; log new"));
        assert_eq!(messages(&format!("{option} '{}'", now.trim())), "new\n");
    }
    console.text("logcat -c; log -t A a; log -t B -p e b; log -t B c");
    assert_eq!(messages("-d"), "a\nb\nc\n");
    assert_eq!(messages("-d -s B:E"), "b\n");
    assert_eq!(messages("-d B:S"), "a\n");
    assert_eq!(messages("--regex='b|c' -m 1"), "b\n");
    assert_has(&console.text("logcat -d -b events"), "am_anr");
}

#[test]
fn what_a_release_does_not_know_is_refused() {
    for (api_level, options, reason) in [
        (23, "-v epoch", "Invalid parameter 'epoch'"),
        (23, "-b crash,main", "Unknown buffer"),
        (23, "-T 1700000000.000", "not in time format"),
        (33, "-T '01-01 09:00:00'", "not in time format"),
        (33, "-b nonsense", "Unknown buffer"),
        (33, "Tag:X", "Invalid filter"),
    ] {
        let (text, status) = Console::new(api_level).run(&format!("logcat -d {options}"));
        assert!(text.contains(reason) && status == 1, "{options}: {text}");
    }
}
