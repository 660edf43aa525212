//! Turns a gene into actions on the screens that it meets.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Action, ActionKind, Flags, Random, Target, seeded};

use super::population::{Gene, GeneKind};
use crate::monkey::random_event;
use crate::motifs::{MotifRun, MotifSet};
use crate::texts::fuzz_text;
use crate::touchables::touchables;
use crate::{Choice, View, permits};

const MAX_FIELDS: usize = 8;

pub(super) enum GeneRun {
    Atomic(Random),
    Form { random: Random, filled: usize },
    Mined(MotifRun),
    Over,
}

impl GeneRun {
    pub(super) fn of(gene: Gene, motif_set: &MotifSet) -> Self {
        let random = seeded(gene.seed.into());
        match gene.kind {
            GeneKind::Atomic => Self::Atomic(random),
            GeneKind::Form => Self::Form { random, filled: 0 },
            GeneKind::Mined(index) => (motif_set.motifs.get(usize::from(index)))
                .map_or(Self::Over, |motif| Self::Mined(MotifRun::new(motif, random))),
        }
    }

    /// Nothing once the gene is spent, or does not fit.
    pub(super) fn next(
        &mut self,
        view: View<'_>,
        strings: &[String],
    ) -> Option<(Choice, Option<MotifStep>)> {
        let (choice, is_last) = match self {
            Self::Over => return None,
            Self::Mined(play) => return play.next(view, false).map(|(it, step)| (it, Some(step))),
            Self::Atomic(random) => {
                let action = worded(random_event(view.screen, random), strings, random);
                (Choice::blind(action, "an atomic gene"), true)
            }
            Self::Form { random, filled } => {
                let (target, kind) = next_in_form(view, *filled, random)?;
                *filled += 1;
                let choice =
                    Choice::blind(worded(target.action(kind), strings, random), "a form gene");
                (Choice { node: Some(target.node), ..choice }, kind == ActionKind::Tap)
            }
        };
        if is_last {
            *self = Self::Over;
        }
        Some((choice, None))
    }
}

fn next_in_form(
    view: View<'_>,
    filled: usize,
    random: &mut Random,
) -> Option<(Target, ActionKind)> {
    let mut targets: Vec<_> = touchables(view).iter().map(|touchable| touchable.target).collect();
    targets.retain(|target| permits(view.screen, &target.action(ActionKind::Tap)));
    let is_field =
        |target: &Target| view.screen.nodes()[target.node].flags.contains(Flags::EDITABLE);
    let (fields, controls): (Vec<_>, Vec<_>) = targets.into_iter().partition(is_field);
    match fields.get(filled).filter(|_| filled < MAX_FIELDS) {
        Some(&field) => Some((field, ActionKind::Text)),
        None => Some((*controls.choose(random)?, ActionKind::Tap)),
    }
}

/// Most texts are the app's own, if it has any.
fn worded(action: Action, strings: &[String], random: &mut Random) -> Action {
    action.typing(|| {
        let own = strings.choose(random).filter(|_| random.random_ratio(3, 4));
        own.cloned().unwrap_or_else(|| fuzz_text(random))
    })
}
