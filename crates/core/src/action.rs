//! What a phone can be told to do.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::Point;

/// Starting the app takes about as long as five other actions, and is charged so.
pub const LAUNCH_COST: u64 = 5;
/// How far each finger of a pinch gets from its middle, in pixels.
pub const PINCH_REACH: i32 = 160;
/// A link that starts so spells out a whole intent, such as a share, as `Intent.parseUri` reads it.
pub const INTENT_SCHEME: &str = "intent:";

/// One action, in final coordinates.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Action {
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
    /// Focuses the field at `at` and replaces its content.
    Text {
        at: Point,
        text: String,
    },
    Back,
    /// An `android.view.KeyEvent` key code.
    Key {
        code: u16,
    },
    /// Stops the app if it runs, then starts it afresh. Its data is kept.
    Launch,
    /// Two fingers, on either side of `at`, that spread or close.
    Pinch {
        at: Point,
        spreads: bool,
    },
    /// Turns the display to this many quarter turns from its natural orientation.
    Rotate {
        turns: u8,
    },
    /// Opens a deep link in the app.
    Open {
        link: String,
    },
    /// Goes to the home screen and back to the app, whose process may be killed meanwhile.
    Background {
        kills: bool,
    },
    /// Turns Wi-Fi and mobile data off, or back to how they were.
    Network {
        is_on: bool,
    },
    /// A tap, and another before the app has answered it: on the same spot, or on another row.
    DoubleTap {
        at: Point,
        then: Point,
    },
}

/// An action without its coordinates. Swipes are named by the finger's direction. Each name is
/// part of an [`crate::ActionId`], and so can never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum ActionKind {
    Tap,
    LongTap,
    SwipeUp,
    SwipeDown,
    SwipeLeft,
    SwipeRight,
    Text,
    Back,
    Key,
    Launch,
    Pinch,
    Spread,
    Rotate,
    Open,
    Background,
    ProcessDeath,
    NetworkOff,
    NetworkOn,
    DoubleTap,
}

impl Action {
    pub fn kind(&self) -> ActionKind {
        match self {
            Self::Tap { .. } => ActionKind::Tap,
            Self::LongTap { .. } => ActionKind::LongTap,
            Self::Swipe { from, to } => ActionKind::of_swipe(*from, *to),
            Self::Text { .. } => ActionKind::Text,
            Self::Back => ActionKind::Back,
            Self::Key { .. } => ActionKind::Key,
            Self::Launch => ActionKind::Launch,
            Self::Pinch { spreads: false, .. } => ActionKind::Pinch,
            Self::Pinch { spreads: true, .. } => ActionKind::Spread,
            Self::Rotate { .. } => ActionKind::Rotate,
            Self::Open { .. } => ActionKind::Open,
            Self::Background { kills: false } => ActionKind::Background,
            Self::Background { kills: true } => ActionKind::ProcessDeath,
            Self::Network { is_on: false } => ActionKind::NetworkOff,
            Self::Network { is_on: true } => ActionKind::NetworkOn,
            Self::DoubleTap { .. } => ActionKind::DoubleTap,
        }
    }

    /// Gives typing its text. Any other action stays as it is, and `text` is not called.
    pub fn typing(self, text: impl FnOnce() -> String) -> Self {
        if let Self::Text { at, .. } = self { Self::Text { at, text: text() } } else { self }
    }

    /// Where the finger lands, for actions that touch the screen.
    pub fn landing(&self) -> Option<Point> {
        match self {
            Self::Tap { at } | Self::LongTap { at } | Self::Text { at, .. } => Some(*at),
            Self::Swipe { from: at, .. } | Self::Pinch { at, .. } => Some(*at),
            Self::DoubleTap { at, .. } => Some(*at),
            Self::Back | Self::Key { .. } | Self::Launch | Self::Rotate { .. } => None,
            Self::Open { .. } | Self::Background { .. } | Self::Network { .. } => None,
        }
    }

