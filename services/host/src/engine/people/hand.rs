//! Turns what a finger has done on the phone itself into steps.
//!
//! Touches on the keyboard would spell out what was typed, so they are never stored. What they
//! left in the field is, as one step.

use tapswarm_core::trace::Outcome;
use tapswarm_core::{Action, ActionKind, Flags, Screen, WindowKind};
use tapswarm_relay::Input;
use tapswarm_strategies::{Choice, permits};
use tapswarm_touch::turned;

use super::{KEYCODE_ENTER, REASON, field};
use crate::engine::explorer::Explorer;
use crate::engine::halt::Halt;
use crate::engine::moves::{Move, Place};

/// Stands for a password, which is not known here.
const WITHHELD: &str = "${password}";

#[derive(Default)]
pub(super) struct Hand {
    /// What takes the phone's clock to the campaign's.
    clock_offset: Option<i64>,
    rotation: u8,
    typing: Option<Typing>,
}

struct Typing {
    /// The field's id and left edge; the keyboard can move it up.
    field: (String, i32),
    at_ms: u64,
    text: Move,
    enter: Move,
}

impl Explorer<'_> {
    /// Returns whether the app was acted on, so that `screen` is out of date.
    pub(super) async fn witness(
        &mut self,
        hand: &mut Hand,
        screen: &Screen<'_>,
        place: Place,
        input: Option<Input>,
    ) -> Result<bool, Halt> {
        let now_ms = self.shard.campaign.elapsed_ms();
        if std::mem::replace(&mut hand.rotation, screen.rotation()) != screen.rotation() {
            let rotation =
                self.made(screen, place, Action::Rotate { turns: hand.rotation }, now_ms);
            self.note(rotation, place).await?;
        }
        let gesture = match input {
            Some(Input::Made { action, clock_ms }) => {
                let offset = *hand.clock_offset.get_or_insert(now_ms as i64 - clock_ms as i64);
                Some((self.upright(action, screen), clock_ms.saturating_add_signed(offset)))
            }
            _ => None,
        };
        let focused = field(screen, |it| it.flags.contains(Flags::FOCUSED));
        let key_ms =
            gesture.as_ref().filter(|it| is_on_keyboard(screen, focused, &it.0)).map(|it| it.1);
        let earlier = hand.typing.take();
        let since = key_ms.or(earlier.as_ref().map(|it| it.at_ms));
        let mut typing =
            focused.zip(since).map(|(node, at_ms)| self.typing(screen, place, node, at_ms));
        if let Some(left) =
            earlier.filter(|it| typing.as_ref().is_none_or(|now| now.field != it.field))
        {
            // Only the keyboard's action key can have moved on from the field.
            self.note(left.text, place).await?;
            self.note(left.enter, place).await?;
            typing.take_if(|_| key_ms.is_none());
        }
        let Some((action, at_ms)) = gesture.filter(|_| key_ms.is_none()) else {
            hand.typing = typing;
            return Ok(false);
        };
        if let Some(typing) = typing {
            self.note(typing.text, place).await?;
        }
        if let Some(action) = in_app(screen, action) {
            self.act(self.made(screen, place, action, at_ms)).await?;
        }
        Ok(true)
    }

    fn made(&self, screen: &Screen<'_>, place: Place, action: Action, at_ms: u64) -> Move {
        let mut made = self.aim(screen, place, Choice::blind(action, REASON));
        made.made_at_ms = Some(at_ms);
        made
    }

    /// Records a step whose outcome is already on the screen.
    async fn note(&mut self, made: Move, now: Place) -> Result<(), Halt> {
        self.act(made).await?;
        self.conclude(Outcome::Screen(now.screen), Some(now.destination())).await.map(drop)
    }

    fn typing(&self, screen: &Screen<'_>, place: Place, node: usize, at_ms: u64) -> Typing {
        let node = &screen.nodes()[node];
        let is_password = node.flags.contains(Flags::PASSWORD);
        let text = if is_password { WITHHELD.to_owned() } else { node.text().into_owned() };
        let at = screen.reachable(node.bounds).center();
        Typing {
            field: (node.id().into_owned(), node.bounds.left),
            at_ms,
            text: self.made(screen, place, Action::Text { at, text }, at_ms),
            enter: self.made(screen, place, Action::Key { code: KEYCODE_ENTER }, at_ms),
        }
    }

    fn upright(&self, mut action: Action, screen: &Screen<'_>) -> Action {
        let points = match &mut action {
            Action::Tap { at } | Action::LongTap { at } | Action::Pinch { at, .. } => vec![at],
            Action::Swipe { from, to } => vec![from, to],
            _ => Vec::new(),
        };
        for point in points {
            *point = turned(*point, self.phone.info().display, screen.rotation());
        }
        action
    }
}

/// The shell driver's dumps show no keyboard, so under a password field the lower half counts as one.
fn is_on_keyboard(screen: &Screen<'_>, focused: Option<usize>, action: &Action) -> bool {
    let Some(at) = action.landing() else { return false };
    let is_secret = focused.is_some_and(|it| screen.nodes()[it].flags.contains(Flags::PASSWORD));
    screen.covers().any(|it| it.kind == WindowKind::Keyboard && it.bounds.contains(at))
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
