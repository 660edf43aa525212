//! Turns a decision to work in a place, or to leave it, into an action on the screen.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::{Action, ActionId, ActionKind, Random};

use super::app_map::{MappedAction, Place};
use super::back_stack::BackStack;
use super::planner::Leg;
use super::typing::{Sending, Typist, sender, sending};
use crate::bad_input::BAD_INPUTS;
use crate::{Choice, Proposal, View};

/// How many untried actions are offered for a claim.
const CONTESTED: usize = 4;
/// Shuffles near equals, since some crashes need another tap before them.
const JITTER: f32 = 0.2;
/// How much less often a wandering phone takes an action that has crashed the app.
const CRASH_SHYNESS: f32 = 0.1;
const KEYCODE_ENTER: u16 = 66;
const KEYCODE_MENU: u16 = 82;
pub(super) const BAD_INPUT: &str = "bad input";

/// The action of a kind that is aimed at no widget.
pub(super) fn untargeted(kind: ActionKind) -> Option<Action> {
    let actions = [
        Action::Key { code: KEYCODE_MENU },
        Action::Rotate { turns: 1 },
        Action::Background { kills: false },
        Action::Background { kills: true },
    ];
    actions.into_iter().find(|action| action.kind() == kind)
}

pub(super) struct ActionPicker<'a> {
    pub(super) view: View<'a>,
    pub(super) place: &'a Place,
    pub(super) stack: &'a BackStack,
    pub(super) random: &'a mut Random,
    pub(super) typist: &'a Typist,
    pub(super) fills_forms: bool,
    pub(super) gives_bad_input: bool,
}

