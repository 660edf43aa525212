//! Steps that can be taken again, on another phone and another day.
//!
//! The shared graph stores these in a format without field names, so no field may be skipped.

use serde::{Deserialize, Serialize};

use crate::locator::reachable;
use crate::{
    Action, ActionKind, CrashKind, Flags, Package, Point, Rect, Screen, Signature, WidgetLocator,
};

pub const REPLAY_FORMAT: u32 = 1;
const KEYCODE_BACK: u16 = 4;

/// The way to one crash. Launching the app comes first, and is not among the steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub format: u32,
    pub package: Package,
    pub signature: Signature,
    pub kind: CrashKind,
    pub error: String,
    pub steps: Vec<ReplayStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReplayStep {
    pub kind: ActionKind,
    /// Absent for Back, keys, and touches that hit no widget.
    pub selector: Option<WidgetLocator>,
    /// Where the finger lands: in the widget, or on the screen if there is no selector.
    pub at: Option<RelativePoint>,
    /// Where a swipe ends, measured like `at`.
    pub to: Option<RelativePoint>,
    /// What is typed, or the link that is opened.
    pub text: Option<String>,
    /// An `android.view.KeyEvent` key code, or a rotation's quarter turns.
    pub key: Option<u16>,
    /// The full class name of the activity acted on; empty where the phone did not say.
    pub activity: String,
    /// Such as `Tap Button "Save"`.
    pub words: String,
}

/// Across and down a rectangle, in parts of [`RelativePoint::WHOLE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RelativePoint(pub i32, pub i32);

impl RelativePoint {
    pub const WHOLE: i32 = 10_000;

    fn of(point: Point, frame: Rect) -> Self {
        // From the pixel's middle, so that rounding down leads back to the same pixel.
        let part = |at: i32, start: i32, length: i32| {
            let offset = f64::from(at) - f64::from(start) + 0.5;
            (offset * f64::from(Self::WHOLE) / f64::from(length.max(1))).round() as i32
        };
        Self(part(point.x, frame.left, frame.width()), part(point.y, frame.top, frame.height()))
    }

    pub fn within(self, frame: Rect) -> Point {
        let whole = f64::from(Self::WHOLE);
        frame.at(f64::from(self.0) / whole, f64::from(self.1) / whole)
    }
}

impl ReplayStep {
    pub fn back() -> Self {
        Self { key: Some(KEYCODE_BACK), ..Self::bare(&Action::Back) }
    }

    /// Whether this Back may have been meant for the soft keyboard. Release 0.1 left that open,
    /// and gave Back no key code.
    pub fn may_close_keyboard(&self) -> bool {
        self.kind == ActionKind::Back && self.key.is_none()
    }

    pub fn launch() -> Self {
        Self::bare(&Action::Launch)
    }

    fn bare(action: &Action) -> Self {
        let (selector, at, to, text, key, activity) = Default::default();
        Self { kind: action.kind(), selector, at, to, text, key, activity, words: action.words("") }
    }

    /// At least the bytes that it takes in the shared graph.
    pub fn size(&self) -> usize {
        let texts = self.text.iter().chain([&self.activity, &self.words]);
        64 + self.selector.as_ref().map_or(0, WidgetLocator::size)
            + texts.map(String::len).sum::<usize>()
    }

    /// `node` is the widget aimed at. Without one, it is the smallest that can take the touch.
    pub fn of(screen: &Screen<'_>, activity: &str, action: &Action, node: Option<usize>) -> Self {
        let (kind, landing) = (action.kind(), action.landing());
        let node = landing.and_then(|at| {
            let aimed = |&(index, _): &(usize, Rect)| node == Some(index);
            let under = || {
                reachable(screen, |node| node.bounds.contains(at))
                    .filter(|(_, frame)| frame.contains(at))
            };
            let able = if kind.is_swipe() { Flags::SCROLLABLE } else { Flags::INTERACTIVE };
            under().find(aimed).or_else(|| {
                under()
                    .filter(|&(index, _)| screen.nodes()[index].flags.intersects(able))
                    .min_by_key(|(_, frame)| frame.area())
            })
        });
        let frame = node.map_or(screen.size().rect(), |(_, frame)| frame);
        let target = node.map_or("the screen".to_owned(), |(index, _)| screen.describe(index));
        let (mut to, mut text, mut key) = (None, None, None);
        match action {
            Action::Swipe { to: end, .. } => to = Some(RelativePoint::of(*end, frame)),
            Action::Text { text: given, .. } | Action::Open { link: given } => {
                text = Some(given.clone())
            }
            Action::Key { code } => key = Some(*code),
            Action::Rotate { turns } => key = Some((*turns).into()),
            Action::Tap { .. } | Action::LongTap { .. } | Action::Launch => {}
            Action::Back => key = (!screen.shows_keyboard()).then_some(KEYCODE_BACK),
            Action::Pinch { .. } | Action::Background { .. } | Action::Network { .. } => {}
        }
        let words = action.words(&target);
        let selector = node.map(|(index, _)| WidgetLocator::of(screen, index));
        let at = landing.map(|at| RelativePoint::of(at, frame));
        Self { kind, selector, at, to, text, key, activity: activity.to_owned(), words }
    }

    /// This step on `screen`; absent if its widget is not there, or the step lacks a part.
    pub fn locate(&self, screen: &Screen<'_>) -> Option<Action> {
        let frame = match &self.selector {
            Some(selector) => selector.find(screen)?,
            None => screen.size().rect(),
        };
        let at = self.at.map(|spot| spot.within(frame));
        Some(match self.kind {
            ActionKind::Tap => Action::Tap { at: at? },
            ActionKind::LongTap => Action::LongTap { at: at? },
            ActionKind::SwipeUp
            | ActionKind::SwipeDown
            | ActionKind::SwipeLeft
            | ActionKind::SwipeRight => Action::Swipe { from: at?, to: self.to?.within(frame) },
            ActionKind::Text => Action::Text { at: at?, text: self.text.clone()? },
            ActionKind::Back => Action::Back,
            ActionKind::Key => Action::Key { code: self.key? },
            ActionKind::Launch => Action::Launch,
            ActionKind::Pinch => Action::Pinch { at: at?, spreads: false },
            ActionKind::Spread => Action::Pinch { at: at?, spreads: true },
            ActionKind::Rotate => Action::Rotate { turns: (self.key? % 4) as u8 },
            ActionKind::Open => Action::Open { link: self.text.clone()? },
            ActionKind::Background => Action::Background { kills: false },
            ActionKind::ProcessDeath => Action::Background { kills: true },
            ActionKind::NetworkOff => Action::Network { is_on: false },
            ActionKind::NetworkOn => Action::Network { is_on: true },
        })
    }
}
