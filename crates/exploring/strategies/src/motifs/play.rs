//! One run of a motif, each event fitted to the screen that it meets.

use rand::seq::IndexedRandom;
use tapswarm_core::trace::MotifStep;
use tapswarm_core::{Action, ActionKind, Event, Exploration, Layout, Motif, Random, Target};
use tapswarm_motif::{Alphabet, MotifFile};

use crate::forms::fitting_text;
use crate::{Choice, View, permits};

const REASON: &str = "a motif";

/// A campaign's motifs, and the share of choices that start one.
pub(crate) struct MotifSet {
    pub(crate) motifs: Vec<Motif>,
    pub(crate) rate: f64,
}

impl MotifSet {
    pub(crate) fn of(settings: &Exploration) -> Self {
        let rate = settings.motif_share();
        let motifs = match &settings.motifs[..] {
            _ if rate == 0.0 => Vec::new(),
            [] => MotifFile::built_in().into_motifs(),
            given => given.to_vec(),
        };
        Self { motifs, rate }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.motifs.is_empty()
    }
}

pub(crate) struct MotifRun {
    motif: Motif,
    /// The widgets of the events so far, so that a run fills different fields.
    taken: Vec<Option<Target>>,
    random: Random,
}

impl MotifRun {
    pub(crate) fn new(motif: &Motif, random: Random) -> Self {
        Self { motif: motif.clone(), taken: Vec::new(), random }
    }

    /// Nothing once the motif has ended or no longer fits. Among the widgets that fit,
    /// `seeks_news` prefers those that no phone has tried.
    pub(crate) fn next(&mut self, view: View<'_>, seeks_news: bool) -> Option<(Choice, MotifStep)> {
        let event = *self.motif.events().get(self.taken.len())?;
        let mut fitting = fitting(view, event);
        fitting.retain(|(choice, _)| permits(view.screen, &choice.action));
        let staleness = |(choice, target): &(Choice, Option<Target>)| {
            let is_tried = seeks_news && choice.slot.is_some_and(|slot| view.graph.tries(slot) > 0);
            (self.taken.contains(target), is_tried)
        };
        let freshest = fitting.iter().map(staleness).min()?;
        fitting.retain(|fit| staleness(fit) == freshest);
        let (choice, target) = fitting.choose(&mut self.random)?.clone();
        self.taken.push(target);
        let (event, of) = (self.taken.len() as u8, self.motif.events().len() as u8);
        Some((choice, MotifStep { name: self.motif.to_string(), event, of }))
    }
}

/// The screen's actions that mining would have read as `event`.
fn fitting(view: View<'_>, event: Event) -> Vec<(Choice, Option<Target>)> {
    let blind = |action| vec![(Choice::blind(action, REASON), None)];
    let (kind, alphabet) = match event {
        Event::TapIn { .. } => (ActionKind::Tap, Alphabet::Regions),
        Event::TapOn(_) => (ActionKind::Tap, Alphabet::Roles),
        Event::Key(code) => return blind(Action::Key { code }),
        Event::Other(ActionKind::Back) => return blind(Action::Back),
        Event::Other(kind @ (ActionKind::Pinch | ActionKind::Spread)) => {
            return blind(Target { node: 0, bounds: view.screen.size().rect() }.action(kind));
        }
        Event::Other(kind) => (kind, Alphabet::Roles),
    };
    let (layout, mut found) = (Layout::of(view.screen), Vec::new());
    for candidate in view.abstraction.candidates.iter().filter(|candidate| candidate.kind == kind) {
        for &target in &candidate.targets {
            let action =
                target.action(kind).typing(|| fitting_text(view.screen, target.node).to_owned());
            if alphabet.event(&layout, &action) == Some(event) {
                let (slot, node) = (Some(view.slot(candidate.id)), Some(target.node));
                found.push((Choice { action, slot, node, reason: REASON }, Some(target)));
            }
        }
    }
    found
}