    /// What puts the phone back as it was, for actions that change the phone itself.
    pub fn undoing(&self) -> Option<Self> {
        match self {
            Self::Rotate { .. } => Some(Self::Rotate { turns: 0 }),
            Self::Network { .. } => Some(Self::Network { is_on: true }),
            Self::Tap { .. } | Self::LongTap { .. } | Self::Swipe { .. } | Self::Back => None,
            Self::Text { .. } | Self::Key { .. } | Self::Launch | Self::Pinch { .. } => None,
            Self::Open { .. } | Self::Background { .. } | Self::DoubleTap { .. } => None,
        }
    }

    pub fn map_points(mut self, map: impl Fn(Point) -> Point) -> Self {
        match &mut self {
            Self::Tap { at } | Self::LongTap { at } => *at = map(*at),
            Self::Text { at, .. } | Self::Pinch { at, .. } => *at = map(*at),
            Self::Swipe { from, to } | Self::DoubleTap { at: from, then: to } => {
                (*from, *to) = (map(*from), map(*to))
            }
            Self::Back | Self::Key { .. } | Self::Launch | Self::Rotate { .. } => {}
            Self::Open { .. } | Self::Background { .. } | Self::Network { .. } => {}
        }
        self
    }

    /// Each touch is named by `target`.
    pub fn words(&self, target: &str) -> String {
        match self {
            Self::Tap { .. } => format!("Tap {target}"),
            Self::DoubleTap { at, then } if at == then => format!("Double-tap {target}"),
            Self::DoubleTap { .. } => format!("Tap {target} and its neighbour at once"),
            Self::LongTap { .. } => format!("Long-tap {target}"),
            Self::Swipe { .. } => {
                format!("Swipe {} on {target}", self.kind().into_str().trim_start_matches("swipe_"))
            }
            Self::Text { text, .. } => format!("Type {text:?} into {target}"),
            Self::Back => "Press Back".to_owned(),
            Self::Key { code } => format!("Press key {code}"),
            Self::Launch => "Restart the app".to_owned(),
            Self::Pinch { spreads: false, .. } => format!("Pinch {target}"),
            Self::Pinch { spreads: true, .. } => format!("Spread two fingers on {target}"),
            Self::Rotate { turns } => format!("Rotate to {}°", 90 * u32::from(*turns)),
            Self::Open { link } => format!("Open {link}"),
            Self::Background { kills: false } => "Go to the home screen, and come back".to_owned(),
            Self::Background { kills: true } => {
                "Go to the home screen, kill the app's process, and come back".to_owned()
            }
            Self::Network { is_on } => {
                format!("Turn the network {}", if *is_on { "on" } else { "off" })
            }
        }
    }

    /// What the action takes from a phone's budget of steps.
    pub fn cost(&self) -> u64 {
        if *self == Self::Launch { LAUNCH_COST } else { 1 }
    }
}

impl ActionKind {
    /// The direction along which the finger moves further; a tie counts as vertical.
    pub fn of_swipe(from: Point, to: Point) -> Self {
        let is_horizontal = to.x.abs_diff(from.x) > to.y.abs_diff(from.y);
        match (is_horizontal, to.x < from.x, to.y < from.y) {
            (true, true, _) => Self::SwipeLeft,
            (true, false, _) => Self::SwipeRight,
            (false, _, true) => Self::SwipeUp,
            (false, _, false) => Self::SwipeDown,
        }
    }

    /// Whether it is there to upset the app, and so is no way from one screen to another.
    pub fn is_disturbance(self) -> bool {
        matches!(self, Self::Rotate | Self::Background | Self::ProcessDeath)
            || matches!(self, Self::NetworkOff | Self::NetworkOn | Self::DoubleTap)
    }

    pub fn is_swipe(self) -> bool {
        matches!(self, Self::SwipeUp | Self::SwipeDown | Self::SwipeLeft | Self::SwipeRight)
    }
}
