//! Turns what a finger has done on the phone itself into steps.
//!
//! Touches on the keyboard would spell out what was typed, so they are never stored. What they
//! left in the field is, as one step.

use tapswarm_core::{Action, ActionKind, Flags, Screen, Size, WindowKind};
use tapswarm_relay::Input;
use tapswarm_strategies::{Choice, permits};
use tapswarm_touch::turned;

use super::{KEYCODE_ENTER, REASON, field};
use crate::step::PlannedStep;

/// Stands for a password, which is not known here.
const WITHHELD: &str = "${password}";

#[derive(Default)]
pub(super) struct HandInput {
    /// What takes the phone's clock to the campaign's.
    clock_offset: Option<i64>,
    rotation: u8,
    typing: Option<Typing>,
}

struct Typing {
    /// The field's id and left edge; the keyboard can move it up.
    field: (String, i32),
    text: MadeStep,
    enter: MadeStep,
}

pub(super) struct MadeStep {
    pub(super) planned: PlannedStep,
    pub(super) at_ms: u64,
}

#[derive(Default)]
pub(super) struct MadeSteps {
    /// Those whose outcome the screen already shows.
    pub(super) finished: Vec<MadeStep>,
    /// A finger has touched more than the keyboard, so the screen is out of date.
    pub(super) has_touched: bool,
    /// That touch, if it matters to the app.
    pub(super) touch: Option<MadeStep>,
}

impl HandInput {
    /// `plan` makes a step of a choice on `screen`.
    pub(super) fn read(
        &mut self,
        screen: &Screen<'_>,
        display: Size,
        input: Option<Input>,
        now_ms: u64,
        plan: impl Fn(Choice) -> PlannedStep,
    ) -> MadeSteps {
        let made = |action, at_ms| MadeStep { planned: plan(Choice::blind(action, REASON)), at_ms };
        let mut steps = MadeSteps::default();
        if std::mem::replace(&mut self.rotation, screen.rotation()) != screen.rotation() {
            steps.finished.push(made(Action::Rotate { turns: self.rotation }, now_ms));
        }
        let mut gesture = None;
        if let Some(Input::Made { action, clock_ms }) = input {
            let offset = *self.clock_offset.get_or_insert(now_ms as i64 - clock_ms as i64);
            let action = action.map_points(|point| turned(point, display, screen.rotation()));
            gesture = Some((action, clock_ms.saturating_add_signed(offset)));
        }
        let focused = field(screen, |node| node.flags.contains(Flags::FOCUSED));
        let key = gesture.take_if(|(action, _)| is_on_keyboard(screen, focused, action));
        let (key_ms, earlier) = (key.map(|(_, at_ms)| at_ms), self.typing.take());
        let since = key_ms.or(earlier.as_ref().map(|typing| typing.text.at_ms));
        let mut typing = focused.zip(since).map(|(index, at_ms)| {
            let node = &screen.nodes()[index];
            let is_password = node.flags.contains(Flags::PASSWORD);
            let text = if is_password { WITHHELD.to_owned() } else { node.text().into_owned() };
            let at = screen.reachable(node.bounds).center();
            Typing {
                field: (node.id().into_owned(), node.bounds.left),
                text: made(Action::Text { at, text }, at_ms),
                enter: made(Action::Key { code: KEYCODE_ENTER }, at_ms),
            }
        });
        let has_left = |old: &Typing| typing.as_ref().is_none_or(|now| now.field != old.field);
        if let Some(left) = earlier.filter(has_left) {
            // Only the keyboard's action key can have moved on from the field.
            steps.finished.extend([left.text, left.enter]);
            typing.take_if(|_| key_ms.is_none());
        }
        let Some((action, at_ms)) = gesture else {
            self.typing = typing;
            return steps;
        };
        steps.finished.extend(typing.map(|typing| typing.text));
        let touch = in_app(screen, action).map(|action| made(action, at_ms));
        MadeSteps { has_touched: true, touch, ..steps }
    }
}

/// The shell driver's dumps show no keyboard, so under a password field the lower half counts as one.
fn is_on_keyboard(screen: &Screen<'_>, focused: Option<usize>, action: &Action) -> bool {
    let Some(at) = action.landing() else { return false };
    let is_secret =
        focused.is_some_and(|node| screen.nodes()[node].flags.contains(Flags::PASSWORD));
    screen.covers().any(|cover| cover.kind == WindowKind::Keyboard && cover.bounds.contains(at))
        || (is_secret && screen.covers().next().is_none() && at.y > screen.size().height / 2)
}

/// Of what is done on the system's bars and edges, only Back matters to the app.
fn in_app(screen: &Screen<'_>, action: Action) -> Option<Action> {
    let is_on_back = |at| {
        let mut bars = screen.covers().flat_map(|bar| &screen.nodes()[bar.nodes.clone()]);
        bars.any(|node| node.bounds.contains(at) && node.id().ends_with(":id/back"))
    };
    let is_back = matches!(action.kind(), ActionKind::SwipeLeft | ActionKind::SwipeRight)
        || action.landing().is_some_and(is_on_back);
    if permits(screen, &action) { Some(action) } else { is_back.then_some(Action::Back) }
}
