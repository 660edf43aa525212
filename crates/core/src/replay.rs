//! Steps that can be taken again, on another phone and another day.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::locator::reachable;
use crate::packed::{pack, unpack};
use crate::{
    Action, ActionKind, CrashKind, Fit, Flags, Hasher, INTENT_SCHEME, Label, Package, PhoneKind,
    Point, Rect, Screen, ScreenMark, Signature, StepKey, WidgetLocator,
};

/// The newest that is read. Format 2 adds double taps, and links that are whole intents.
pub const REPLAY_FORMAT: u32 = 2;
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
    /// The names of the scripts that ran in its campaign, such as a login.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scripts: Vec<String>,
    /// The kinds of phone on which the crash has happened, and those on which these steps did not
    /// bring it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub happens_on: Vec<PhoneKind>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_on: Vec<PhoneKind>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(remote = "Self")]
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
    /// Absent for a launch or a link, and from release 0.1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<ScreenMark>,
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

impl Replay {
    /// The oldest format that holds these steps, so that earlier releases read all they can.
    pub fn format_for(steps: &[ReplayStep]) -> u32 {
        let is_new = |step: &ReplayStep| match (step.kind, &step.text) {
            (ActionKind::Open, Some(link)) => link.starts_with(INTENT_SCHEME),
            (kind, _) => kind == ActionKind::DoubleTap,
        };
        if steps.iter().any(is_new) { 2 } else { 1 }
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
        Self {
            kind: action.kind(),
            selector,
            at,
            to,
            text,
            key,
            activity,
            words: action.words(""),
            screen: None,
        }
    }

    /// The same for the same widget, whatever is typed and wherever the finger lands.
    pub fn identity(&self) -> StepKey {
        let start = Hasher::new("step").text(self.kind.into_str());
        let whole = match &self.selector {
            Some(WidgetLocator { class, id, text, description, index, .. }) => {
                let widget = start.text(class).text(id);
                // A field's label is what was last typed into it.
                match self.kind == ActionKind::Text || (text.is_empty() && description.is_empty()) {
                    true => widget.number((*index).into()),
                    false => widget.number(Label::hash(&format!("{text} {description}")).into()),
                }
            }
            None => {
                let RelativePoint(x, y) = self.at.unwrap_or(RelativePoint(0, 0));
                let place = start.number(x as u64).number(y as u64);
                place.number(self.key.unwrap_or(0).into()).text(self.text.as_deref().unwrap_or(""))
            }
        };
        StepKey(whole.finish())
    }

    /// At least the bytes that it takes in the shared graph.
    pub fn size(&self) -> usize {
        let texts = self.text.iter().chain([&self.activity, &self.words]);
        128 + self.selector.as_ref().map_or(0, WidgetLocator::size)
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
            Action::Swipe { to: end, .. } | Action::DoubleTap { then: end, .. } => {
                to = Some(RelativePoint::of(*end, frame))
            }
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
        let screen = (!matches!(kind, ActionKind::Launch | ActionKind::Open))
            .then(|| ScreenMark::of(screen));
        Self { kind, selector, at, to, text, key, activity: activity.to_owned(), words, screen }
    }

    /// This step on `screen`; absent if its widget is not there, or the step lacks a part.
    pub fn locate(&self, screen: &Screen<'_>) -> Option<(Action, Fit)> {
        self.find(screen).map(|(action, _, fit)| (action, fit))
    }

    /// The step as it comes out on `screen`, which may have another widget in its place.
    pub fn as_taken_on(&self, screen: &Screen<'_>) -> Option<Self> {
        let (action, node, _) = self.find(screen)?;
        let Self { selector, words, screen: mark, .. } =
            Self::of(screen, &self.activity, &action, node);
        let same = Self { screen: self.screen.and(mark), ..self.clone() };
        Some(if node.is_some() { Self { selector, words, ..same } } else { same })
    }

    /// A double tap's first touch alone. Its words are put right by [`Self::as_taken_on`].
    pub fn as_single_tap(&self) -> Self {
        Self { kind: ActionKind::Tap, to: None, ..self.clone() }
    }

    /// Like [`Self::locate`], with the index of the widget's node.
    pub fn find(&self, screen: &Screen<'_>) -> Option<(Action, Option<usize>, Fit)> {
        let Some(selector) = &self.selector else {
            let fit = if self.at.is_some() { Fit::Unnamed } else { Fit::Own };
            return Some((self.action_in(screen.size().rect())?, None, fit));
        };
        let ((node, frame), fit) = selector.find(screen, self.screen)?;
        let action = self.action_in(frame)?;
        let is_in_vain =
            matches!(action, Action::DoubleTap { then, .. } if !has_twin_at(screen, node, then));
        Some((action, Some(node), if is_in_vain { Fit::Position } else { fit }))
    }

    fn action_in(&self, frame: Rect) -> Option<Action> {
        let at = self.at.map(|spot| spot.within(frame));
        Some(match self.kind {
            ActionKind::Tap => Action::Tap { at: at? },
            ActionKind::DoubleTap => Action::DoubleTap { at: at?, then: self.to?.within(frame) },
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

/// Whether the widget itself is at `point`, or another child of its parent, as a list's next row is.
fn has_twin_at(screen: &Screen<'_>, widget: usize, point: Point) -> bool {
    let parent = screen.nodes()[widget].parent;
    reachable(screen, |node| node.parent == parent).any(|(_, frame)| frame.contains(point))
}

impl Serialize for ReplayStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Self::serialize(self, serializer);
        }
        let Self { kind, selector, at, to, text, key, activity, words, screen } = self;
        (kind, selector, at, to, text, key, activity, pack(words, screen.as_ref()))
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ReplayStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        let (kind, selector, at, to, text, key, activity, packed) =
            Deserialize::deserialize(deserializer)?;
        let (words, screen) = unpack(packed);
        Ok(Self { kind, selector, at, to, text, key, activity, words, screen })
    }
}
