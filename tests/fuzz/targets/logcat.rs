//! A log, then the drop box's ANR traces, then a mapping file.

#![no_main]

use tapswarm_logcat::{LogEvent, LogReader, Mapping, read_log, time_of, with_anr_trace};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [log, dropbox, mapping] = tapswarm_fuzz::texts(input);
    let events = read_log(&log);
    assert_eq!(follow(&log), events);

    let mapping = Mapping::parse(mapping.as_bytes()).ok();
    for event in events {
        let LogEvent::Crash { crash, pid } = event else { continue };
        assert!(!crash.package.contains(':'), "{crash:?}");
        let traced = with_anr_trace(crash.clone(), pid, &dropbox);
        assert_eq!((traced.kind, &traced.message), (crash.kind, &crash.message));
        if let Some(mapping) = &mapping {
            let retraced = mapping.retrace(traced);
            assert_eq!((retraced.kind, retraced.package), (crash.kind, crash.package));
        }
    }
});

/// As a campaign does on a quiet phone: it flushes whenever no report is open.
fn follow(log: &str) -> Vec<LogEvent> {
    let (mut reader, mut events) = (LogReader::new(), Vec::new());
    for line in log.lines() {
        time_of(line);
        events.extend(reader.push(line));
        if !reader.is_mid_report() {
            events.extend(reader.flush());
        }
    }
    events.extend(reader.flush());
    assert!(!reader.is_mid_report() && reader.flush().is_empty());
    events
}
