//! An action as the network reads and predicts it: a place, and a one-hot kind.

use tapswarm_core::{Action, ActionKind, Point, Size};

/// `x`, `y`, then the kinds.
pub const GESTURE_VALUES: usize = 2 + GestureKind::ALL.len();

/// The six kinds of the paper's Table III, and typing. Back is not predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GestureKind {
    Tap,
    LongTap,
    SwipeUp,
    SwipeDown,
    SwipeLeft,
    SwipeRight,
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gesture {
    /// Absent for what touches no place, such as Back, and for the step to come.
    pub kind: Option<GestureKind>,
    /// Fractions of the screen, from its top left.
    pub x: f32,
    pub y: f32,
}

impl GestureKind {
    pub const ALL: [Self; 7] = [
        Self::Tap,
        Self::LongTap,
        Self::SwipeUp,
        Self::SwipeDown,
        Self::SwipeLeft,
        Self::SwipeRight,
        Self::Text,
    ];

    pub fn action_kind(self) -> ActionKind {
        match self {
            Self::Tap => ActionKind::Tap,
            Self::LongTap => ActionKind::LongTap,
            Self::SwipeUp => ActionKind::SwipeUp,
            Self::SwipeDown => ActionKind::SwipeDown,
            Self::SwipeLeft => ActionKind::SwipeLeft,
            Self::SwipeRight => ActionKind::SwipeRight,
            Self::Text => ActionKind::Text,
        }
    }
}

impl Gesture {
    pub fn of(action: &Action, screen: Size) -> Self {
        let kind = GestureKind::ALL.into_iter().find(|kind| kind.action_kind() == action.kind());
        let [x, y] = action.landing().map_or([0.0; 2], |at| fractions(at, screen));
        Self { kind, x, y }
    }

    pub fn point(self, screen: Size) -> Point {
        let inside = |fraction: f32| f64::from(fraction).clamp(0.0, 0.9999);
        screen.rect().at(inside(self.x), inside(self.y))
    }

    pub fn values(self) -> [f32; GESTURE_VALUES] {
        let mut values = [0.0; GESTURE_VALUES];
        if let Some(kind) = self.kind {
            (values[0], values[1], values[2 + kind as usize]) = (self.x, self.y, 1.0);
        }
        values
    }

    /// The kind is the one with the highest value.
    pub fn from_values(values: &[f32; GESTURE_VALUES]) -> Self {
        let value = |kind: &GestureKind| values[2 + *kind as usize];
        let kind = GestureKind::ALL.into_iter().rev().max_by(|a, b| value(a).total_cmp(&value(b)));
        Self { kind, x: values[0], y: values[1] }
    }
}

/// A place as fractions of the screen, from its top left.
pub fn fractions(at: Point, screen: Size) -> [f32; 2] {
    [(at.x, screen.width), (at.y, screen.height)]
        .map(|(place, extent)| (place as f32 / extent.max(1) as f32).clamp(0.0, 1.0))
}
