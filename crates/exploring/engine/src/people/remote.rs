//! Turns a portal's input into an action that stays in the app.

use tapswarm_core::{Action, Flags, Point, Screen, Size};
use tapswarm_relay::{Field, Input};
use tapswarm_strategies::{Choice, permits};

use super::{KEYCODE_ENTER, REASON, field};
use crate::app::Redactor;

#[derive(Default)]
pub(super) struct PortalInput {
    pub(super) field: Option<Field>,
    pub(super) notice: &'static str,
    /// Some apps' fields never say that they have the focus.
    last_tap: Option<Point>,
}

impl PortalInput {
    /// Nothing without input, or if it is refused.
    pub(super) fn choose(
        &mut self,
        screen: &Screen<'_>,
        natural: Size,
        redactor: &mut Redactor,
        input: Option<Input>,
    ) -> Option<Choice> {
        let is_turned = screen.rotation() % 2 == 1;
        let turned = Size { width: natural.height, height: natural.width };
        let display = if is_turned { turned } else { natural }.rect();
        if let Some(Input::Tap(spot)) = input {
            self.last_tap = Some(spot.within(display));
        }
        let node = field(screen, |node| node.flags.contains(Flags::FOCUSED));
        let tapped = field(screen, |node| self.last_tap.is_some_and(|at| node.bounds.contains(at)));
        // The focus has yet to follow a tap that is only now being made.
        let node =
            if matches!(input, Some(Input::Tap(_))) { tapped.or(node) } else { node.or(tapped) };
        let is_password = |node: usize| screen.nodes()[node].flags.contains(Flags::PASSWORD);
        self.field = node.map(|node| if is_password(node) { Field::Password } else { Field::Text });
        let action = match (input?, node) {
            (Input::Tap(at), _) => Action::Tap { at: at.within(display) },
            (Input::LongTap(at), _) => Action::LongTap { at: at.within(display) },
            (Input::Swipe(from, to), _) => {
                Action::Swipe { from: from.within(display), to: to.within(display) }
            }
            (Input::Enter, _) => Action::Key { code: KEYCODE_ENTER },
            (Input::Back, _) => Action::Back,
            (Input::Password(_), _) if !node.is_some_and(is_password) => {
                self.notice =
                    "The password was not typed, because no password field has the focus.";
                return None;
            }
            (Input::Type(text) | Input::Password(text), _) if redactor.reveal(&text) != text => {
                self.notice = "That text cannot be typed here.";
                return None;
            }
            (Input::Type(mut text) | Input::Password(mut text), Some(node)) => {
                if is_password(node) {
                    text = redactor.add_typed_password(text);
                }
                Action::Text { at: screen.reachable(screen.nodes()[node].bounds).center(), text }
            }
            (Input::Type(_) | Input::Password(_) | Input::Made { .. }, _) => {
                self.notice = "Tap a text field first, and then type.";
                return None;
            }
        };
        if !permits(screen, &action) {
            self.notice =
                "That is outside the app. Use the box on this page to type, and its Back button.";
            return None;
        }
        self.notice = "";
        let node = node.filter(|_| matches!(action, Action::Text { .. }));
        Some(Choice { node, ..Choice::blind(action, REASON) })
    }
}
