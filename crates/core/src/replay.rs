//! Steps that can be taken again, on another phone and another day.
//!
//! The shared graph stores these in a format without field names, so no field may be skipped.

use serde::{Deserialize, Serialize};

use crate::{Action, ActionKind, CrashKind, Flags, Node, Package, Point, Rect, Screen, Signature};

pub const REPLAY_FORMAT: u32 = 1;
const MAX_LABEL_CHARS: usize = 200;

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

/// Finds a widget among those of its class and id: by its labels, or else by its position.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct WidgetLocator {
    pub class: String,
    pub id: String,
    /// The widget's text, or the first inside it. Empty for fields and lists, whose text changes.
    pub text: String,
    pub description: String,
    /// Counts the visible widgets of this class and id, from 0.
    pub index: u32,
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
        Self::bare(&Action::Back)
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
        let selector = self
            .selector
            .iter()
            .flat_map(|locator| [&locator.class, &locator.id, &locator.text, &locator.description]);
        let texts = selector.chain(&self.text).chain([&self.activity, &self.words]);
        64 + texts.map(String::len).sum::<usize>()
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
            Action::Tap { .. } | Action::LongTap { .. } | Action::Back | Action::Launch => {}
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

impl WidgetLocator {
    fn of(screen: &Screen<'_>, index: usize) -> Self {
        let node = &screen.nodes()[index];
        let (text, description) = labels(screen, index);
        let (class, id) = (node.class.to_owned(), node.id().into_owned());
        let selector = Self { class, id, text, description, index: 0 };
        let position = selector.kin(screen).position(|(other, _)| other == index);
        Self { index: position.unwrap_or(0) as u32, ..selector }
    }

    fn kin(&self, screen: &Screen<'_>) -> impl Iterator<Item = (usize, Rect)> {
        reachable(screen, |node| node.class == self.class && node.id() == self.id)
    }

    fn find(&self, screen: &Screen<'_>) -> Option<Rect> {
        let rank = |&(position, (index, _)): &(usize, (usize, Rect))| {
            let (text, description) = labels(screen, index);
            let distance = position.abs_diff(self.index as usize);
            (text != self.text, description != self.description, distance)
        };
        self.kin(screen).enumerate().min_by_key(rank).map(|(_, (_, frame))| frame)
    }
}

/// The wanted widgets that a finger can reach, with the part that it can reach.
fn reachable(
    screen: &Screen<'_>,
    is_wanted: impl Fn(&Node<'_>) -> bool,
) -> impl Iterator<Item = (usize, Rect)> {
    screen
        .front_nodes()
        .filter(move |(_, node)| node.is_visible() && is_wanted(node))
        .map(|(index, node)| (index, screen.reachable(node.bounds)))
        .filter(|(_, frame)| !frame.is_empty())
}

/// A widget's text and description.
fn labels(screen: &Screen<'_>, index: usize) -> (String, String) {
    let node = &screen.nodes()[index];
    let cut = |label: &str| label.chars().take(MAX_LABEL_CHARS).collect::<String>();
    let text = screen.nodes()[index..=index + node.descendants]
        .iter()
        .take_while(|inner| !inner.flags.intersects(Flags::SCROLLABLE | Flags::EDITABLE))
        .map(Node::public_text)
        .find(|text| !text.trim().is_empty());
    (cut(&text.unwrap_or_default()), cut(&node.description()))
}
