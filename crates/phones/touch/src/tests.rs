use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tapswarm_core::{Point, Size};

use crate::{Recording, RecordingError, Shape, turned};

const DISPLAY: Size = Size { width: 1000, height: 2000 };
const AXES: &str = "add device 1: /dev/input/event2
    ABS (0003): ABS_MT_POSITION_X : value 0, min 0, max 9999, fuzz 0, flat 0, resolution 0
                0036  : value 0, min 100, max 4099, fuzz 0, flat 0, resolution 0";

/// Frames are separated by `|`, and lie 300 ms apart. `x7` is a position, `i7` a tracking id, `s7`
/// a slot, `b1` the touch button, `m0` protocol A's end of a finger, and `k158` a key's release.
fn recording(prefix: &str, frames: &str) -> String {
    let mut text = String::new();
    for (number, frame) in (0..).zip(frames.split('|')) {
        for word in frame.split_whitespace().chain(["r0"]) {
            let value: i32 = word[1..].parse().unwrap();
            let (kind, code, value) = match &word[..1] {
                "k" => (1, value, 0),
                "b" => (1, 0x14a, value),
                "m" => (0, 2, 0),
                "r" => (0, 0, 0),
                "X" => (3, 0, value),
                "Y" => (3, 1, value),
                axis => (3, [0x35, 0x36, 0x39, 0x2f]["xyis".find(axis).unwrap()], value),
            };
            let time = 0.3 * f64::from(number);
            text += &format!("[ {time:.6}] {prefix}{kind:04x} {code:04x} {value:08x}\r\n");
        }
    }
    text
}

fn shapes(axes: &str, text: &str) -> Vec<Shape> {
    Recording::read(axes, text).unwrap().gestures.iter().map(|it| it.on(DISPLAY)).collect()
}

#[test]
fn each_protocol_gives_the_same_gestures() {
    let at = Point::new(300, 400);
    let expected = [
        Shape::Tap { at },
        Shape::LongTap { at },
        Shape::Swipe { from: at, to: Point::new(300, 100) },
        Shape::Key { code: 4 },
    ];
    for frames in [
        "i1 x300 y400 | i-1 | i2 | x305 | i-1 | i3 x300 | y100 | i-1 | k158",
        "x300 y400 m0 | m0 | x300 y400 m0 | x305 y400 m0 | | x300 y400 m0 | x300 y100 m0 | m0 | k158",
        "b1 X300 Y400 | b0 | b1 | X305 | b0 | b1 X300 | Y100 | b0 | k158",
    ] {
        assert_eq!(shapes("", &recording("", frames)), expected, "{frames}");
    }
}

#[test]
fn two_fingers_pinch_spread_or_scroll() {
    let start = "s0 i1 x400 y500 | s1 i2 x600 y500";
    let at = Point::new(500, 500);
    for (moves, shape) in [
        ("s0 x200 s1 x800", Shape::Spread { at }),
        ("s0 x480 s1 x520", Shape::Pinch { at }),
        ("s0 y900 s1 y900", Shape::Swipe { from: Point::new(400, 500), to: Point::new(400, 900) }),
    ] {
        let frames = format!("{start} | {moves} | s0 i-1 | s1 i-1");
        assert_eq!(shapes("", &recording("", &frames)), [shape]);
    }
}

#[test]
fn axes_are_scaled_and_a_sensor_between_the_lines_changes_nothing() {
    let touches = recording("/dev/input/event2: ", "i1 x5000 y1100 | i-1");
    let sensor = recording("/dev/input/event7: ", "X9 Y9");
    let mixed: String = touches.lines().map(|line| format!("{line}\n{sensor}")).collect();
    for text in [mixed, recording("", "i1 x5000 y1100 | i-1")] {
        assert_eq!(shapes(AXES, &text), [Shape::Tap { at: Point::new(500, 500) }]);
    }
}

#[test]
fn the_top_right_corner_is_the_top_left_one_after_a_quarter_turn() {
    let corners = [0, 1, 2, 3].map(|turns| turned(Point::new(999, 0), DISPLAY, turns).into());
    assert_eq!(corners as [[i32; 2]; 4], [[999, 0], [0, 0], [0, 1999], [1999, 999]]);
}

#[test]
fn what_is_missing_is_named() {
    let error = |text: &str| Recording::read("", text).unwrap_err();
    assert_eq!(error("hello"), RecordingError::Foreign);
    assert_eq!(error(AXES), RecordingError::NoEvents);
    assert_eq!(error(&recording("", "X1 Y1")), RecordingError::NoTouches);
    assert_eq!(error(&recording("", "i1 x1 y1")), RecordingError::Unfinished);
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn real_recordings_give_a_gesture_for_each_lift_of_the_last_finger() {
    let read = |name: &str| {
        let path = tapswarm_testkit::corpus().join(format!("device-output/getevent/{name}.txt"));
        Recording::read("", &fs::read_to_string(path).unwrap())
    };
    // Counted in the files: releases of BTN_TOUCH, or else of a tracking id, and releases of keys.
    for (name, gestures) in [
        ("3m_events", 1),
        ("lt_emulator", 28 + 20),
        ("lt_mtk", 5),
        ("lt_synaptics", 1),
        ("lt_truncated", 16),
        ("lt_virtio", 4),
        ("lt_xiaomi", 12),
        ("t_A_single_device", 1),
        ("t_B_multitouch_long", 138),
        ("t_B_sensors_interleaved", 6),
        ("t_B_short", 20),
    ] {
        assert_eq!(read(name).map(|it| it.gestures.len()), Ok(gestures), "{name}");
    }
    assert_eq!(read("3m_p").unwrap_err(), RecordingError::NoEvents);
    assert_eq!(read("nsgamescriptor").unwrap_err(), RecordingError::Unfinished);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn any_events_land_on_the_display(
        frames in "(([xyisXY]-?[0-9]{1,9}|b[01]|m0|\\|) ){0,60}",
    ) {
        let gestures = Recording::read(AXES, &recording("", &frames)).map(|it| it.gestures);
        for gesture in gestures.unwrap_or_default() {
            let landing = gesture.on(DISPLAY).action().landing();
            prop_assert!(landing.is_some_and(|at| DISPLAY.rect().contains(at)));
        }
    }
}
