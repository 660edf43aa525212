//! One line of `getevent`, with or without `-l`, `-t` and `-p`.

use std::ops::RangeInclusive;
use std::time::Duration;

// From Linux's `input-event-codes.h`.
pub(crate) const SYN: u16 = 0;
pub(crate) const KEY: u16 = 1;
pub(crate) const ABS: u16 = 3;
pub(crate) const SYN_REPORT: u16 = 0;
pub(crate) const SYN_MT_REPORT: u16 = 2;
pub(crate) const SYN_DROPPED: u16 = 3;
pub(crate) const BTN_TOUCH: u16 = 0x14a;
pub(crate) const ABS_X: u16 = 0;
pub(crate) const ABS_Y: u16 = 1;
pub(crate) const MT_SLOT: u16 = 0x2f;
pub(crate) const MT_TOUCH_MAJOR: u16 = 0x30;
pub(crate) const MT_X: u16 = 0x35;
pub(crate) const MT_Y: u16 = 0x36;
pub(crate) const MT_TRACKING_ID: u16 = 0x39;
pub(crate) const MT_PRESSURE: u16 = 0x3a;

/// A phone's buttons: Linux's code and label, and Android's key code. Letters are left out, since
/// they could spell a password.
pub(crate) const BUTTONS: [(u16, &str, u16); 9] = [
    (28, "KEY_ENTER", 66),
    (102, "KEY_HOME", 3),
    (114, "KEY_VOLUMEDOWN", 25),
    (115, "KEY_VOLUMEUP", 24),
    (116, "KEY_POWER", 26),
    (139, "KEY_MENU", 82),
    (158, "KEY_BACK", 4),
    (172, "KEY_HOMEPAGE", 3),
    (580, "KEY_APPSELECT", 187),
];

const LABELS: [(&str, u16); 15] = [
    ("EV_SYN", SYN),
    ("EV_KEY", KEY),
    ("EV_ABS", ABS),
    ("SYN_REPORT", SYN_REPORT),
    ("SYN_MT_REPORT", SYN_MT_REPORT),
    ("SYN_DROPPED", SYN_DROPPED),
    ("BTN_TOUCH", BTN_TOUCH),
    ("ABS_X", ABS_X),
    ("ABS_Y", ABS_Y),
    ("ABS_MT_SLOT", MT_SLOT),
    ("ABS_MT_TOUCH_MAJOR", MT_TOUCH_MAJOR),
    ("ABS_MT_POSITION_X", MT_X),
    ("ABS_MT_POSITION_Y", MT_Y),
    ("ABS_MT_TRACKING_ID", MT_TRACKING_ID),
    ("ABS_MT_PRESSURE", MT_PRESSURE),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Event {
    pub(crate) time: Option<Duration>,
    pub(crate) kind: u16,
    pub(crate) code: u16,
    pub(crate) value: i32,
}

pub(crate) enum Line<'a> {
    /// The axes that follow are this device's.
    Device(&'a str),
    Axis(u16, RangeInclusive<i32>),
    /// The device is empty where `getevent` was given only one.
    Event(&'a str, Event),
}

impl<'a> Line<'a> {
    /// Absent for any other line, and for one that was cut short.
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        if let Some(rest) = line.strip_prefix("add device ") {
            return Some(Self::Device(rest.split_once(": ")?.1));
        }
        if let Some((head, figures)) = line.split_once(": value ") {
            let figure = |name| {
                figures.split(", ").find_map(|figure| figure.strip_prefix(name)?.parse().ok())
            };
            let axis = code(head.split_whitespace().next_back()?)?;
            return Some(Self::Axis(axis, figure("min ")?..=figure("max ")?));
        }
        let (time, rest) = match line.strip_prefix('[') {
            Some(timed) => timed.split_once(']').map(|(time, rest)| (seconds(time), rest))?,
            None => (None, line),
        };
        let (device, rest) = rest.split_once(": ").unwrap_or(("", rest));
        let mut words = rest.split_whitespace();
        let (kind, code) = (code(words.next()?)?, code(words.next()?)?);
        let value = match words.next()? {
            "UP" => 0,
            "DOWN" => 1,
            digits if digits.len() == 8 => u32::from_str_radix(digits, 16).ok()?.cast_signed(),
            _ => return None,
        };
        Some(Self::Event(device.trim(), Event { time, kind, code, value }))
    }
}

fn code(word: &str) -> Option<u16> {
    let labels = LABELS.into_iter().chain(BUTTONS.map(|(code, label, _)| (label, code)));
    let labelled = labels.into_iter().find(|(label, _)| *label == word).map(|(_, code)| code);
    labelled.or_else(|| u16::from_str_radix(word, 16).ok().filter(|_| word.len() == 4))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
