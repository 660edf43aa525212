//! Keeps touches inside the app, and off what is barred. It judges final coordinates, whoever chose them.

use tapswarm_core::{Action, ActionKind, PINCH_REACH, Point, Rect, Screen};

/// Swipes inward from this share of an edge belong to the system: the shade, Home and Back.
const GESTURE_EDGE: f64 = 0.04;

/// `KeyEvent` codes that act on the app alone: the D-pad, Tab, Enter, Delete and Menu.
pub(crate) const APP_KEYS: [u16; 9] = [19, 20, 21, 22, 23, 61, 66, 67, 82];

pub fn permits(screen: &Screen<'_>, action: &Action) -> bool {
    let display = screen.size().rect();
    let reaches_app = |at: Point| {
        display.contains(at)
            && !screen.covers().any(|cover| cover.bounds.contains(at))
            && !screen.restrictions().bars(at)
    };
    match action {
        Action::Tap { at } | Action::LongTap { at } | Action::Text { at, .. } => reaches_app(*at),
        Action::DoubleTap { at, then } => reaches_app(*at) && reaches_app(*then),
        Action::Swipe { from, to } => {
            reaches_app(*from)
                && display.contains(*to)
                && !is_system_gesture(display, *from, action.kind())
        }
        // Keys can move the focus to any widget, and press it.
        Action::Key { code } => APP_KEYS.contains(code) && screen.restrictions().barred.is_empty(),
        Action::Pinch { at, .. } => (-PINCH_REACH..=PINCH_REACH)
            .all(|by| reaches_app(Point::new(at.x.saturating_add(by), at.y))),
        Action::Back | Action::Launch | Action::Rotate { .. } => true,
        Action::Open { .. } | Action::Background { .. } | Action::Network { .. } => true,
    }
}

fn is_system_gesture(display: Rect, from: Point, direction: ActionKind) -> bool {
    let (near, far) = (
        display.at(GESTURE_EDGE, GESTURE_EDGE),
        display.at(1.0 - GESTURE_EDGE, 1.0 - GESTURE_EDGE),
    );
    match direction {
        ActionKind::SwipeDown => from.y < near.y,
        ActionKind::SwipeUp => from.y >= far.y,
        ActionKind::SwipeRight => from.x < near.x,
        _ => from.x >= far.x,
    }
}
