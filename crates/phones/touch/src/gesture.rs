//! Tells what kind of gesture a contact was, and where on the display.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;
use tapswarm_core::{Action, Point, Size};

use crate::panel::{Contact, Finger};

/// Android's default before version 12, which shortened it to 400 ms.
const LONG_PRESS: Duration = Duration::from_millis(500);
/// Android's touch slop of 8 dp is about this part of a phone's width.
const SLOP_SHARE: f64 = 1.0 / 48.0;
/// Two fingers whose distance changes less than this move together.
const PINCH_RATIO: f64 = 1.15;
const KEYCODE_BACK: u16 = 4;

/// What a panel reports from edge to edge, which need not be pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axes {
    pub x: RangeInclusive<i32>,
    pub y: RangeInclusive<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gesture {
    /// When it began and ended, since the phone started; absent without `getevent -t`.
    pub times: Option<(Duration, Duration)>,
    pub shape: Shape,
    /// Of its device, where the recording gives them.
    pub axes: Option<Axes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Tap {
        at: Point,
    },
    LongTap {
        at: Point,
    },
    Swipe {
        from: Point,
        to: Point,
    },
    Pinch {
        at: Point,
    },
    Spread {
        at: Point,
    },
    /// Android's key code.
    Key {
        code: u16,
    },
}

impl Shape {
    /// `width` is the panel's, in its own units.
    pub(crate) fn of(contact: &Contact, width: f64) -> Option<Self> {
        let distance =
            |a: Point, b: Point| f64::from(a.x.abs_diff(b.x)).hypot(f64::from(a.y.abs_diff(b.y)));
        let slop = width * SLOP_SHARE;
        if let [first, second, ..] = &contact.fingers[..] {
            let (before, after) =
                (distance(first.from, second.from), distance(first.to, second.to));
            let (a, b) = (first.from, second.from);
            let at = Point::new(a.x.midpoint(b.x), a.y.midpoint(b.y));
            if after > (before * PINCH_RATIO).max(before + slop) {
                return Some(Self::Spread { at });
            } else if before > (after * PINCH_RATIO).max(after + slop) {
                return Some(Self::Pinch { at });
            }
        }
        let &Finger { from, to, .. } = contact.fingers.first()?;
        Some(match contact.times {
            _ if distance(from, to) > slop => Self::Swipe { from, to },
            Some((began, ended)) if ended.saturating_sub(began) >= LONG_PRESS => {
                Self::LongTap { at: from }
            }
            _ => Self::Tap { at: from },
        })
    }

    pub fn map(self, place: impl Fn(Point) -> Point) -> Self {
        match self {
            Self::Tap { at } => Self::Tap { at: place(at) },
            Self::LongTap { at } => Self::LongTap { at: place(at) },
            Self::Swipe { from, to } => Self::Swipe { from: place(from), to: place(to) },
            Self::Pinch { at } => Self::Pinch { at: place(at) },
            Self::Spread { at } => Self::Spread { at: place(at) },
            Self::Key { .. } => self,
        }
    }

    pub fn action(self) -> Action {
        match self {
            Self::Tap { at } => Action::Tap { at },
            Self::LongTap { at } => Action::LongTap { at },
            Self::Swipe { from, to } => Action::Swipe { from, to },
            Self::Pinch { at } => Action::Pinch { at, spreads: false },
            Self::Spread { at } => Action::Pinch { at, spreads: true },
            Self::Key { code: KEYCODE_BACK } => Action::Back,
            Self::Key { code } => Action::Key { code },
        }
    }
}

impl Gesture {
    /// In the pixels of `display`, in its natural orientation. Without axes it is in them already.
    pub fn on(&self, display: Size) -> Shape {
        let Some(Axes { x, y }) = &self.axes else { return self.shape };
        let share = |at: i32, range: &RangeInclusive<i32>| {
            let (least, most) = (f64::from(*range.start()), f64::from(*range.end()));
            (f64::from(at).min(most).max(least) - least) / (most - least + 1.0).max(1.0)
        };
        self.shape.map(|at| display.rect().at(share(at.x, x), share(at.y, y)))
    }
}

/// A pixel of the natural orientation, on a display with Android's rotation of `turns`.
pub fn turned(at: Point, natural: Size, turns: u8) -> Point {
    let mirrored = |at: i32, length: i32| length.saturating_sub(1).saturating_sub(at);
    let (back_x, back_y) = (mirrored(at.x, natural.width), mirrored(at.y, natural.height));
    match turns % 4 {
        0 => at,
        1 => Point::new(at.y, back_x),
        2 => Point::new(back_x, back_y),
        _ => Point::new(back_y, at.x),
    }
}