impl ActionPicker<'_> {
    pub(super) fn work(&mut self, chance: impl Fn(&MappedAction) -> f32) -> Proposal {
        let (view, place) = (self.view, self.place);
        let present = place.actions.iter().filter(|mapped| view.candidate(mapped.action).is_some());
        let mut ranked: Vec<_> = present
            .map(|mapped| (chance(mapped) * (1.0 + JITTER * self.random.random::<f32>()), mapped))
            .collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(best, first)) = ranked.first() else {
            return Choice::blind(Action::Back, "nothing to act on").into();
        };
        if let Some(typing) = self.fill_form_before(first) {
            return typing.into();
        }
        let is_contested = |&&(chance, it): &&(f32, &MappedAction)| {
            it.tries == 0 && it.kind != ActionKind::Back && chance > best / 2.0
        };
        let contested = ranked.iter().take_while(is_contested).take(CONTESTED).count();
        let mut choose = |mapped: &MappedAction| {
            let reason = match mapped.tries {
                0 if mapped.kind.is_disturbance() => "the lifecycle, once on each screen",
                0 => "the likeliest untried action",
                _ if mapped.kind == ActionKind::Text && self.gives_bad_input => BAD_INPUT,
                _ if mapped.has_left() => "again, for another outcome",
                _ => "again, after other actions",
            };
            self.choice(mapped.action, (reason == BAD_INPUT).then_some(mapped.bad_inputs), reason)
        };
        Proposal {
            contested: ranked[..contested].iter().map(|rank| choose(rank.1)).collect(),
            otherwise: choose(ranked.get(contested).map_or(first, |rank| rank.1)),
        }
    }

    pub(super) fn travel(&mut self, leg: Leg) -> Choice {
        match leg {
            Leg::Take(action) => {
                let mapped = self.place.position_of(action).map(|index| &self.place.actions[index]);
                // One that is only foreseen is on many screens, and so no part of this form.
                let typing = mapped
                    .filter(|mapped| mapped.tries > 0)
                    .and_then(|mapped| self.fill_form_before(mapped));
                typing.unwrap_or_else(|| self.choice(action, None, "on the way to the frontier"))
            }
            Leg::Return => Choice::blind(Action::Back, "back towards the frontier"),
            Leg::Launch => Choice::blind(Action::Launch, "the frontier is nearer from a restart"),
            Leg::CleanLaunch => Choice::blind(Action::Launch, "a clean start"),
        }
    }

    /// Any action, the likely and the seldom tried ones more often. That makes data, and orders of
    /// steps, which no plan would.
    pub(super) fn wander(&mut self) -> Choice {
        let reason = "wandering, since plans find nothing";
        let present =
            self.place.actions.iter().filter(|it| self.view.candidate(it.action).is_some());
        let weight = |mapped: &&MappedAction| {
            let shyness = if mapped.has_crashed() { CRASH_SHYNESS } else { 1.0 };
            shyness * mapped.prior / (1.0 + mapped.tries as f32).sqrt()
        };
        let Ok(&mapped) = present.collect::<Vec<_>>().choose_weighted(self.random, weight) else {
            return Choice::blind(Action::Back, reason);
        };
        let turn = self.random.random_range(0..2 * BAD_INPUTS);
        self.choice(
            mapped.action,
            (self.gives_bad_input && turn < BAD_INPUTS).then_some(turn),
            reason,
        )
    }

    /// What a screen has lost when it was made anew shows only once it is used.
    pub(super) fn send_after_disturbance(&mut self) -> Option<Choice> {
        let choice = self.choice(sender(self.view)?, None, "send what was restored");
        Some(Choice { slot: None, ..choice })
    }

    /// Whether the leg has been taken from here, and has only ever had one outcome.
    pub(super) fn is_well_known(&self, leg: Leg) -> bool {
        let Leg::Take(action) = leg else { return false };
        self.place.position_of(action).is_some_and(|at| self.place.actions[at].is_reliable())
    }

    /// The form's other fields get fitting text first, or the app might never read the bad one.
    pub(super) fn send_bad_input(&mut self) -> Choice {
        let reason = "send the bad input";
        self.fill_form().unwrap_or_else(|| match sending(self.view, self.random) {
            // The map is not told, or a button that refuses bad input would seem unreliable.
            Sending::Tap(button) => Choice { slot: None, ..self.choice(button, None, reason) },
            Sending::Enter => Choice::blind(Action::Key { code: KEYCODE_ENTER }, reason),
        })
    }

    fn fill_form_before(&mut self, next: &MappedAction) -> Option<Choice> {
        (next.kind == ActionKind::Tap && (next.is_declared() || next.has_left()))
            .then(|| self.fill_form())?
    }

    /// A field that leads elsewhere when typed in, as a search box does, is an action like any other.
    fn fill_form(&mut self) -> Option<Choice> {
        let is_empty_field = |mapped: &&MappedAction| {
            mapped.kind == ActionKind::Text
                && !mapped.has_left()
                && !self.stack.is_filled(mapped.action)
                && self.view.candidate(mapped.action).is_some()
        };
        let field = self.place.actions.iter().find(is_empty_field)?.action;
        self.fills_forms.then(|| self.choice(field, None, "fill the form first"))
    }

    /// `bad_turn` says which of its bad inputs a field gets, in place of text that fits.
    fn choice(&mut self, action: ActionId, bad_turn: Option<u32>, reason: &'static str) -> Choice {
        let (candidate, slot) = (self.view.candidate(action), Some(self.view.slot(action)));
        if let Some(taken) = candidate.and_then(|candidate| untargeted(candidate.kind)) {
            return Choice { action: taken, slot, node: None, reason };
        }
        let aim =
            candidate.and_then(|candidate| Some((candidate.kind, *candidate.targets.first()?)));
        // Back has no slot, since where it leads depends on the way in.
        let Some((kind, target)) = aim else { return Choice::blind(Action::Back, reason) };
        let taken = target.action(kind).typing(|| {
            let fitting = self.typist.fitting(self.view.screen, action, target.node);
            bad_turn.map_or_else(
                || fitting.to_owned(),
                |turn| self.typist.bad(turn, fitting, self.random),
            )
        });
        Choice { action: taken, slot, node: Some(target.node), reason }
    }
}
