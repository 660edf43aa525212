//! The output of `getevent`, and its gestures on a display.

#![no_main]

use tapswarm_core::Size;
use tapswarm_touch::{Recording, Shape, turned};

const DISPLAY: Size = Size { width: 1080, height: 2400 };
const SIDEWAYS: Size = Size { width: DISPLAY.height, height: DISPLAY.width };

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    let Ok(Recording { gestures, .. }) = Recording::read("", &text) else { return };
    assert!(!gestures.is_empty());
    for gesture in &gestures {
        let was_held = gesture.times.is_some_and(|(began, ended)| began < ended);
        assert!(was_held || !matches!(gesture.shape, Shape::LongTap { .. }), "{gesture:?}");
        for (turns, display) in (0..).zip([DISPLAY, SIDEWAYS, DISPLAY, SIDEWAYS]) {
            let action = gesture.on(DISPLAY).map(|at| turned(at, DISPLAY, turns)).action();
            let is_on_display = action.landing().is_none_or(|at| display.rect().contains(at));
            assert!(is_on_display || gesture.axes.is_none(), "{gesture:?}");
        }
    }
    let through_a_terminal = Recording::read("", &text.replace('\n', "\r\n")).unwrap();
    assert_eq!(through_a_terminal.gestures, gestures);
});
