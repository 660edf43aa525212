//! Turns a decision to work in a place, or to leave it, into an action on the screen.

use rand::RngExt;
use tapswarm_core::{Action, ActionId, ActionKind, Random};

use super::app_map::{MappedAction, Place};
use super::back_stack::BackStack;
use super::planner::Leg;
use crate::forms::fitting_text;
use crate::texts::fuzz_text;
use crate::{Choice, Proposal, View};

/// How many untried actions are offered for a claim.
const CONTESTED: usize = 4;
/// Shuffles near equals, since some crashes need another tap before them.
const JITTER: f32 = 0.2;

pub(super) struct ActionPicker<'a> {
    pub(super) view: View<'a>,
    pub(super) place: &'a Place,
    pub(super) stack: &'a BackStack,
    pub(super) random: &'a mut Random,
    pub(super) fills_forms: bool,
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
                0 => "the likeliest untried action",
                _ if mapped.has_left() => "again, for another outcome",
                _ => "again, after other actions",
            };
            self.choice(mapped.action, mapped.tries > 0, reason)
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
                typing.unwrap_or_else(|| self.choice(action, false, "on the way to the frontier"))
            }
            Leg::Return => Choice::blind(Action::Back, "back towards the frontier"),
            Leg::Launch => Choice::blind(Action::Launch, "the frontier is nearer from a restart"),
        }
    }

    /// A field that leads elsewhere when typed in, as a search box does, is an action like any other.
    fn fill_form_before(&mut self, next: &MappedAction) -> Option<Choice> {
        let is_empty_field = |mapped: &&MappedAction| {
            mapped.kind == ActionKind::Text
                && !mapped.has_left()
                && !self.stack.is_filled(mapped.action)
                && self.view.candidate(mapped.action).is_some()
        };
        let field = self.place.actions.iter().find(is_empty_field)?.action;
        (self.fills_forms && next.kind == ActionKind::Tap)
            .then(|| self.choice(field, false, "fill the form first"))
    }

    /// A `daring` text is one that parsers trip over.
    fn choice(&mut self, action: ActionId, is_daring: bool, reason: &'static str) -> Choice {
        let aim = self
            .view
            .candidate(action)
            .and_then(|candidate| Some((candidate.kind, *candidate.targets.first()?)));
        // Back has no slot, since where it leads depends on the way in.
        let Some((kind, target)) = aim else { return Choice::blind(Action::Back, reason) };
        let fitting = || fitting_text(self.view.screen, target.node).to_owned();
        let taken = target
            .action(kind)
            .typing(|| if is_daring { fuzz_text(self.random) } else { fitting() });
        Choice {
            action: taken,
            slot: Some(self.view.slot(action)),
            node: Some(target.node),
            reason,
        }
    }
}
