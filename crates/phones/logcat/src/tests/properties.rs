//! Seeded properties: any input is safe, and neither batching nor interleaving changes a crash.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::anr::dropbox_entry;
use super::logs::*;
use crate::{LogReader, read_log, time_of, with_anr_trace};

/// Pieces that the readers look for, and characters of several bytes to put beside them.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r\n", " ", "\t", ":", ": ", "(", ")", "[", "]", "[ ", " ]", "{", "}", ",", ".", "/",
    "$", "'", "\"", "#", "-", "+", "é", "架", "🫙", "\u{a0}", "\u{1b}[", "\0", "E/", "E(", " E ",
    "at ", " pc ", "99999999999999999999", "4242", "03-09 14:05:06.250 ", "Caused by: ",
    "Suppressed: ", "FATAL EXCEPTION:", "Process: a.b, PID: ", "*** *** *** ***", "pid: 1 >>> ",
    "Crash type: 'java'", "Crash type: 'anr'", "ANR in a.b", "// CRASH: a.b (pid 1)", "\"main\" ",
    "Fatal signal 6 (SIGABRT)", "am_crash: [", " (offset ", "java.lang.StackOverflowError",
];

fn reports() -> Vec<Entry> {
    let other_trace = trace("java.lang.Error: jam", &["com.other.Jar.open"]);
    vec![
        fatal(APP, 4242, TRACE),
        fatal("com.other", 5000, &other_trace),
        tombstone(4300, SEGV, BACKTRACE),
        anr_block(4400, INPUT_REASON),
        Entry { tid: 4250, ..Entry::new(4242, "System.err", other_trace) },
    ]
}

fn busy_log() -> String {
    let notices = [fatal_signal(4300), am_anr(4400, INPUT_REASON), am_crash(4242), died(4242)];
    log(&[&notices[..2], &reports(), &notices[2..]].concat())
}

fn mutated(text: String) -> impl Strategy<Value = String> {
    vec((any::<Index>(), 0..60usize, select(PIECES)), 1..24).prop_map(move |edits| {
        let mut text = text.clone();
        for (place, removed, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            let end = text.floor_char_boundary(start + removed.saturating_sub(30));
            text.replace_range(start..end, piece);
        }
        text
    })
}

fn any_log() -> impl Strategy<Value = String> {
    let unprefixed: Vec<_> = reports().into_iter().map(|entry| entry.text).collect();
    prop_oneof![
        vec(any::<u8>(), 0..400).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
        vec(select(PIECES), 0..200).prop_map(|pieces| pieces.concat()),
        mutated(busy_log()),
        mutated(unprefixed.join("\n")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_log_is_read_and_a_flush_leaves_nothing_open(text in any_log()) {
        let mut reader = LogReader::new();
        for line in text.lines() {
            time_of(line);
            reader.push(line);
        }
        reader.flush();
        prop_assert!(!reader.is_mid_report());
        prop_assert_eq!(reader.flush(), []);
    }

    #[test]
    fn any_drop_box_leaves_an_anr_its_reason(dropbox in mutated(dropbox_entry(4400, "a.B.c(B:1)"))) {
        let anr = only_crash(&log(&[anr_block(4400, INPUT_REASON)]));
        let traced = with_anr_trace(anr.clone(), Some(4400), &dropbox);
        prop_assert!(traced.stack.starts_with(&anr.stack));
        prop_assert_eq!(traced.message, anr.message);
    }

    #[test]
    fn line_endings_do_not_matter(text in any_log()) {
        prop_assert_eq!(read_log(&text.replace('\n', "\r\n")), read_log(&text));
    }

    /// A follower flushes a quiet log at once unless the reader is in the middle of a report.
    #[test]
    fn batches_do_not_matter(text in any_log(), batch in 1..12usize) {
        let mut reader = LogReader::new();
        let mut events = Vec::new();
        for lines in text.lines().collect::<Vec<_>>().chunks(batch) {
            events.extend(lines.iter().flat_map(|line| reader.push(line)));
            if !reader.is_mid_report() {
                events.extend(reader.flush());
            }
        }
        events.extend(reader.flush());
        prop_assert_eq!(events, read_log(&text));
    }

    #[test]
    fn interleaving_does_not_matter(turns in vec(any::<Index>(), 64)) {
        let mut writers: Vec<_> = reports().iter().map(|entry| entry.lines().into_iter()).collect();
        let mut lines = Vec::new();
        for turn in turns {
            lines.extend(turn.get_mut(&mut writers).next());
        }
        lines.extend(writers.into_iter().flatten());
        let sorted = |text: &str| {
            let mut found = crashes(text);
            found.sort_by_key(|crash| crash.signature);
            found
        };
        let apart = sorted(&log(&reports()));
        prop_assert_eq!(apart.len(), 4);
        prop_assert_eq!(sorted(&lines.join("\n")), apart);
    }

    #[test]
    fn a_log_that_stops_anywhere_has_no_more_crashes_than_the_whole(end in any::<Index>()) {
        let text = busy_log();
        let lines: Vec<_> = text.lines().collect();
        let found = crashes(&lines[..end.index(lines.len())].join("\n"));
        prop_assert!(found.len() <= crashes(&text).len(), "{found:#?}");
    }
}
