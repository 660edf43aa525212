//! Traces are stored: `format-1.jsonl` and `format-2.jsonl` must stay readable as they are.

use std::io::{self, BufReader, Read};

use crate::trace::{
    EndReason, MAX_RECORD_BYTES, Record, TRACE_FORMAT, TraceError, TraceReader, format_for,
};
use crate::{Flags, Rect};

const FORMAT_1: &str = include_str!("format-1.jsonl");
const FORMAT_2: &str = include_str!("format-2.jsonl");

fn line(index: usize) -> &'static str {
    FORMAT_1.split_inclusive('\n').nth(index).unwrap()
}

fn read(bytes: &[u8]) -> Result<Vec<Record>, TraceError> {
    let (header, records) = TraceReader::open(bytes)?;
    [Ok(Record::Header(header))].into_iter().chain(records).collect()
}

fn whole() -> Vec<Record> {
    read(FORMAT_1.as_bytes()).unwrap()
}

#[test]
fn each_format_is_written_back_byte_for_byte_and_is_the_one_for_its_phone() {
    for text in [FORMAT_1, FORMAT_2] {
        let records = read(text.as_bytes()).unwrap();
        let lines = records.iter().map(|record| serde_json::to_string(record).unwrap() + "\n");
        assert_eq!(lines.collect::<String>(), text);
        let (header, _) = TraceReader::open(text.as_bytes()).unwrap();
        assert_eq!(header.format, format_for(&header.phone));
    }
}

#[test]
fn format_1_has_every_kind_of_record() {
    // No wildcard, so that a new kind cannot be forgotten.
    let place = |record: &Record| match record {
        Record::Header(_) => 0,
        Record::Ready(_) => 1,
        Record::Screen(_) => 2,
        Record::Step(_) => 3,
        Record::Crash(_) => 4,
        Record::Incident(_) => 5,
        Record::Score(_) => 6,
        Record::Model(_) => 7,
        Record::Triage(_) => 8,
        Record::Script(_) => 9,
        Record::Rules(_) => 10,
        Record::Routine(_) => 11,
        Record::Regression(_) => 12,
        Record::Coverage(_) => 13,
        Record::End(_) => 14,
        Record::Code(_)
        | Record::Unsupported(_)
        | Record::Finding(_)
        | Record::Aim(_)
        | Record::Entered(_) => {
            unreachable!("these came after release 0.1")
        }
    };
    let mut places: Vec<_> = whole().iter().map(place).collect();
    places.dedup();
    assert_eq!(places, Vec::from_iter(0..=14));
}

#[test]
fn stored_numbers_and_names_keep_their_meaning() {
    let Record::Screen(screen) = &whole()[2] else { panic!("the third record is a screen") };
    let field = &screen.layout.widgets[0];
    assert_eq!(field.bounds, Rect { left: 10, top: 200, right: 300, bottom: 400 });
    assert_eq!(
        field.flags,
        Flags::CLICKABLE | Flags::LONG_CLICKABLE | Flags::EDITABLE | Flags::FOCUSED
    );
    let bits = "CLICKABLE LONG_CLICKABLE CHECKABLE SCROLLABLE EDITABLE PASSWORD DISABLED CHECKED \
                SELECTED FOCUSED HIDDEN";
    for (bit, name) in bits.split(' ').enumerate() {
        assert_eq!(Flags::from_name(name).unwrap().bits(), 1 << bit, "{name}");
    }
    let reasons = [EndReason::Budget, EndReason::Released, EndReason::Failed];
    assert_eq!(serde_json::to_string(&reasons).unwrap(), r#"["budget","released","failed"]"#);
}

#[test]
fn a_trace_that_is_torn_at_any_byte_keeps_its_whole_records() {
    let (bytes, records) = (FORMAT_1.as_bytes(), whole());
    for end in 0..bytes.len() {
        // A record is whole once only its newline is missing.
        match bytes[..=end].iter().filter(|&&byte| byte == b'\n').count() {
            0 => assert!(matches!(read(&bytes[..end]), Err(TraceError::NoHeader)), "{end}"),
            count => assert_eq!(read(&bytes[..end]).unwrap(), records[..count], "{end}"),
        }
    }
}

#[test]
fn blank_lines_carriage_returns_and_added_keys_are_accepted() {
    let text = FORMAT_1.replace("{\"type\"", "{\"added\":[1],\"type\"").replace('\n', "\r\n\r\n");
    assert_eq!(read(text.as_bytes()).unwrap(), whole());
}

#[test]
fn a_bad_line_is_named_and_reading_goes_on() {
    for bad in [&b"{\"type\":\"step\""[..], b"{\"type\":\"wink\"}", b"\xff\0\0"] {
        let bytes = [line(0).as_bytes(), b"\n", bad, b"\n", line(1).as_bytes()].concat();
        let results: Vec<_> = TraceReader::open(&bytes[..]).unwrap().1.collect();
        let is_expected =
            matches!(results[..], [Err(TraceError::Record { line: 3, .. }), Ok(Record::Ready(_))]);
        assert!(is_expected, "{results:?}");
    }
}

#[test]
fn a_line_beyond_the_limit_is_one_error_and_later_lines_keep_their_numbers() {
    let long = io::repeat(b'x').take(MAX_RECORD_BYTES + 10);
    let rest = format!("\n{}bad\n", line(1));
    let input = BufReader::new(line(0).as_bytes().chain(long).chain(rest.as_bytes()));
    let results: Vec<_> = TraceReader::open(input).unwrap().1.collect();
    let is_expected = matches!(
        results[..],
        [Err(TraceError::TooLong { line: 2 }), Ok(_), Err(TraceError::Record { line: 4, .. })]
    );
    assert!(is_expected, "{results:?}");
}

#[test]
fn endless_input_is_refused_at_the_limit() {
    let opened = TraceReader::open(BufReader::new(io::repeat(0)));
    assert!(matches!(opened, Err(TraceError::TooLong { line: 1 })));
}

#[test]
fn a_newer_format_is_refused_whether_or_not_its_header_still_fits() {
    let newer = TRACE_FORMAT + 1;
    let format = format!("\"format\":{newer}");
    for text in [FORMAT_1.replace("\"format\":1", &format), format!("{{{format},\"new\":1}}\n")] {
        let error = read(text.as_bytes()).unwrap_err();
        assert!(matches!(error, TraceError::NewerFormat(found) if found == newer), "{error}");
    }
}

#[test]
fn a_trace_starts_with_its_header() {
    assert!(matches!(read(line(1).as_bytes()), Err(TraceError::NoHeader)));
    assert!(matches!(read(b"notes\n"), Err(TraceError::Record { line: 1, .. })));
}
